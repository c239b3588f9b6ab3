"""Checks for chapter 12: phrase alignment."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from autograder.checks import inputs
from autograder.checks.common import LOG_SLACK, altered, not_logged
from autograder.checks.criteria import Product, UsesOnlyRng
from autograder.checks.phrase_alignment import expected
from autograder.checks.phrase_alignment.expected import blocks, em_step, hmm, model1, swapped
from autograder.toolkit import RNG, Exercise, Formula, Property, Sampler
from autograder.toolkit.wording import changes

#: The two languages share a word, and "None" is not the null word.
SPANISH, ENGLISH = ["la", "casa", "no", "None"], ["the", "house", "no", "The"]
LA_CASA, THE_HOUSE, LA_THE = SPANISH[:2], ENGLISH[:2], ("la", "the")
TABLE = {
    None: {"the": 0.5, "house": 0.5},
    "la": {"the": 0.8, "house": 0.2},
    "casa": {"the": 0.2, "house": 0.8},
}
JUMPS = {-1: 0.1, 0: 0.1, 1: 0.6, 2: 0.2}


def some_pair(rng: np.random.Generator, longest: int = 4, repeats: bool = True) -> tuple:
    sides = (
        inputs.some_tokens(rng, w, inputs.some_size(rng, 1, longest)) for w in (SPANISH, ENGLISH)
    )
    return tuple(side if repeats else [*dict.fromkeys(side)] for side in sides)


def some_table(rng: np.random.Generator, pairs: list[tuple], rare: float = 1e-15) -> dict:
    """Draw a table with few entries that ``pairs`` do not need. One word may be very rare."""
    scales, table = {inputs.one_of(rng, *ENGLISH): inputs.one_of(rng, 1, rare)}, dict[Any, dict]()
    for f, e in (link for source, target in pairs for link in product([*source, None], target)):
        table.setdefault(f, {})[e] = float(f"{rng.uniform(0.01, 0.24) * scales.get(e, 1):.2g}")
    rows = {f: {**row, "dog": round(1 - sum(row.values()), 15)} for f, row in table.items()}
    return {**rows, "perro": {"dog": 1.0}}


def some_model1(rng: np.random.Generator) -> tuple:
    pair = some_pair(rng, inputs.one_of(rng, 4, 4, 25))
    return *pair, some_table(rng, [pair], rare=1e-8)


def some_corpus(rng: np.random.Generator, repeats: bool) -> tuple:
    pairs = [some_pair(rng, 6, repeats) for _ in range(inputs.some_size(rng, 1, 4))]
    return pairs + pairs[:repeats], some_table(rng, pairs)


def some_hmm(rng: np.random.Generator, n_target: int = 0) -> tuple:
    source, target = some_pair(rng, inputs.one_of(rng, 4, 4, 12))
    if n_target:
        source, target = [*source[:2], "la"], inputs.some_tokens(rng, ENGLISH, n_target)
    spare = inputs.one_of(rng, 0, 2)
    steps = inputs.shuffled(rng, range(1 - len(source) - spare, len(source) + 1))
    jumps = {step: inputs.some_positive(rng, 1e-6, 1 if n_target else 9) for step in steps}
    return source, target, some_table(rng, [(source, target)]), jumps


def some_links(rng: np.random.Generator, gaps: bool) -> tuple:
    n_source, n_target = inputs.some_size(rng, 1, 8), int(rng.integers(1, 9))
    spread = inputs.one_of(rng, 1, 1, 4)
    near = np.arange(n_source) * n_target // n_source + rng.integers(-spread, spread + 1, n_source)
    links = set(enumerate(near.clip(0, n_target - 1).tolist()))
    links |= {(j * n_source // n_target, j) for j in {*range(n_target)} - {j for _, j in links}}
    kept = {link for link in sorted(links) if not gaps or rng.random() < 0.6}
    return n_source, n_target, kept, int(rng.integers(1, 10))


def some_draws(rng: np.random.Generator, repeats: bool) -> tuple:
    menu = inputs.shuffled(rng, [LA_THE, ("the", "la"), ("la", "the house"), ("la the", "house")])
    base = {pair: inputs.some_positive(rng, 1e-9, 0.2) for pair in menu}
    draws = (
        inputs.some_tokens(rng, menu, int(rng.integers(5, 13)))
        if repeats
        else menu[: rng.integers(5)]
    )
    counts = {pair: inputs.some_size(rng, 1, 300) for pair in menu if rng.random() < 0.5}
    return draws, [base[pair] for pair in draws], counts, inputs.some_positive(rng, 1e-3)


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
    """Draw factors of all sizes, then set one so that the two states are about equally likely."""

    def factors(size: int) -> list[float]:
        return [float(f"{factor:.1g}") for factor in 10 ** rng.uniform(-3, 0, size)]

    n, m = (inputs.one_of(rng, 2, 3, 4, 5, 6, 12) for _ in range(2))
    source = inputs.some_tokens(rng, SPANISH[:3], n)
    target = inputs.some_tokens(rng, ENGLISH[:3], m)
    scale, pairs = inputs.one_of(rng, 0.1, 1e-6), list(product(SPANISH[:3], ENGLISH[:3]))
    base = {pair: float(f"{h * scale:.1g}") for pair, h in zip(pairs, factors(9), strict=True)}
    model = make_model(
        " ".join(source),
        " ".join(target),
        {pair: inputs.some_size(rng, 1, 50) for pair in pairs if rng.random() < 0.15},
        inputs.some_positive(rng, 0.1, 100),
        base=[[base[f, e] for e in target] for f in source],
        link=[factors(m) for _ in source],
        null_source=factors(n),
        null_target=factors(m),
    )
    partners, (i, j) = inputs.shuffled(rng, [*range(m), *[None] * max(1, n - m)])[:n], (0, 0)
    while len(chances := exact(partners, i, j, model, RNG)) == 1:
        i, j = int(rng.integers(n)), int(rng.integers(n if exact is swapped else m))
    (one, p), (_, q) = sorted(chances.items(), key=lambda item: item[0][i] is None)
    model["link"][i][one[i]] = float(f"{model['link'][i][one[i]] * q / p:.2g}")
    return partners, i, j, model, RNG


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

#: Pairs that are linked many times in one sentence.
CHORUS = make_model("a a a a b", "x x x x y", {}, link=[[1] * 5] * 4 + [[1, 1, 1, 9, 0.3]])
REFRAIN = make_model("a " * 5, "x " * 5, {("b", "y"): 40})
LONE_REFRAIN = make_model("a " * 11, "x " * 11, {}, link=[[0.01] * 11] * 11)
#: All factors are as small as those of real phrases.
RARE = make_model(" ".join("abcdefghijkl"), " ".join("mnopqrstuvwx"), {}, base=[[1e-15] * 12] * 12)
RARE |= {"link": np.where(np.eye(12), 0.001, 1).tolist(), "null_source": [1e-22] * 12}
STINGY = make_model("la casa", "the house", {LA_THE: 1}, 0.001, link=[[1, 100], [100, 1]])

EXERCISES = [
    Exercise(
        "model1_probability",
        Product("Sums over the origin of each word", 2, model1).on(
            cases=[
                (["la"], THE_HOUSE, TABLE),
                ([], ["the"], TABLE),
                (["la"], [], TABLE),
                (["la"] * 25, ["house"] * 25, TABLE),
            ],
            draw=some_model1,
            n_drawn=16,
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
        Product("Sentences with no repeated word", 3, em_step).on(
            cases=[([(["la"], THE_HOUSE)], TABLE)],
            draw=partial(some_corpus, repeats=False),
            n_drawn=12,
            mistakes={
                "The null word has no row.": (
                    lambda *case: {f: row for f, row in em_step(*case).items() if f}
                )
            },
        ),
        Formula("Repeated words", 1, em_step).on(
            cases=[([(["la", "la", "casa"], THE_HOUSE * 8), (["la"], ["the"])], TABLE)],
            draw=partial(some_corpus, repeats=True),
            n_drawn=8,
            mistakes={
                "A source word that occurs twice counts twice.": altered(
                    em_step, 0, lambda pairs: [([*dict.fromkeys(f)], e) for f, e in pairs]
                ),
                "A target word that occurs twice counts twice.": altered(
                    em_step, 0, lambda pairs: [(f, [*dict.fromkeys(e)]) for f, e in pairs]
                ),
            },
        ),
    ),
    Exercise(
        "hmm_log_likelihood",
        Formula("Short sentences", 3, hmm).on(
            cases=[(LA_CASA, THE_HOUSE, TABLE, JUMPS), (LA_CASA, [], TABLE, JUMPS)],
            draw=some_hmm,
            n_drawn=20,
            slack=LOG_SLACK,
            mistakes=not_logged(hmm, "weight"),
        ),
        Formula("A thousand words", 1, hmm).on(draw=partial(some_hmm, n_target=1000), n_drawn=1),
    ),
    Exercise(
        "extract_blocks",
        Formula("Every word has a link", 2, blocks).on(
            cases=[(2, 2, {(0, 0), (1, 0), (1, 1)}, 2), (2, 2, {(0, 1), (1, 0)}, 1)],
            draw=partial(some_links, gaps=False),
            view=lambda found, *_: set(found),
            mistakes={"max_length is not used.": lambda n, m, links, _: blocks(n, m, links, 8)},
        ),
        Formula("Some words have none", 2, blocks).on(
            cases=[(2, 3, {(0, 1), (1, 0)}, 2), (2, 2, set(), 2), (3, 3, {(1, 1)}, 3)],
            draw=partial(some_links, gaps=True),
            view=lambda found, *_: set(found),
            mistakes={
                "A block may begin or end with words that have no link.": expected.tight_blocks
            },
        ),
    ),
    Exercise(
        "draws_probability",
        Product("Different pairs", 2, expected.together).on(
            cases=[([], [], {LA_THE: 1}, 2), ([LA_THE], [0.1], {}, 2)],
            draw=partial(some_draws, repeats=False),
            n_drawn=16,
            mistakes={
                "Each draw must count the draws before it in the total.": expected.independent
            },
        ),
        Product("Repeated pairs", 1, expected.together).on(
            cases=[
                ([LA_THE] * 2, [0.1] * 2, counts, 2)
                for counts in ({LA_THE: 1, ("y", "and"): 2}, {})
            ],
            draw=partial(some_draws, repeats=True),
            keeps={"counts": 2},
            n_drawn=12,
            mistakes={
                "A pair that is drawn twice sees its first draw in its count.": expected.unshared
            },
        ),
    ),
    Exercise(
        "swap",
        UsesOnlyRng("Draws from rng", 1, cases=[fair([0, 1], 0, 1)]),
        Sampler("Two linked phrases", 2, swapped).on(
            cases=[([1, 0], 0, 1, EXAMPLE, RNG), ([0, 1], 1, 0, SKEWED, RNG), fair([0, 1], 0, 1)],
            draws=800,
            mistakes=expected.mistakes(swapped),
        ),
        Sampler("Null phrases, repeated phrases and longer sentences", 2, swapped).on(
            cases=[
                ([0, None], 0, 1, SKEWED, RNG),
                ([0, 1, 2], 1, 2, ECHO, RNG),
                ([1, 2, 0], 0, 1, TANGLED, RNG),
            ],
            draws=1200,
            glances=[
                ([None, 0, None], 2, 0, TANGLED, RNG),
                ([0, 1, 2, 3, 4], 3, 4, CHORUS, RNG),
                ([*range(12)], 11, 0, RARE, RNG),
                ([1, 0], 0, 1, STINGY, RNG),
            ],
            glance=partial(some_step, exact=swapped),
            n_glanced=8,
            mistakes=expected.mistakes(swapped),
            signs=expected.TINY,
        ),
        words=changes("source phrase {}'s partner becomes {}", 0),
    ),
    Exercise(
        "toggle",
        UsesOnlyRng("Draws from rng", 1, cases=[fair([0, None], 1, 1)]),
        Property("Leaves other links alone", 1, expected.stays).on(
            cases=[
                ([0, None], 1, 0, EXAMPLE, RNG),
                ([0, None], 0, 1, EXAMPLE, RNG),
                ([1, 0], 0, 0, EXAMPLE, RNG),
                ([None, 0], 1, 1, SKEWED, RNG),
            ],
            repeats=60,
        ),
        Sampler("Links and unlinks with the exact probability", 3, expected.toggled).on(
            cases=[
                ([0, 1, 2, 3, None], 4, 4, REFRAIN, RNG),
                ([0, None], 0, 0, SKEWED, RNG),
                ([0, None, 2], 1, 1, ECHO, RNG),
                ([0, None], 1, 2, SPLIT_ECHO, RNG),
                ([None, None, 0], 0, 1, TANGLED, RNG),
                ([None, None], 1, 0, SKEWED, RNG),
            ],
            draws=1400,
            glances=[
                ([0, None], 1, 1, EXAMPLE, RNG),
                ([*range(10), None], 10, 10, LONE_REFRAIN, RNG),
                ([*range(12)], 11, 11, RARE, RNG),
            ],
            n_glanced=10,
            glance=partial(some_step, exact=expected.toggled),
            mistakes=expected.TOGGLE_MISTAKES,
            signs=expected.TINY,
        ),
        words=changes("source phrase {}'s partner becomes {}", 0),
    ),
]
