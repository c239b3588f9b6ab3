"""The bigram model's boundary sampler (chapter 10)."""

import numpy as np

from npb_lib.compiled import inlined, lean
from npb_lib.segmentation._paths import Path, append
from npb_lib.segmentation._text import Text, Word, word_at
from npb_lib.segmentation.bigram._bound import odds_bound
from npb_lib.segmentation.bigram._seating import (
    Seating,
    log_factor,
    restore,
    seat_path,
    unseat_path,
)
from npb_lib.segmentation.sites import Site, can_join, chance_to_keep, flip_boundary, site_at


@inlined
def resample_boundary(
    seating: Seating,
    old: Path,
    new: Path,
    power: float,
    uniform: float,
    rng: np.random.Generator,
) -> bool:
    """Choose between a site's two paths. Return whether the new one won."""
    log_q_old = unseat_path(seating, old, rng)
    log_q_new = seat_path(seating, new, power, rng)
    if uniform < chance_to_keep(np.exp(log_q_new - log_q_old), power):
        restore(seating, old, new)
        return False
    return True


@inlined
def write_path(path: Path, previous: Word, site: Site, following: Word, split: bool) -> None:
    """Make a path the site's stretch, as two words or as one, between its neighbours."""
    path.size[0] = 0
    append(path, previous)
    if split:
        append(path, site.left)
        append(path, site.right)
    else:
        append(path, site.whole)
    append(path, following)


@lean
def sweep_boundaries(
    seating: Seating,
    text: Text,
    lengths: np.ndarray,
    paths: tuple[Path, Path],
    power: float,
    draws: tuple[np.ndarray, np.ndarray],
    rng: np.random.Generator,
) -> float:
    """Redraw each site in turn, and return the change in the log joint.

    ``draws`` has a uniform draw for each site, and the least odds with which it gives a change.
    """
    change, (old, new), (uniforms, least_odds) = 0.0, paths, draws
    for utterance in range(len(text.edges) - 1):
        before, start = text.edges[utterance], text.edges[utterance] + 1
        for cut in range(start + 1, text.edges[utterance + 1]):
            if can_join(text, lengths, start, cut):
                site = site_at(text, lengths, start, cut)
                stop = start + site.whole.length
                previous = word_at(text, before, start - before)
                following = word_at(text, stop, lengths[stop])
                if odds_bound(seating, previous, site, following) > least_odds[cut]:
                    write_path(old, previous, site, following, site.split)
                    write_path(new, previous, site, following, not site.split)
                    if resample_boundary(seating, old, new, power, uniforms[cut], rng):
                        flip_boundary(lengths, site)
                        change += log_factor(new) - log_factor(old)
            if lengths[cut] > 0:
                before, start = start, cut
    return change
