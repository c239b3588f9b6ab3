"""Recover the four parts of noisy 6 by 6 images, beside two other Gibbs samplers for the model.

sta-663-ibp is in the ``benchmarks`` extra. PyIBP is published only as source, and is measured if
it can be imported. Both start from the true noise level, and run for ``N_SWEEPS``.
"""

import importlib.util
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import load_digits

from npb_lib.features import IMAGE_PARTS, LinearGaussianIBP, draw_images
from npb_lib.features.model import weight_posterior

N_SWEEPS, SEEDS = 20, range(10)


def recovers_parts(components: np.ndarray) -> bool:
    """Tell whether there are just four features, and rounding their weights gives the parts."""
    return sorted(np.round(components).tolist()) == sorted(IMAGE_PARTS.tolist())


def ours(X: np.ndarray, seed: int, **settings: Any) -> np.ndarray:
    """Return the matrix Z that the library finds."""
    return LinearGaussianIBP(random_state=seed, **settings).fit(X).assignments_


def pyibp(X: np.ndarray, seed: int) -> np.ndarray:
    """Run PyIBP's accelerated sampler, with the hyperpriors of its own example."""
    np.random.seed(seed)
    chain = importlib.import_module("PyIBP").PyIBP(X, (1.0, 1, 1), (0.5, 1, 1), (1.0, 1, 1))
    for _ in range(N_SWEEPS):
        chain.fullSample()
    return chain.ZV


def sta_663_ibp(X: np.ndarray, seed: int) -> np.ndarray:
    """Run a collapsed sampler that scores the whole matrix for every entry."""
    np.random.seed(seed)
    sampler = importlib.import_module("IBP_Sampler_Package.IBP_Sampler").sampler
    return sampler(X, 1, N_SWEEPS, 0.05, 0.5, 1.0, 1, 1, 4)[-1]


def measure(name: str, fit: Callable[[np.ndarray, int], np.ndarray], n_images: int) -> None:
    """Print how often the parts are all the features, or the commonest four, and the times."""
    seconds, exactly, commonest = [], 0, 0
    for seed in SEEDS:
        X = draw_images(n_images, random_state=seed)[0]
        started = time.process_time()
        Z = fit(X, seed)
        seconds.append(time.process_time() - started)
        components = weight_posterior(X, Z[:, np.argsort(-Z.sum(axis=0))], 0.5, 1).mean
        exactly += recovers_parts(components)
        commonest += recovers_parts(components[:4])
    times = f"mean {np.mean(seconds):.3f} s, longest {max(seconds):.3f} s"
    print(f"{name:14}{n_images:7,} images  exactly {exactly:2}  commonest {commonest:2}  {times}")


def time_once(name: str, X: np.ndarray) -> None:
    """Print the time of one fit at the defaults, and of transforming its rows."""
    started = time.process_time()
    model = LinearGaussianIBP(random_state=0).fit(X)
    fitted = time.process_time()
    model.transform(X)
    times = f"fit {fitted - started:.2f} s, transform {time.process_time() - fitted:.3f} s"
    print(f"{name}: {X.shape}, {model.n_components_} features, {times}")


def main() -> None:
    """Measure the first call, ten seeds at two sizes, the peers, and larger problems."""
    time_once("first call", draw_images(random_state=0)[0])
    for n_images in 100, 1000:
        measure("defaults", ours, n_images)
    measure("sampler alone", partial(ours, n_moves=0, n_sweeps=N_SWEEPS), 100)
    if importlib.util.find_spec("PyIBP"):
        measure("PyIBP", pyibp, 100)
    measure("sta-663-ibp", sta_663_ibp, 100)
    time_once("many images", draw_images(10_000, random_state=0)[0])
    time_once("digits", load_digits().data[:500])


if __name__ == "__main__":
    main()
