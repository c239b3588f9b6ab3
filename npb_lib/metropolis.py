"""Where one Metropolis-Hastings step leads, for a chain with few states (chapter 3)."""

import numpy as np
from numpy.typing import ArrayLike


def transition_matrix(log_target: ArrayLike, proposal: ArrayLike) -> np.ndarray:
    """Return the probability that a step from each state (row) ends in each state (column).

    Between two states, as much probability flows each way as the smaller of the two proposals
    would carry. That is detailed balance. What does not flow stays where it is.

    Parameters
    ----------
    log_target
        The finite log probability of each state, up to a constant.
    proposal
        The probability of proposing each state (column) from each state (row).

    Examples
    --------
    >>> transition_matrix(np.log([4, 1]), [[0, 1], [0.5, 0.5]]).round(3).tolist()
    [[0.875, 0.125], [0.5, 0.5]]
    """
    logs, proposal = np.asarray(log_target, dtype=float), np.asarray(proposal, dtype=float)
    if logs.ndim != 1 or not np.isfinite(logs).all():
        raise ValueError("log_target must hold one finite number for each state.")
    square = proposal.shape == (len(logs), len(logs))
    if not (square and (proposal >= 0).all() and np.allclose(proposal.sum(axis=1), 1)):
        raise ValueError("proposal must have a row of probabilities for each state, summing to 1.")
    with np.errstate(divide="ignore"):
        proposed = logs[:, None] + np.log(proposal)
    moves = np.exp(np.minimum(proposed, proposed.T) - logs[:, None])
    rejected = np.maximum(1 - moves.sum(axis=1), 0)
    return moves + np.diag(rejected)
