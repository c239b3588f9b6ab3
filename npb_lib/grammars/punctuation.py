"""The ways in which a treebank may have spelled a punctuation mark (chapter 13).

A mark's spelling says nothing that the classes of rare words can use. But a treebank that has
never seen ``“`` or ``—`` knows the same marks under other spellings.
"""

import unicodedata
from collections.abc import Sequence

#: How the Penn Treebank spells brackets.
BRACKETS = {"(": "-LRB-", ")": "-RRB-", "{": "-LCB-", "}": "-RCB-", "[": "-LSB-", "]": "-RSB-"}
OPENING_QUOTES = ("``", "“", "«", '"', "`", "‘")
CLOSING_QUOTES = ("''", "”", "»", '"', "’", "'")
#: The spellings for each of Unicode's categories of mark: brackets, quotes, dashes and currency.
FAMILIES = {
    "Ps": ("-LRB-", "("),
    "Pe": ("-RRB-", ")"),
    "Pi": OPENING_QUOTES,
    "Pf": CLOSING_QUOTES,
    "Pd": ("--", "—", "–", "-"),
    "Sc": ("$", "€", "£"),
}

_PLAIN = str.maketrans({"‘": "`", "’": "'", "。": ".", "।": ".", "、": ",", "،": ",", "؟": "?"})
_UNSPELLED = {spelling: bracket for bracket, spelling in BRACKETS.items()}


def is_punctuation(token: str) -> bool:
    """Say whether a token is nothing but punctuation marks."""
    marks = _UNSPELLED.get(token, token)
    return bool(marks) and all(c == "`" or unicodedata.category(c)[0] == "P" for c in marks)


def spellings(tokens: Sequence[str], position: int) -> list[tuple[str, ...]]:
    """Return, for each thing that a token may be, its spellings from the closest on.

    >>> spellings(["don", "’t"], 1)
    [("'t",)]
    >>> [choices[0] for choices in spellings(['"', "No", '"'], 2)]
    ["''"]
    """
    plain = unicodedata.normalize("NFKC", tokens[position]).translate(_PLAIN)
    plain = _UNSPELLED.get(plain, plain)
    if plain == '"':
        return _straight_quote(tokens, position)
    if plain in ("``", "''"):
        return [(plain, *(OPENING_QUOTES if plain == "``" else CLOSING_QUOTES))]
    if not (is_punctuation(plain) or len(plain) == 1):
        return [(plain,)]
    mark = plain[0]
    category, name = unicodedata.category(mark), unicodedata.name(mark, "")
    if "QUOTATION" in name or "CORNER" in name:
        category = {"Ps": "Pi", "Pe": "Pf"}.get(category, category)
    shortened = "..." if plain.startswith("..") else mark
    return [(plain, BRACKETS.get(plain, plain), *FAMILIES.get(category, ()), shortened)]


def _straight_quote(tokens: Sequence[str], position: int) -> list[tuple[str, ...]]:
    """Pair the marks off. If one is left over, leave to the grammar what their places do not."""
    quote = tokens[position]
    if position in (0, len(tokens) - 1):
        return [CLOSING_QUOTES if position else OPENING_QUOTES]
    if tokens.count(quote) % 2:
        return [OPENING_QUOTES, CLOSING_QUOTES]
    return [CLOSING_QUOTES if tokens[:position].count(quote) % 2 else OPENING_QUOTES]
