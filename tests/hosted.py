"""A reader on a bare machine such as Colab, with a copy of the built site: ``.ci/try-hosted``."""

import re
import sys
from importlib import metadata
from pathlib import Path

import nbclient
import nbformat
from serving import serve

SITE = Path(__file__).parents[1] / "_build/html"


def run(path, url):
    text = re.sub(r"http://127\.0\.0\.1:8000", url, (SITE / "notebooks" / path).read_text("utf-8"))
    notebook = nbformat.reads(text, 4)
    for cell in notebook.cells:
        if cell.source.startswith("def update_prior"):
            cell.source = (
                "def update_prior(f, h, t):\n    return h + f.count('H'), t + f.count('T')"
            )
    return nbclient.execute(notebook)


def main():
    before = metadata.version("ipython")
    with serve(SITE) as url:
        assert "**2 of 22**" in str(run("01-coin-flip.ipynb", url).cells[-1].outputs)
        chapter = run("chapters/09-pitman-yor.ipynb", url)
    assert not chapter.cells[0].outputs, "the course is installed only once"
    assert sum("image/png" in str(cell.get("outputs")) for cell in chapter.cells) >= 5
    installed = {distribution.name.lower() for distribution in metadata.distributions()}
    assert metadata.version("ipython") == before == "7.34.0"
    assert "npb-course" in installed
    assert not installed & {"nbgrader", "jupyterlab", "py-landlock", "pyseccomp"}
    print(f"Downloaded notebooks install the course and run, on Python {sys.version.split()[0]}.")


if __name__ == "__main__":
    main()
