"""Help with each exercise: how long it takes, where the chapter explains it, and hints."""

import functools
import re
import tomllib
from pathlib import Path
from typing import NamedTuple


class Guide(NamedTuple):
    """One exercise's entry in its chapter's file in this folder."""

    minutes: int
    #: The heading of the chapter's section that the exercise needs.
    section: str
    #: In Markdown, from a nudge to an outline. None is the answer.
    hints: list[str]

    @property
    def anchor(self) -> str:
        """The section's name in a link to the built chapter."""
        return re.sub(r"[^a-z0-9]+", "-", self.section.lower()).strip("-")


@functools.cache
def guide(chapter: str, name: str) -> Guide:
    """Return the help with an exercise."""
    path = Path(__file__).with_name(f"{chapter}.toml")
    if not path.exists():
        return Guide(0, "", [])
    return Guide(**tomllib.loads(path.read_text("utf-8"))[name])
