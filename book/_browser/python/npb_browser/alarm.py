"""The watchdog, for a Python with no threads: the worker sends a signal when time is up."""

import signal
from collections.abc import Callable
from typing import Any, Self

from autograder.student.watchdog import OutOfTime


class Alarm:
    """Takes the place of :class:`~autograder.student.watchdog.Watchdog`."""

    def __init__(self, set_alarm: Callable[[float | None], None]) -> None:
        self._set_alarm = set_alarm
        signal.signal(signal.SIGINT, self._ring)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        pass

    def run(self, work: Callable[[], Any], cpu_seconds: float) -> Any:
        """Return ``work()``, or raise ``OutOfTime``."""
        try:
            self._set_alarm(cpu_seconds)
            return work()
        finally:
            self._set_alarm(None)

    def _ring(self, *_: Any) -> None:
        raise OutOfTime
