import numpy as np
import pytest
from scipy.special import softmax

from npb_lib.metropolis import transition_matrix


def test_the_target_is_stationary(rng):
    for _ in range(50):
        logs = 3 * rng.normal(size=4) - 5000
        proposal = rng.random((4, 4)) * (rng.random((4, 4)) < 0.6) + 0.1 * np.eye(4)
        proposal /= proposal.sum(axis=1, keepdims=True)
        matrix = transition_matrix(logs, proposal)
        assert matrix.sum(axis=1) == pytest.approx(1)
        assert softmax(logs) @ matrix == pytest.approx(softmax(logs))
        accepted = np.isclose(matrix, proposal) | np.eye(4, dtype=bool)
        assert (accepted | accepted.T).all(), "one of each pair of moves is always accepted"


def test_a_move_that_cannot_be_undone_is_rejected_however_far_uphill():
    assert transition_matrix([0, 9000], [[0, 1], [0, 1]]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("logs", "proposal", "message"),
    [([0, -np.inf], np.eye(2), "log_target"), ([0, 0], np.ones((2, 2)), "proposal")],
)
def test_bad_input_names_its_cause(logs, proposal, message):
    with pytest.raises(ValueError, match=message):
        transition_matrix(logs, proposal)
