"""Bracketed text in which a label or a word may be any string. nltk does the parsing.

A character that would end a token is written as a numeric character reference, as in HTML:
``&#40;`` for a left bracket, and ``&#160;`` for a no-break space. The empty word is ``&#;``.
"""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nltk import Tree

#: White space, brackets, a backslash that would escape the closing bracket, and an ampersand that
#: would begin a reference.
_UNSAFE = re.compile(r"[\s()]|\\\Z|&(?=#\d*;)")
_REFERENCE = re.compile(r"&#(\d{0,5});")
#: White space that is not ASCII is part of a token, though nltk would split there.
_INNER_SPACE = re.compile(r"[^\S \t\n\r\f\v]")
#: But no word is where such space ends a label or stands beside a subtree, as in a pasted tree.
_OUTSIDE_WORDS = re.compile(r"\([^\s()]*\s|(?<=\))\s+|\s+(?=\()")
_AFTER_BACKSLASH = re.compile(r"(?<=\\)[()]")
_BEFORE_BRACKET = re.compile(r"\\(?=[()])")


def escape(token: str) -> str:
    """Return a token as it must be written.

    >>> escape(":-)"), escape("AT&T")
    (':-&#41;', 'AT&T')
    """
    return _UNSAFE.sub(_reference, token) or "&#;"


def unescape(text: str) -> str:
    """Undo :func:`escape`. References that it never writes are left alone."""

    def character(found: re.Match) -> str:
        meant = chr(int(found[1])) if found[1] else ""
        return meant if meant.isspace() or meant in ("", "(", ")", "\\", "&") else found[0]

    return _REFERENCE.sub(character, text) if "&#" in text else text


def protect(text: str) -> str:
    r"""Escape what is part of a token, so that every bracket and space left is structure.

    nltk reads ``\(`` as part of a token, and so does this, unless the brackets would not balance.
    """
    if _INNER_SPACE.search(text):
        text = _OUTSIDE_WORDS.sub(lambda found: _INNER_SPACE.sub(" ", found[0]), text)
        text = _INNER_SPACE.sub(_reference, text)
    if "\\" not in text:
        return text
    escaped = _AFTER_BACKSLASH.sub(_reference, text)
    balanced = escaped.count("(") == escaped.count(")")
    return escaped if balanced else _BEFORE_BRACKET.sub(_reference, text)


def parse_brackets(protected: str, kind: type["Tree"]) -> "Tree":
    """Return the one tree in some text that has been through :func:`protect`, as an nltk class."""
    return kind.fromstring(protected, read_node=unescape, read_leaf=unescape)


def _reference(found: re.Match) -> str:
    return f"&#{ord(found[0])};"
