"""The loop that fits every model: sweeps, annealing, a trace, progress and Ctrl-C (chapter 3)."""

import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from tqdm import tqdm

from npb_lib._core.validation import check_count


def run_sweeps(
    sweep: Callable[[int], float],
    n_sweeps: int,
    *,
    tolerance: float | None = None,
    progress: bool = False,
) -> np.ndarray:
    """Call ``sweep(0)``, ``sweep(1)``, ... and return the trace of what they return.

    Parameters
    ----------
    sweep
        Updates the model once and returns its log joint probability, or the objective that it
        climbs. It is told the sweep's number, for burn-in and for :func:`annealing_power`.
    n_sweeps
        The most sweeps to run.
    tolerance
        For EM and variational inference: stop when a sweep changes the objective by no more
        than this.
    progress
        Whether to show a progress bar.

    Notes
    -----
    Ctrl-C lets the current sweep finish and then ends the loop with a warning, so the model is
    left whole and usable. A second Ctrl-C interrupts at once.

    Examples
    --------
    >>> run_sweeps(lambda number: -1 / 2**number, n_sweeps=100, tolerance=0.2).tolist()
    [-1.0, -0.5, -0.25, -0.125]
    """
    n_sweeps = check_count("n_sweeps", n_sweeps, minimum=1)
    trace: list[float] = []
    with _deferred_interrupt() as interrupted:
        for number in tqdm(range(n_sweeps), unit="sweep") if progress else range(n_sweeps):
            trace.append(sweep(number))
            if interrupted.is_set():
                warnings.warn(f"Interrupted after {number + 1} of {n_sweeps} sweeps.", stacklevel=2)
                break
            if tolerance is not None and number > 0 and abs(trace[-1] - trace[-2]) <= tolerance:
                break
    return np.array(trace, dtype=float)


def annealing_power(number: int, n_sweeps: int, stages: int = 10) -> float:
    """Return the power to which sweep ``number`` raises its conditional probabilities.

    The power climbs to 1 in ``stages`` equal steps, and is always 1 in the last sweep.

    >>> [annealing_power(number, n_sweeps=8, stages=4) for number in range(8)]
    [0.25, 0.25, 0.5, 0.5, 0.75, 0.75, 1.0, 1.0]
    """
    stages_left = (n_sweeps - 1 - number) * stages // n_sweeps
    return (stages - stages_left) / stages


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C into an event that the caller can look at when it suits."""
    interrupted = threading.Event()
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield interrupted
        return

    def note(*_: Any) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, usual)

    signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual)
