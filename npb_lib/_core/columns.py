"""Tables of numbers, whose columns must mean the same after a fit as they did in it."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data


def check_rows(model: Any, X: Any, reset: bool) -> np.ndarray:
    """Return ``X`` as floats. Record its columns if ``reset``, and else hold it to the record.

    scikit-learn does this only for columns whose names are all strings.
    """
    rows = validate_data(model, X, reset=reset, dtype=np.float64, order="C")
    if reset:
        model._columns = list(getattr(X, "columns", range(rows.shape[1])))
    check_same_columns(X, model._columns, named=model._columns != list(range(rows.shape[1])))
    return rows


def check_same_columns(X: Any, expected: list[Hashable], named: bool) -> None:
    """Refuse a data frame that has the expected columns in another order.

    If the user ``named`` them, refuse any other names too.
    """
    found = list(getattr(X, "columns", expected))
    if named or set(found) == set(expected):
        for position, (name, wanted) in enumerate(zip(found, expected, strict=False)):
            if name != wanted and name == name:  # a missing name is NaN
                raise ValueError(
                    f"Column {position} of X is {name!r}, where the model has {wanted!r}. "
                    "Give the columns in the order that the model knows."
                )
