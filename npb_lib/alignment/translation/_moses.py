"""The lines of a Moses phrase table: ``source ||| target ||| scores ||| links ||| counts``.

The last two fields may be left out. The counts are the target's, the source's and the pair's.
"""

import math
import re
from collections.abc import Sequence

from npb_lib._core.text import split_tokens
from npb_lib.alignment.pairs import Phrase, PhrasePair

Scores = tuple[float, float, float, float]

#: Those of Moses's own ``escape-special-chars.perl``, and the mark that a reader would take for
#: the start of a UTF-8 file.
ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
    "\ufeff": "&#65279;",
}
_ESCAPE = str.maketrans(ESCAPES)
_CHARACTERS = {escape: character for character, escape in ESCAPES.items()}
_ESCAPED = re.compile("|".join(_CHARACTERS))


def format_line(pair: PhrasePair, scores: Scores, counts: Sequence[float] = ()) -> str:
    """Return a phrase pair's line, with its end."""
    fields = [*map(_format_phrase, pair), " ".join(f"{score:.6g}" for score in scores)]
    if counts:
        fields += ["", " ".join(map(str, counts))]
    return " ||| ".join(fields) + "\n"


def _format_phrase(phrase: Phrase) -> str:
    words = [str(word).translate(_ESCAPE) for word in phrase]
    if not words or split_tokens(" ".join(words)) != words:
        raise ValueError(f"Moses cannot read {phrase}: a word is empty or has a space in it.")
    return " ".join(words)


def parse_line(line: str) -> tuple[PhrasePair, Scores, float | None]:
    """Return a line's phrase pair, its first four scores, and its count if it has one."""
    source, target, scores, _, counts, *_ = map(split_tokens, [*line.split("|||"), "", "", "", ""])
    if not source or not target or len(scores) < 4:
        raise ValueError("expected 'source ||| target ||| four scores'.")
    first, second, third, fourth, *count = numbers = list(map(float, scores[:4] + counts[2:3]))
    if not all(0 < number < math.inf for number in numbers):
        raise ValueError("scores and counts must be above 0. Are these logarithms?")
    pair = _parse_phrase(source), _parse_phrase(target)
    return pair, (first, second, third, fourth), count[0] if count else None


def _parse_phrase(words: list[str]) -> Phrase:
    return tuple(_ESCAPED.sub(lambda match: _CHARACTERS[match[0]], word) for word in words)
