"""Two older segmenters, which read the text once and never go back (chapter 10).

Each utterance gets its best segmentation under the counts so far, and is then counted.
"""

from typing import Any, Self

from npb_lib.segmentation._stream import read_stream
from npb_lib.segmentation.baselines._one_pass import MBDP, NGS_BIGRAM, NGS_UNIGRAM, read_once
from npb_lib.segmentation.segmenter import Segmenter, cost_of

#: The limits on a word's length that are tried when none is given.
MAX_WORD_LENGTHS = (20, 8, 4, 2, 1)


class _IncrementalSegmenter(Segmenter):
    def fit(self, utterances: Any, y: None = None) -> Self:
        """Segment unspaced strings, or lists of symbols, in the order given."""
        method, stream = self._method(), read_stream(utterances)
        limits = MAX_WORD_LENGTHS if self.max_word_length is None else [self.max_word_length]
        fits = ((*read_once(stream, method, limit), limit) for limit in limits)
        lengths, scorer, self.max_word_length_ = min(fits, key=lambda fit: cost_of(stream, fit[0]))
        self._keep(stream, lengths, scorer, self.max_word_length_)
        return self


class NGSSegmenter(_IncrementalSegmenter):
    """Venkataraman's (2001) n-gram segmenter.

    Parameters
    ----------
    order
        1 for NGS-u, or 2 for NGS-b.
    max_word_length
        The most symbols in a word. The method finds its first words as whole utterances, so on
        text with no short ones it needs a low limit. By default it tries 20, 8, 4, 2 and 1, and
        keeps the words with the least :func:`~npb_lib.segmentation.description_length`.

    Attributes
    ----------
    max_word_length_
        The limit that was used.

    Examples
    --------
    >>> NGSSegmenter().fit(["look", "doggy", "lookdoggy", "nicedoggy"]).segmentation_
    [['look'], ['doggy'], ['look', 'doggy'], ['nice', 'doggy']]
    """

    def __init__(self, order: int = 1, *, max_word_length: int | None = None) -> None:
        self.order, self.max_word_length = order, max_word_length

    def _method(self) -> int:
        if self.order not in (1, 2):
            raise ValueError(f"order must be 1 or 2, not {self.order!r}.")
        return NGS_UNIGRAM if self.order == 1 else NGS_BIGRAM


class MBDPSegmenter(_IncrementalSegmenter):
    """Brent's (1999) model-based dynamic programming, MBDP-1.

    Its attributes are those of :class:`NGSSegmenter`.

    Parameters
    ----------
    max_word_length
        The most symbols in a word. By default it is chosen as for :class:`NGSSegmenter`.

    Examples
    --------
    >>> MBDPSegmenter().fit(["look", "doggy", "lookdoggy", "nicedoggy"]).segmentation_
    [['look'], ['doggy'], ['look', 'doggy'], ['nice', 'doggy']]
    """

    def __init__(self, *, max_word_length: int | None = None) -> None:
        self.max_word_length = max_word_length

    def _method(self) -> int:
        return MBDP
