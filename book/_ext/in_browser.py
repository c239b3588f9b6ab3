"""Sphinx extension: the pages of exercises, programs to try, and the Python that runs them."""

from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective

from autograder.chapters import chapter_names
from autograder.files import write_file
from book._browser import pages, runtime


class TryIt(SphinxDirective):
    """``{try-it} NAME`` shows ``book/try_it/NAME.py``, to be edited and run."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        path = Path(self.env.srcdir, f"book/try_it/{self.arguments[0]}.py")
        self.env.note_dependency(str(path))
        html = pages.program_panel(path.stem, path.read_text("utf-8").rstrip())
        return [nodes.raw("", html, format="html")]


class Progress(SphinxDirective):
    """``{progress}`` lists the pages of exercises, with the reader's points."""

    def run(self) -> list[nodes.Node]:
        return [nodes.raw("", pages.progress_table(), format="html")]


def write_pages(app: Sphinx, config: Config) -> None:
    for chapter in chapter_names():
        write_file(Path(app.srcdir, f"book/exercises/{chapter}.md"), pages.exercises_page(chapter))


def write_runtime(app: Sphinx) -> None:
    """Its digest is a setting, so that pages which name an older one are written again."""
    if app.builder.format == "html":
        cache, site = Path(app.srcdir, "_build/runtime"), Path(app.outdir, "_static/python")
        app.config.npb_runtime = runtime.build(cache, site)


def add_script(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if any(f'class="npb-{part}"' in context.get("body", "") for part in ("panel", "progress")):
        script = context["pathto"]("_static/python/page.js", 1)
        context["body"] += f'<script defer src="{script}?v={app.config.npb_runtime}"></script>'


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("npb_runtime", "", "html")
    app.add_directive("try-it", TryIt)
    app.add_directive("progress", Progress)
    app.connect("config-inited", write_pages)
    app.connect("builder-inited", write_runtime)
    app.connect("html-page-context", add_script)
    return {"parallel_read_safe": True}
