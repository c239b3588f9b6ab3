"""Small noisy images that are sums of known parts, after Griffiths and Ghahramani."""

import numpy as np

from npb_lib._core.validation import Seed, as_rng, check_count, check_number

_DRAWING = """
.1. 222
111 2.2
.1. 222
3.. 444
33. .4.
333 .4.
"""
_PIXELS = np.array(list("".join(_DRAWING.split())))

#: Four images of 6 by 6 pixels, one a row: a cross, a ring, stairs and a T.
IMAGE_PARTS = np.array([part == _PIXELS for part in "1234"], dtype=float)
IMAGE_PARTS.flags.writeable = False


def draw_images(
    n_images: int = 100, sigma_x: float = 0.5, random_state: Seed = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return images X, one a row, and the matrix Z of their parts. Each has probability 1/2.

    >>> X, Z = draw_images(10)
    >>> X.shape, Z.shape
    ((10, 36), (10, 4))
    """
    rng = as_rng(random_state)
    Z = rng.integers(2, size=(check_count("n_images", n_images), len(IMAGE_PARTS)))
    return rng.normal(Z @ IMAGE_PARTS, check_number("sigma_x", sigma_x, low=0)), Z
