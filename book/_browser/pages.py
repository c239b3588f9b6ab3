"""A chapter's notebook as a page of the book, and the panels in which code is edited and run."""

import html
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.chapters import chapter_names, exercise_names, exercises
from autograder.guides import guides, site_address
from autograder.notebooks import cells, title, without_solutions
from book._browser.downloads import exercises_notebook

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_MARKDOWN = MarkdownIt().use(dollarmath_plugin, renderer=lambda tex, _: rf"\({html.escape(tex)}\)")


def _html(macro: str, *arguments: Any) -> str:
    return str(getattr(_TEMPLATES.get_template("parts.html").module, macro)(*arguments))


def _raw(markup: str) -> str:
    return f"``````{{raw}} html\n{markup}\n``````"


def exercises_page(chapter: str) -> str:
    """Return the MyST source of a chapter's page of exercises."""
    opening, *rest = cells(chapter)
    paragraphs = [p for p in opening.source.split("\n\n")[1:] if not p.startswith("**How it works")]
    data = {"chapter": chapter, "blank": exercises_notebook(chapter), "site": site_address()}
    parts = [
        f"---\nnosearch: true\n---\n# {title(chapter)}: exercises",
        f"These are the exercises of [chapter {int(chapter[:2])}](../{chapter}.md).",
        *paragraphs,
        _raw(_html("how_it_works") + _html("files", _points(chapter)) + _html("notebook", data)),
    ]
    for role, source, name in rest:
        if role == "text":
            parts.append(source)
        elif role == "given":
            is_opening = "checker(" in source
            parts.append(
                _folded("Code that is run for you", source) if is_opening else _python(source)
            )
        elif role == "demo":
            parts.append(_folded("This demonstration runs only in the full notebook", source))
        elif role == "answer":
            advice = guides(chapter)[name]
            hints = [_MARKDOWN.render(hint) for hint in advice.hints]
            parts.append(_raw(_html("pointer", chapter, advice)))
            parts.append(_raw(_html("exercise", name, without_solutions(source), hints)))
    parts += ["## Keep your work", _raw(_html("files", _points(chapter)))]
    return "\n\n".join(parts) + "\n"


def _python(source: str) -> str:
    return f"````python\n{source}\n````"


def _folded(summary: str, source: str) -> str:
    return f"`````{{dropdown}} {summary}\n{_python(source)}\n`````"


def _points(chapter: str) -> dict[str, Any]:
    points = sum(exercise.points for exercise in exercises(chapter).values())
    names = exercise_names(chapter)
    return {"chapter": chapter, "title": title(chapter), "exercises": names, "points": points}


def program_panel(name: str, source: str) -> str:
    """Return the HTML of a program to edit and run."""
    return _html("program", name, source)


def progress_table() -> str:
    """Return the HTML of the reader's points in every chapter."""
    return _html("progress_table", [_points(chapter) for chapter in chapter_names()])
