"""Outcomes in words, for the bars of a chart. Most of these take ``(outcome, *case)``."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

Words = Callable[..., str]


def plainly(outcome: Any, *_: Any) -> str:
    """Word a number, a text, a truth value, or a sequence of them."""
    if isinstance(outcome, tuple):
        return ", then ".join(map(plainly, outcome)) or "nothing"
    return ("yes" if outcome else "no") if isinstance(outcome, bool) else str(outcome)


def each(template: str, joint: str = ", then ") -> Words:
    """Word each item of a sequence by a template, which may also use its ``{index}``."""
    return lambda items, *_: (
        joint.join(template.format(item, index=i) for i, item in enumerate(items)) or "nothing"
    )


def listed(items: Iterable) -> str:
    """Return "1, 2 and 3"."""
    *most, last = [*map(str, items)] or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def changes(template: str, position: int) -> Words:
    """Word the place and value of each entry that differs from the argument at ``position``."""

    def differing(new: Any, old: Any, *place: int) -> Iterator[str]:
        if isinstance(new, tuple):
            for index, pair in enumerate(zip(new, old, strict=True)):
                yield from differing(*pair, *place, index)
        elif new != old:
            yield template.format(*place, "none" if new is None else new)

    return lambda outcome, *case: "; ".join(differing(outcome, case[position])) or "no change"


def who_sits_together(partition: tuple, *_: Any) -> str:
    """Word a partition by the customers at each table."""
    tables = ([i for i, k in enumerate(partition) if k == t] for t in dict.fromkeys(partition))
    return "; ".join(f"{listed(t)} {'together' if t[1:] else 'alone'}" for t in tables) or "nobody"


def table_changes(after: tuple, before: tuple, place: str = "{1!r} in restaurant {0}") -> str:
    """Word what became of some tables. Each is a triple (restaurant, dish, size)."""
    came, went = Counter(after) - Counter(before), Counter(before) - Counter(after)
    parts = []
    for dish in sorted({table[:2] for table in came + went}, reverse=True):
        new, old, now = (
            [table[2] for table in tables if table[:2] == dish]
            for tables in (came.elements(), went.elements(), after[::-1])
        )
        match old, new:
            case [], [1]:
                change = "a new table"
            case [1], []:
                change = "a table closes"
            case [was], [size]:
                change = f"a table of {was} {'grows' if size > was else 'shrinks'} to {size}"
            case _:
                change = f"{'tables' if now[1:] else 'one table'} of {listed(now)}"
        parts.append(f"{place.format(*dish)}: {change if now or old == [1] else 'no table'}")
    return "; ".join(parts) or "no change"
