"""Tables of numbers, whose columns must mean the same after a fit as they did in it."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

#: What a missing date or time becomes as a float.
NOT_A_TIME = float(np.iinfo(np.int64).min)


def check_rows(model: Any, X: Any, fitted: bool) -> np.ndarray:
    """Return ``X`` as floats. If the model must be ``fitted``, hold ``X`` to that fit's columns.

    scikit-learn does this only for columns whose names are all strings.
    """
    X = list(X) if isinstance(X, Iterator) else X
    if fitted:
        check_is_fitted(model)
        rows = validate_data(model, X, reset=False, dtype=np.float64, order="C")
        check_same_columns(X, model._columns, named=model._columns != list(range(rows.shape[1])))
    else:
        rows = check_array(X, dtype=np.float64, order="C", estimator=model, input_name="X")
    if (rows == NOT_A_TIME).any():
        raise ValueError("X has a missing date or time (NaT). Fill it in, or drop its row.")
    return rows


def record_columns(model: Any, X: Any, rows: np.ndarray) -> None:
    """Note the columns of a new fit, once nothing is left that could refuse it."""
    validate_data(model, X if hasattr(X, "columns") else rows, skip_check_array=True)
    model._columns = list(getattr(X, "columns", range(rows.shape[1])))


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
