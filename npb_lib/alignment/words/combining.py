"""From two one-way alignments to one set of links."""

import numpy as np

from npb_lib.compiled import jit

NEIGHBOURS = np.array([(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)])


@jit
def grow_diag_final_and(source_choice: np.ndarray, target_choice: np.ndarray) -> np.ndarray:
    """Combine two one-way alignments into a grid of booleans, with a row for each source word.

    Each word has chosen a position on the other side, or -1. Start from the mutual choices. *Grow*
    by any choice that touches a link, *diag*onals included, if one of its words is still free.
    *Final*ly add any choice whose source *and* target words are both free.

    >>> grow_diag_final_and(np.array([0, 2]), np.array([0, 0, 1])).astype(int).tolist()
    [[1, 1, 0], [0, 0, 1]]
    """
    n_source, n_target = len(source_choice), len(target_choice)
    grid = np.zeros((n_source, n_target), np.bool_)
    taken = np.zeros((2, max(n_source, n_target)), np.bool_)
    for i, j in enumerate(source_choice):
        if 0 <= j < n_target and target_choice[j] == i:
            grid[i, j] = taken[0, i] = taken[1, j] = True
    grown = True
    while grown:
        grown = False
        for row, column in np.ndindex(n_source, n_target):
            if not grid[row, column]:
                continue
            for k in range(len(NEIGHBOURS)):
                i, j = row + NEIGHBOURS[k, 0], column + NEIGHBOURS[k, 1]
                inside = 0 <= i < n_source and 0 <= j < n_target
                chosen = inside and (source_choice[i] == j or target_choice[j] == i)
                if chosen and not (taken[0, i] and taken[1, j]):
                    grid[i, j] = taken[0, i] = taken[1, j] = grown = True
    for k in range(n_target + n_source):
        i, j = (
            (target_choice[k], k) if k < n_target else (k - n_target, source_choice[k - n_target])
        )
        if 0 <= i < n_source and 0 <= j < n_target and not (taken[0, i] or taken[1, j]):
            grid[i, j] = taken[0, i] = taken[1, j] = True
    return grid
