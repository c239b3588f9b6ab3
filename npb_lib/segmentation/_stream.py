"""Utterances in, words out: the symbols as one array of ids, with an edge mark around each."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from npb_lib._core.substrings import EDGE
from npb_lib._core.validation import check_count, check_token_lists, in_fixed_order
from npb_lib.vocabulary import UNKNOWN, Vocabulary, encode_tokens

#: An utterance or a word: a string of one-character symbols, or a tuple of any symbols.
Symbols = str | tuple[Hashable, ...]
#: The most substrings that a text may have, counted as symbols times ``max_word_length``.
MAX_SUBSTRINGS = 200_000_000


class Stream(NamedTuple):
    """``symbols`` has ids from 1, and one more id for all that the ``alphabet`` lacks.

    ``edges`` holds the positions of the edge marks. Empty utterances have none of their own.
    """

    utterances: list[Symbols]
    alphabet: Vocabulary
    symbols: np.ndarray
    edges: np.ndarray


def read_stream(utterances: Any, alphabet: Vocabulary | None = None) -> Stream:
    """Encode utterances with a fitted model's alphabet, or else with their own."""
    utterances = _check_utterances(utterances)
    if alphabet is None:
        if not any(utterances):
            raise ValueError("There is nothing to segment: no utterance has a symbol.")
        alphabet = encode_tokens(list(map(list, utterances)), "utterances")[0]
    if set(map(type, utterances)) == {str}:
        ids = alphabet.look_up("".join(utterances))  # the same, but quicker
    else:
        ids = alphabet.encode_tokens(list(map(list, utterances)), "utterances").ids
    ids[ids == UNKNOWN] = len(alphabet)
    offsets = np.unique(np.cumsum([0, *map(len, utterances)]))
    symbols = np.insert(ids + 1, offsets, EDGE).astype(np.uint32)
    return Stream(utterances, alphabet, symbols, offsets + np.arange(len(offsets)))


def _check_utterances(utterances: Any) -> list[Symbols]:
    """Return each utterance as a string or a tuple, so that its slices can be dictionary keys."""
    table = isinstance(utterances, Mapping) or hasattr(utterances, "columns")
    if table or isinstance(utterances, str | bytes) or not isinstance(utterances, Iterable):
        raise TypeError(
            "utterances must be a list of strings or of lists of symbols, for example "
            f"['lookatthis', 'lookhere'], not a {type(utterances).__name__}."
        )
    given = list(in_fixed_order(utterances))
    if set(map(type, given)) <= {str}:
        return given
    lists = check_token_lists("utterances", ([] if isinstance(u, str) else u for u in given))
    if getattr(utterances, "shape", ())[1:] == (1,):
        raise TypeError("utterances is an array of one column. Pass utterances.ravel().")
    return [str(u) if isinstance(u, str) else tuple(s) for u, s in zip(given, lists, strict=True)]


def longest_word(stream: Stream, max_word_length: int) -> int:
    """Return the length of the longest possible word, if the substrings will fit in memory."""
    longest_utterance = int(np.diff(stream.edges).max(initial=2)) - 1
    longest = min(check_count("max_word_length", max_word_length, 1), longest_utterance)
    if len(stream.symbols) * longest > MAX_SUBSTRINGS:
        raise ValueError(
            f"{len(stream.symbols):,} symbols times a max_word_length of {longest} is more than "
            f"{MAX_SUBSTRINGS:,} substrings. Lower max_word_length, or use part of the text."
        )
    return longest


def read_words(stream: Stream, lengths: np.ndarray) -> list[list[Symbols]]:
    """Cut the utterances into words. ``lengths`` has each word's length where it starts."""
    starts = np.flatnonzero((lengths > 0) & (stream.symbols != EDGE))
    bounds = starts.searchsorted(stream.edges)
    owners = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    firsts = starts - stream.edges[owners] - 1
    sources = list(filter(None, stream.utterances))
    places = zip(owners.tolist(), firsts.tolist(), (firsts + lengths[starts]).tolist(), strict=True)
    words = [sources[owner][start:stop] for owner, start, stop in places]
    groups = (words[start:stop] for start, stop in pairwise(bounds.tolist()))
    return [next(groups) if utterance else [] for utterance in stream.utterances]


def given_lengths(stream: Stream, segmentation: Any, longest: int) -> np.ndarray:
    """Return the ``lengths`` array of a segmentation that is given as lists of words."""
    segmentation = check_token_lists("initial", segmentation)
    if len(segmentation) != len(stream.utterances):
        raise ValueError(
            f"initial has {len(segmentation)} utterances, not {len(stream.utterances)}."
        )
    for index, (words, utterance) in enumerate(zip(segmentation, stream.utterances, strict=True)):
        if list(chain.from_iterable(words)) != list(utterance):
            raise ValueError(f"The words of initial[{index}] do not spell that utterance.")
        if not all(1 <= len(word) <= longest for word in words):
            raise ValueError(
                f"Each word of initial[{index}] must have 1 to max_word_length symbols."
            )
    sizes = [1, *(n for words in segmentation if words for n in [*map(len, words), 1])]
    return lay_out(np.array(sizes))


def lay_out(sizes: np.ndarray) -> np.ndarray:
    """Return the ``lengths`` array of consecutive words of these sizes."""
    lengths = np.zeros(sizes.sum(), np.int64)
    lengths[sizes.cumsum() - sizes] = sizes
    return lengths
