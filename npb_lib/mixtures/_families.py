"""The three things that a collapsed sampler asks of a component, whatever its family.

``add(components, k, data, i)`` and ``remove(components, k, data, i)`` move observation ``i``.
``add_log_predictives(log_weights, components, data, i, first)`` scores it. numba picks the
Gaussian or the multinomial version when it compiles the sampler, so the choice costs nothing.
"""

from collections.abc import Callable
from typing import Any

from numba.extending import overload

from npb_lib import components as multinomial
from npb_lib.mixtures import _gaussians as gaussians

#: Components of either family.
Family = gaussians.Gaussians | multinomial.Components
#: With this option numba counts no references to the arrays, which would cost more than the step.
_ALLOCATES_NOTHING: Any = {"_nrt": False}


def _either(for_points: Callable[..., None], for_documents: Callable[..., None]) -> Any:
    def interpreted(*arguments: Any) -> None:
        is_gaussian = any(isinstance(argument, gaussians.Gaussians) for argument in arguments)
        (for_points if is_gaussian else for_documents)(*arguments)

    @overload(interpreted, jit_options=_ALLOCATES_NOTHING, strict=False)
    def compiled(*arguments: Any) -> Callable[..., None]:
        classes = [getattr(argument, "instance_class", None) for argument in arguments]
        chosen = for_points if gaussians.Gaussians in classes else for_documents
        return getattr(chosen, "py_func", chosen)

    return interpreted


add = _either(gaussians.add_point, multinomial.add_document)
remove = _either(gaussians.remove_point, multinomial.remove_document)
add_log_predictives = _either(gaussians.add_log_densities, multinomial.add_log_predictives)
