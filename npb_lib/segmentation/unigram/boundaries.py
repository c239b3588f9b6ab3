"""The unigram model's boundary sampler (chapter 10)."""

import numpy as np

from npb_lib.compiled import inlined, lean
from npb_lib.segmentation._text import Text, Word
from npb_lib.segmentation.sites import Site, can_join, chance_to_keep, flip_boundary, site_at
from npb_lib.segmentation.unigram._lexicon import Lexicon, add_stretch, remove_stretch


@inlined
def resample_boundary(
    lexicon: Lexicon,
    lengths: np.ndarray,
    site: Site,
    power: float,
    uniform: float,
) -> float:
    """Redraw one site. Return the change in the log joint."""
    remove_stretch(lexicon, site)
    q_one = weight_joined(lexicon, site.whole)
    q_two = weight_split(lexicon, site.left, site.right)
    q_old, q_new = (q_two, q_one) if site.split else (q_one, q_two)
    if uniform < chance_to_keep(q_new / q_old, power):
        add_stretch(lexicon, site, split=site.split)
        return 0.0
    flip_boundary(lengths, site)
    add_stretch(lexicon, site, split=not site.split)
    return np.log(q_new / q_old)


@inlined
def weight_joined(lexicon: Lexicon, word: Word) -> float:
    """Return the probability of one more word."""
    weight = lexicon.counts[word.id] + lexicon.pseudocounts[word.length]
    return weight / (lexicon.total[0] + lexicon.concentration)


@inlined
def weight_split(lexicon: Lexicon, left: Word, right: Word) -> float:
    """Return the probability of two more words, and of not ending between them."""
    n_words = lexicon.total[0]
    first = weight_joined(lexicon, left)
    count = lexicon.counts[right.id] + (1 if left.id == right.id else 0)
    weight = count + lexicon.pseudocounts[right.length]
    second = weight / (n_words + 1 + lexicon.concentration)
    goes_on = (n_words - lexicon.n_utterances + 2) / (n_words + 3)
    return first * second * goes_on


@lean
def sweep_boundaries(
    lexicon: Lexicon, text: Text, lengths: np.ndarray, power: float, uniforms: np.ndarray
) -> float:
    """Redraw each site in turn, using its own uniform draw. Return the change in the log joint."""
    change = 0.0
    for utterance in range(len(text.edges) - 1):
        start = text.edges[utterance] + 1
        for cut in range(start + 1, text.edges[utterance + 1]):
            if can_join(text, lengths, start, cut):
                site = site_at(text, lengths, start, cut)
                change += resample_boundary(lexicon, lengths, site, power, uniforms[cut])
            if lengths[cut] > 0:
                start = cut
    return change
