"""``with check.demo():``, the cells that show a student's answers at work."""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from autograder.kernel.display import Interrupted
from autograder.kernel.names import names_behind
from autograder.student.explaining import describe_error, unfinished_function
from autograder.student.imports import replaced
from autograder.student.watchdog import Runaway, Watchdog


@contextmanager
def demonstration(
    namespace: dict[str, Any], answers: list[str], demonstrated: dict[str, Any], cpu_seconds: float
) -> Iterator[None]:
    """Run a block that calls ``answers``, each call for at most ``cpu_seconds``.

    The block may reuse the student's names: their answers still see their own values, and get them
    back afterwards. Its other names stay, to be explored, and are added to ``demonstrated``.
    """
    own = {
        n: value for n, value in namespace.items() if demonstrated.get(n, namespace) is not value
    }
    with Watchdog() as watchdog:

        def shielded(name: str) -> Callable[..., Any]:
            used = {n: own[n] for n in names_behind(namespace, name) if n in own}

            @functools.wraps(own[name])
            def call(*arguments: Any, **named: Any) -> Any:
                with replaced(namespace, used):
                    return watchdog.run(lambda: own[name](*arguments, **named), cpu_seconds)

            return call

        namespace.update({name: shielded(name) for name in answers if name in own})
        try:
            yield
        except KeyboardInterrupt as error:
            raise Interrupted(describe_error(error, namespace)) from None
        except (Exception, Runaway) as error:
            if name := unfinished_function(error):
                print(f"Not done yet: this cell will run once you have written {name}.")
            else:
                cause = describe_error(error, namespace)
                advice = "It needs the answers above it to pass their checks."
                print(f"This demonstration stopped. {advice}\n{cause}", file=sys.stderr)
        finally:
            namespace.update(own)
            demonstrated.update({n: namespace[n] for n in namespace.keys() - own.keys()})
