"""Checks for chapter 12: phrase alignment."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from autograder.checks.common import not_logged
from autograder.checks.phrase_alignment.expected import (
    blocks,
    em_step,
    hmm,
    independent,
    mistakes,
    model1,
    stays,
    swapped,
    tight_blocks,
    together,
    toggled,
    unshared,
)
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler, UsesRng

SPANISH, ENGLISH = ["la", "casa", "azul"], ["the", "house", "blue"]
LA_CASA, THE_HOUSE, LA_THE = SPANISH[:2], ENGLISH[:2], ("la", "the")
TABLE = {
    None: {"the": 0.5, "house": 0.5},
    "la": {"the": 0.8, "house": 0.2},
    "casa": {"the": 0.2, "house": 0.8},
}
JUMPS = {-1: 0.1, 0: 0.1, 1: 0.6, 2: 0.2}


def some_words(rng: np.random.Generator, words: list[str], low: int, high: int) -> list[str]:
    return rng.choice(words, rng.integers(low, high + 1)).tolist()


def some_table(rng: np.random.Generator) -> dict:
    rows = (rng.multinomial(17, [1 / 3] * 3, size=4) + 1) / 20
    return {
        f: dict(zip(ENGLISH, row, strict=True))
        for f, row in zip([None, *SPANISH], rows.tolist(), strict=True)
    }


def some_pair(rng: np.random.Generator, low: int = 1, high: int = 4) -> tuple:
    return some_words(rng, SPANISH, low, high), some_words(rng, ENGLISH, low, high)


def some_hmm(rng: np.random.Generator, n_target: int = 0) -> tuple:
    source, target = some_pair(rng)
    if n_target:
        source, target = [*source, "la"], some_words(rng, ENGLISH, n_target, n_target)
    jumps = {k: round(rng.uniform(0.02, 0.2), 2) for k in range(1 - len(source), len(source) + 1)}
    return source, target, some_table(rng), jumps


def some_links(rng: np.random.Generator, gaps: bool) -> tuple:
    n_source, n_target = rng.integers(2, 7, size=2).tolist()
    near = np.arange(n_source) * n_target // n_source + rng.integers(-1, 2, n_source)
    links = set(enumerate(near.clip(0, n_target - 1).tolist()))
    if gaps:
        links = {link for link in sorted(links) if rng.random() < 0.7}
    else:
        links |= {(j * n_source // n_target, j) for j in {*range(n_target)} - {*near.tolist()}}
    return n_source, n_target, links, int(rng.integers(2, 6))


def some_draws(rng: np.random.Generator, repeats: bool) -> tuple:
    menu = list(zip(SPANISH, ENGLISH, strict=True))
    base = rng.uniform(0.01, 0.3, 3).round(2).tolist()
    chosen = rng.choice(3, rng.integers(2, 4) + repeats, replace=repeats)
    counts = {pair: int(rng.integers(1, 5)) for pair in menu if rng.random() < 0.6}
    return [menu[k] for k in chosen], [base[k] for k in chosen], counts, int(rng.integers(1, 9)) / 2


def make_model(source: str, target: str, counts: dict, alpha: float = 1, **given: Any) -> dict:
    fs, es = source.split(), target.split()
    return {
        "source": fs,
        "target": es,
        "counts": counts,
        "alpha": alpha,
        "base": [[0.1] * len(es) for _ in fs],
        "link": [[1] * len(es) for _ in fs],
        "null_source": [0.2] * len(fs),
        "null_target": [0.2] * len(es),
    } | given


def some_step(rng: np.random.Generator, exact: Callable[..., dict]) -> tuple:
    """Draw a longer sentence and a step at which both outcomes are likely."""
    while True:
        source, target = some_words(rng, SPANISH, 5, 5), some_words(rng, ENGLISH, 5, 5)
        base = {pair: round(rng.uniform(0.02, 0.1), 2) for pair in product(SPANISH, ENGLISH)}
        model = make_model(
            " ".join(source),
            " ".join(target),
            {pair: int(rng.integers(1, 4)) for pair in base if rng.random() < 0.3},
            int(rng.integers(2, 12)),
            base=[[base[f, e] for e in target] for f in source],
            link=rng.uniform(0.1, 1, (5, 5)).round(1).tolist(),
            null_source=rng.uniform(0.1, 0.5, 5).round(1).tolist(),
            null_target=rng.uniform(0.1, 0.5, 5).round(1).tolist(),
        )
        partners = [j if j < 4 else None for j in rng.permutation(6)[:5].tolist()]
        case = (partners, *rng.permutation(5)[:2].tolist(), model, RNG)
        if max(exact(*case).values()) < 0.85:
            return case


def fair(state: list, *step: int) -> tuple:
    """A case whose two states are equally likely."""
    return state, *step, make_model("la casa", "the house", {}, base=[[0.08] * 2] * 2), RNG


UNEVEN = {"link": [[1, 0.5], [0.5, 1]], "null_source": [0.2, 0.1], "null_target": [0.2, 0.4]}
EXAMPLE = make_model("la casa", "the house", {LA_THE: 2}, 2, **UNEVEN)
SKEWED = make_model("la casa", "the house", {}, link=[[0.2, 1], [0.9, 0.3]], null_source=[0.1, 0.9])
ECHO = make_model("la la casa", "the the house", {}, link=[[1, 0.1, 1]] * 3)
#: Nothing here survives a transposition, or a shift by one place.
TANGLED = make_model(
    "la casa azul",
    "the house blue",
    {("la", "house"): 4, ("casa", "house"): 1},
    10,
    base=[[0.02, 0.2, 0.05], [0.01, 0.03, 0.1], [0.15, 0.02, 0.1]],
    link=[[1, 0.1, 1], [1, 1, 1], [1, 1, 1]],
)
SPLIT_ECHO = make_model("la la", "the house the", {}, link=[[1, 1, 0.1]] * 2)

EXERCISES = [
    Exercise(
        "model1_probability",
        Formula(
            "Sums over the origin of each word",
            2,
            model1,
            cases=[
                (["la"], THE_HOUSE, TABLE),
                ([], ["the"], TABLE),
                (["la"], [], TABLE),
                (LA_CASA * 12, THE_HOUSE * 8, TABLE),
            ],
            draw=lambda rng: (*some_pair(rng), some_table(rng)),
            mistakes={
                "The null word is left out.": partial(model1, null=()),
                "Each origin has probability 1 / (len(source) + 1), which is missing.": (
                    lambda f, e, table: model1(f, e, table) * (len(f) + 1) ** len(e)
                ),
                "With the null word, there are len(source) + 1 origins to divide by.": (
                    lambda f, e, table: (
                        model1(f, e, table) * ((len(f) + 1) / max(1, len(f))) ** len(e)
                    )
                ),
            },
        ),
    ),
    Exercise(
        "model1_step",
        Formula(
            "Sentences with no repeated word",
            3,
            em_step,
            cases=[([(["la"], THE_HOUSE)], TABLE)],
            draw=lambda rng: (
                [tuple([*dict.fromkeys(side)] for side in some_pair(rng)) for _ in range(3)],
                some_table(rng),
            ),
            n_drawn=16,
            mistakes={
                "The null word has no row.": lambda *case: {
                    f: row for f, row in em_step(*case).items() if f
                },
            },
        ),
        Formula(
            "Repeated words",
            1,
            em_step,
            cases=[([(["la", "la", "casa"], THE_HOUSE * 8), (["la"], ["the"])], TABLE)],
            draw=lambda rng: ([some_pair(rng, 2) for _ in range(2)], some_table(rng)),
            n_drawn=8,
            mistakes={
                "A source word that occurs twice counts twice.": partial(em_step, distinct=True),
                "A target word that occurs twice counts twice.": lambda pairs, table: em_step(
                    [(f, [*dict.fromkeys(e)]) for f, e in pairs], table
                ),
            },
        ),
    ),
    Exercise(
        "hmm_log_likelihood",
        Formula(
            "Short sentences",
            3,
            hmm,
            cases=[(LA_CASA, THE_HOUSE, TABLE, JUMPS), (LA_CASA, [], TABLE, JUMPS)],
            draw=some_hmm,
            mistakes={
                **not_logged(hmm, "weight"),
            },
        ),
        Formula("A thousand words", 1, hmm, draw=partial(some_hmm, n_target=1000), n_drawn=2),
    ),
    Exercise(
        "extract_blocks",
        Formula(
            "Every word has a link",
            2,
            blocks,
            cases=[(2, 2, {(0, 0), (1, 0), (1, 1)}, 2), (2, 2, {(0, 1), (1, 0)}, 1)],
            draw=partial(some_links, gaps=False),
            view=lambda found, *_: set(found),
            mistakes={"max_length is not used.": lambda n, m, links, _: blocks(n, m, links, 8)},
        ),
        Formula(
            "Some words have none",
            2,
            blocks,
            cases=[(2, 3, {(0, 1), (1, 0)}, 2), (2, 2, set(), 2), (3, 3, {(1, 1)}, 3)],
            draw=partial(some_links, gaps=True),
            view=lambda found, *_: set(found),
            mistakes={"A block may begin or end with words that have no link.": tight_blocks},
        ),
    ),
    Exercise(
        "draws_probability",
        Formula(
            "Different pairs",
            2,
            together,
            cases=[([], [], {LA_THE: 1}, 2), ([LA_THE], [0.1], {}, 2)],
            draw=partial(some_draws, repeats=False),
            mistakes={"Each draw must count the draws before it in the total.": independent},
        ),
        Formula(
            "Repeated pairs",
            1,
            together,
            cases=[([LA_THE] * 2, [0.1] * 2, {LA_THE: 1, ("y", "and"): 2}, 2)],
            draw=partial(some_draws, repeats=True),
            mistakes={"A pair that is drawn twice sees its first draw in its count.": unshared},
        ),
    ),
    Exercise(
        "swap",
        UsesRng("Draws from rng", 1, cases=[fair([0, 1], 0, 1)]),
        Sampler(
            "Two linked phrases",
            2,
            swapped,
            cases=[([1, 0], 0, 1, EXAMPLE, RNG), ([0, 1], 1, 0, SKEWED, RNG), fair([0, 1], 0, 1)],
            draws=1200,
            mistakes=mistakes(swapped),
        ),
        Sampler(
            "Null phrases, repeated phrases and longer sentences",
            2,
            swapped,
            cases=[
                ([0, None], 0, 1, SKEWED, RNG),
                ([0, 1, 2], 1, 2, ECHO, RNG),
                ([1, 2, 0], 0, 1, TANGLED, RNG),
            ],
            draw=partial(some_step, exact=swapped),
            draws=1600,
            mistakes=mistakes(swapped),
        ),
    ),
    Exercise(
        "toggle",
        UsesRng("Draws from rng", 1, cases=[fair([0, None], 1, 1)]),
        Property(
            "Leaves other links alone",
            1,
            stays,
            cases=[
                ([0, None], 1, 0, EXAMPLE, RNG),
                ([0, None], 0, 1, EXAMPLE, RNG),
                ([1, 0], 0, 0, EXAMPLE, RNG),
                ([None, 0], 1, 1, SKEWED, RNG),
            ],
            repeats=100,
        ),
        Sampler(
            "Links and unlinks with the exact probability",
            3,
            toggled,
            cases=[
                ([0, None], 1, 1, EXAMPLE, RNG),
                ([0, None], 0, 0, SKEWED, RNG),
                ([0, None, 2], 1, 1, ECHO, RNG),
                ([0, None], 1, 2, SPLIT_ECHO, RNG),
                ([None, None, 0], 0, 1, TANGLED, RNG),
                ([None, None], 1, 0, SKEWED, RNG),
            ],
            draw=partial(some_step, exact=toggled),
            draws=2000,
            mistakes=mistakes(toggled),
        ),
    ),
]
