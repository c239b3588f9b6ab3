"""An integer id for every substring of a text, so that its count is one look into an array."""

import numpy as np

#: The symbol that parts one text from the next. No substring contains it.
EDGE = 0


def number_substrings(symbols: np.ndarray, longest: int) -> np.ndarray:
    """Return, at ``[k, i]``, the id of the ``k`` symbols from position ``i``, or else ``EDGE``.

    ``symbols`` are positive integers and edges, and end with an edge. Equal substrings share an id,
    and a symbol is its own id. Next come the substrings that recur, by length and then as in a
    dictionary. The rest, which are most, are numbered and stored in the order of the text. So a
    pass over the text reads memory mostly in order, and stays quick when the text outgrows the
    processor's cache.

    >>> number_substrings(np.array([1, 2, 1, 2, 0, 2, 2, 0]), longest=2)[2].tolist()
    [3, 4, 3, 0, 0, 5, 0, 0]
    """
    ids = np.zeros((len(symbols), longest + 1), np.uint32)
    ids[:, 1] = symbols
    n_ids = n_symbols = int(symbols.max()) + 1
    starts = np.flatnonzero(symbols != EDGE)
    stems = symbols[starts].astype(np.int64)
    for length in range(2, longest + 1):  # a substring can recur only if its beginning does
        last = symbols[starts + length - 1]
        starts, keys = starts[last != EDGE], (stems * n_symbols + last)[last != EDGE]
        _, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
        recurs = counts > 1
        starts, stems = starts[recurs[kinds]], n_ids - 1 + recurs.cumsum()[kinds[recurs[kinds]]]
        ids[starts, length] = stems
        n_ids += int(recurs.sum())
    edges, positions = np.flatnonzero(symbols == EDGE), np.arange(len(symbols))
    to_edge = edges[edges.searchsorted(positions)] - positions
    once = (ids[:, 1:] == EDGE) & (np.arange(longest) < to_edge[:, None])
    ids[:, 1:][once] = np.arange(n_ids, n_ids + np.count_nonzero(once), dtype=np.uint32)
    return ids.T
