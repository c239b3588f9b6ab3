"""The Brown corpus, with its tags gathered into eleven parts of speech (chapter 16)."""

import re
import sys
import zipfile
from functools import cache

from npb_lib._core.text import split_lines, split_tokens
from npb_lib.datasets.downloads import corpus_files

#: How the corpus's tags begin, for each class. The first class that fits is taken.
CLASSES = {
    "pronoun": r"pp[slo]|pp\$\$|pn|wp[so]|ex",
    "determiner": r"at|dt|ab|pp\$|wdt|wp\$",
    "noun": r"n[npr]",
    "verb": r"vb|be|do|hv|md",
    "adjective": r"jj|ap|od",
    "adverb": r"r[bnp]|ql|wrb|wql|\*",
    "preposition": r"in|to",
    "conjunction": r"c[cs]",
    "number": r"cd",
    "punctuation": r"[^a-z]",
    "other": r"",
}


def load_brown() -> tuple[list[list[str]], list[list[str]]]:
    """Return the 57,340 sentences in lower case, punctuation included, and their tags.

    The corpus is for non-commercial use only.
    """
    with zipfile.ZipFile(corpus_files("brown")["brown.zip"]) as archive:
        names = sorted(name for name in archive.namelist() if re.fullmatch(r"brown/c\w\d\d", name))
        lines = [line for name in names for line in split_lines(archive.read(name).decode())]
    sentences, tags = [], []
    for line in filter(str.strip, lines):
        pairs = [token.rpartition("/") for token in split_tokens(line.lower())]
        sentences.append([sys.intern(word) for word, _, _ in pairs])
        tags.append([_coarse(tag) for _, _, tag in pairs])
    return sentences, tags


@cache
def _coarse(tag: str) -> str:
    return next(name for name, start in CLASSES.items() if re.match(start, tag))
