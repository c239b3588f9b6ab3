"""An integer id for every substring of a text, so that its count is one look into an array."""

import numpy as np

#: The symbol that parts one text from the next. No substring contains it.
EDGE = 0


def number_substrings(symbols: np.ndarray, longest: int) -> np.ndarray:
    """Return, at ``[k, i]``, the id of the ``k`` symbols from position ``i``, or else ``EDGE``.

    ``symbols`` are positive integers and edges, and end with an edge. Equal substrings share an id,
    and a symbol is its own id. Ids rise with length, and then in the order of a dictionary.

    >>> number_substrings(np.array([2, 1, 2, 1, 0, 1, 2, 0]), longest=2)[2].tolist()
    [4, 3, 4, 0, 0, 3, 0, 0]
    """
    ids = np.zeros((longest + 1, len(symbols)), np.uint32)
    ids[1] = symbols
    n_ids = n_symbols = int(symbols.max()) + 1
    starts = np.flatnonzero(symbols != EDGE)
    for length in range(2, longest + 1):  # a substring is a shorter one and a symbol
        starts = starts[symbols[starts + length - 1] != EDGE]
        keys = ids[length - 1, starts].astype(np.int64) * n_symbols + symbols[starts + length - 1]
        distinct, ranks = np.unique(keys, return_inverse=True)
        ids[length, starts] = n_ids + ranks
        n_ids += len(distinct)
    return ids
