"""Every segmentation of an utterance, for examples small enough to list (chapter 10)."""

from collections.abc import Callable


def all_segmentations(
    utterance: str, is_word: Callable[[str], bool] = bool
) -> list[tuple[str, ...]]:
    """Return every way to cut an utterance into words. By default, any string is a word.

    >>> all_segmentations("abc", lambda word: len(word) < 3)
    [('a', 'b', 'c'), ('a', 'bc'), ('ab', 'c')]
    """
    of_rest: dict[int, list[tuple[str, ...]]] = {len(utterance): [()]}
    for start in reversed(range(len(utterance))):
        of_rest[start] = [
            (word, *rest)
            for stop in range(start + 1, len(utterance) + 1)
            if is_word(word := utterance[start:stop])
            for rest in of_rest[stop]
        ]
    return of_rest[0]
