"""The loop that fits every model: sweeps, a trace, warm starts, chains and Ctrl-C (chapter 3)."""

import hashlib
import io
import pickle
import signal
import threading
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
from tqdm import tqdm

from npb_lib._core.validation import Seed, as_rng, check_count

State = TypeVar("State")
Result = TypeVar("Result")

#: The settings that any estimator may change between warm starts.
OF_THE_RUN = ("n_sweeps", "n_jobs", "progress", "random_state", "warm_start")
#: Within a task of :func:`side_by_side`, the event that tells it to stop.
_STOP: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


def run_sweeps(
    sweep: Callable[[int], float],
    n_sweeps: int,
    *,
    earlier: Sequence[float] | np.ndarray = (),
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
    earlier
        The trace of a chain that is being continued. The numbers and the trace go on from it.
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
    trace = list(earlier)
    with _deferred_interrupt() as interrupted:
        for done in tqdm(range(n_sweeps), unit="sweep") if progress else range(n_sweeps):
            trace.append(sweep(len(trace)))
            if interrupted.is_set():
                _warn_of_interruption(f"after {done + 1} of {n_sweeps} sweeps")
                break
            if tolerance is not None and len(trace) > 1 and abs(trace[-1] - trace[-2]) <= tolerance:
                break
    return np.array(trace, dtype=float)


def annealing_power(number: int, n_sweeps: int, stages: int = 10) -> float:
    """Return the power to which sweep ``number`` raises its conditional probabilities.

    The power climbs to 1 in ``stages`` equal steps, and is 1 from the last sweep on.

    >>> [annealing_power(number, n_sweeps=8, stages=4) for number in range(8)]
    [0.25, 0.25, 0.5, 0.5, 0.75, 0.75, 1.0, 1.0]
    """
    stages_left = max(0, n_sweeps - 1 - number) * stages // n_sweeps
    return (stages - stages_left) / stages


@dataclass
class Run(Generic[State]):
    """What an estimator keeps so that ``warm_start`` can continue it."""

    #: The chain or chains, with their generators.
    state: State
    settings: dict[str, Any]
    data_digest: bytes
    #: One value for each sweep so far.
    trace: np.ndarray = field(default_factory=lambda: np.empty(0))
    #: Whether a sweep was left half done, by an error or a second Ctrl-C.
    broken: bool = False

    @contextmanager
    def advancing(self) -> Iterator[None]:
        """Run sweeps within this block. If it ends in an error, the run cannot be continued."""
        self.broken = True
        yield
        self.broken = False

    def extend(self, sweep: Callable[[int], float], n_sweeps: int, **options: Any) -> np.ndarray:
        """Go on with :func:`run_sweeps`, and return the whole trace."""
        check_count("n_sweeps", n_sweeps, minimum=1)  # first, since this error breaks nothing
        with self.advancing():
            self.trace = run_sweeps(sweep, n_sweeps, earlier=self.trace, **options)
        return self.trace


def start_or_continue(
    model: Any, start: Callable[[], State], data: Any, may_change: Collection[str] = ()
) -> Run[State]:
    """Return the model's last run if ``model.warm_start`` is set, and else a new one.

    Parameters
    ----------
    model
        An estimator. The run is kept in it, and is pickled with it.
    start
        Makes the state of a new run.
    data
        The checked input, as arrays, lists and strings. A run continues only on equal data.
    may_change
        The settings, besides :data:`OF_THE_RUN`, that a continued run need not share.
    """
    free = {*OF_THE_RUN, *may_change}
    settings = {name: value for name, value in model.get_params().items() if name not in free}
    digest, run = _digest(data), getattr(model, "_run", None)
    if run is None or not model.warm_start:
        model._run = Run(start(), settings, digest)
        return model._run
    if run.broken:
        raise ValueError(
            "The last fit stopped in the middle of a sweep, so its chain cannot be continued. "
            "Set warm_start=False to start a new one."
        )
    changed = ["the data"] * (digest != run.data_digest)
    changed += [name for name in settings if not _equal(settings[name], run.settings[name])]
    if changed:
        raise ValueError(
            f"warm_start continues the last chain, but {' and '.join(changed)} changed. "
            "Set warm_start=False to start a new one. If this is a pipeline, its earlier steps "
            "have been refitted, so fit it again before you use it."
        )
    return run


def _equal(first: Any, second: Any) -> bool:
    if isinstance(first, tuple) and isinstance(second, tuple):  # perhaps of unlike arrays
        return len(first) == len(second) and all(map(_equal, first, second))
    return first is second or np.array_equal(first, second)


def _digest(data: Any) -> bytes:
    pickled = io.BytesIO()
    pickler = pickle.Pickler(pickled, protocol=4)
    pickler.fast = True  # so that the bytes depend on values, not on which objects are shared
    pickler.dump(data)
    return hashlib.sha256(pickled.getbuffer()).digest()


def spawn_rngs(random_state: Seed, n_chains: int) -> list[np.random.Generator]:
    """Return a generator for each chain, so that no chain's draws depend on when another runs."""
    seeds = as_rng(random_state).integers(2**63, size=n_chains)
    return [np.random.default_rng(seed) for seed in seeds]


def side_by_side(
    task: Callable[[State], Result], chains: Iterable[State], n_jobs: int | None = None
) -> list[Result]:
    """Return ``[task(chain) for chain in chains]``, running ``n_jobs`` of them at a time.

    As in scikit-learn, None means 1 and -1 means every core. The tasks run in threads, which
    compiled functions do not hold up. Give each its own generator and let them share nothing that
    they change: then the result is the same for any ``n_jobs``.

    Ctrl-C ends each task's :func:`run_sweeps` after its current sweep. Tasks that have not begun
    are left out of the list, which always holds the first.

    >>> side_by_side(lambda rng: int(rng.integers(1)), spawn_rngs(0, n_chains=3), n_jobs=2)
    [0, 0, 0]
    """
    from joblib import Parallel, delayed  # slow to import, and most models have one chain

    if n_jobs is not None and check_count("n_jobs", n_jobs, minimum=-(2**31)) == 0:
        raise ValueError("n_jobs cannot be 0. Use 1 for one core, or -1 for all.")
    results: dict[int, Result] = {}

    def run(index: int, chain: State, stop: threading.Event) -> None:
        token = _STOP.set(stop)
        try:
            if index == 0 or not stop.is_set():
                results[index] = task(chain)
        finally:
            _STOP.reset(token)

    with _deferred_interrupt() as stop:
        calls = [delayed(run)(index, chain, stop) for index, chain in enumerate(chains)]
        try:
            Parallel(n_jobs, require="sharedmem")(calls)
        except BaseException:
            stop.set()  # or the other threads would run on unseen
            raise
        if stop.is_set():
            _warn_of_interruption(f"with {len(results)} of {len(calls)} runs begun")
    return [results[index] for index in sorted(results)]


def _warn_of_interruption(when: str) -> None:
    if _STOP.get() is None:  # or else side_by_side warns, once for all its tasks
        warnings.warn(f"Interrupted {when}.", stacklevel=3)


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C into an event that the caller can look at when it suits."""
    if (shared := _STOP.get()) is not None:
        yield shared
        return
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
