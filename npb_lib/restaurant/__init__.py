"""The Chinese restaurant, written once for every model in the book (chapters 6 and 9).

With a discount of 0 it is the restaurant of a Dirichlet process. The argument ``strength`` sets
the concentration. For a first look, use :class:`Restaurant`. Models use the compiled functions
underneath it, which keep any number of restaurants in the flat arrays of :class:`Restaurants`.

**You number things.** A *restaurant* is an integer. A *slot* is an integer that stands for one dish
in one restaurant, and the mapping is yours: ``document * n_topics + topic``, say, or an index of
n-grams. A slot with no customers is blank, and may be reused for any dish in any restaurant. Each
restaurant belongs to a *level*, whose restaurants share a concentration and a discount.

**You pass the base probability** of the dish, and **you get back the size of the table**, counting
the customer who came or went. A size of 1 means that a table opened or closed, which is when the
parent restaurant, if there is one, gains or loses a customer. So a hierarchy is a short loop:

>>> import numpy as np
>>> rng = np.random.default_rng(0)
>>> chain = make_restaurants([0, 1], n_slots=2, max_customers=100, strength=1, discount=[0, 0.5])
>>> parent, child = 0, 1  # the same dish has slot 0 in the parent and slot 1 in the child
>>> from_parent = predictive(chain, parent, 0, 0.1)
>>> if seat(chain, child, 1, from_parent, rng) == 1:
...     _ = seat(chain, parent, 0, 0.1, rng)
>>> float(predictive(chain, parent, 0, 0.1))
0.55
>>> if unseat(chain, child, 1, rng) == 1:
...     _ = unseat(chain, parent, 0, rng)

**To undo a move**, as a rejected Metropolis-Hastings proposal must, hand the size back:
:func:`seat_at` undoes :func:`unseat`, and :func:`unseat_from` undoes :func:`seat`. Undo several
moves in reverse order.

**Read, but never write, the counts**: ``chain.slots[slot].customers`` and ``.tables``, and
``chain.totals[restaurant].customers`` and ``.tables``. In Python, ``chain.slots["tables"]`` is a
whole column. ``chain.levels[level].concentration`` and ``.discount`` may be read and set.

**Between sweeps**, from Python, call :func:`resample_hyperparameters` and
:func:`log_seating_probability`. A model that keeps its own counts, and needs only to learn a
concentration, calls :func:`resample_concentration`.

The compiled functions trust their indices, as all compiled code does. They are inlined into their
callers and count no references. A caller that allocates no arrays can have the same saving from the
same decorator, :func:`~npb_lib.compiled.inlined`.
"""

from npb_lib.restaurant._layout import Restaurants, enlarged, make_restaurants
from npb_lib.restaurant._tables import seat_at, table_sizes, unseat_from
from npb_lib.restaurant.hyperparameters import resample_concentration, resample_hyperparameters
from npb_lib.restaurant.likelihood import log_seating_probability
from npb_lib.restaurant.seating import predictive, seat, unseat
from npb_lib.restaurant.single import Restaurant

__all__ = [
    "Restaurant",
    "Restaurants",
    "enlarged",
    "log_seating_probability",
    "make_restaurants",
    "predictive",
    "resample_concentration",
    "resample_hyperparameters",
    "seat",
    "seat_at",
    "table_sizes",
    "unseat",
    "unseat_from",
]
