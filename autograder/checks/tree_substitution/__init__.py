"""Checks for chapter 14: tree substitution grammars."""

import math

import numpy as np

from autograder.checks.inputs import some_tree
from autograder.checks.tree_substitution.expected import (
    after_sweep,
    as_cuts,
    ends_of_sweep,
    parses,
    sites,
    split_chance,
    votes_by_span,
)
from autograder.toolkit import RNG, Exercise, Formula, Sampler, UsesRng
from npb_lib.grammars.substitution.fragments import (
    Address,
    Fragment,
    elementary_trees,
    log_base,
    rule_at,
    rule_probabilities,
    tree_probability,
)
from npb_lib.grammars.substitution.voting import expected_rules

DOGS = ("S", ("N", "dogs"), ("V", "bark"))
BARK = ("S", ("N",), ("V", "bark"))
OTHER = ("S", ("V", "dogs"), ("N", "bark"))
WIDE = ("VP", "give", ("NP", "it"), ("PP", "to", ("NP", "her")), ("ADV", "now"))
GIVE = ("VP", "give", ("NP",), ("PP", "to", ("NP",)), ("ADV", "now"))
LINK = ("A", ("A",))


def some_cuts(rng: np.random.Generator, tree: Fragment, chance: float = 0.5) -> set[Address]:
    return {address for address in sites(tree) if rng.random() < chance}


def some_derivation(rng: np.random.Generator) -> tuple[Fragment, set[Address]]:
    tree = some_tree(rng, int(rng.integers(2, 6)))
    return tree, some_cuts(rng, tree)


def some_probability(rng: np.random.Generator) -> float:
    return round(rng.uniform(0.1, 0.9), 2)


def some_base(rng: np.random.Generator) -> tuple:
    tree, cuts = some_derivation(rng)
    rules = {rule: some_probability(rng) for rule in rule_probabilities([tree])}
    return elementary_trees(tree, cuts)[0], rules, {c: some_probability(rng) for c in "AB"}


def some_grammar(rng: np.random.Generator) -> tuple:
    tree, distractor = some_tree(rng, int(rng.integers(2, 5))), some_tree(rng, 3)
    cut = [elementary_trees(t, some_cuts(rng, t, 0.6)) for t in (tree, tree, tree, distractor)]
    return tree, {fragment: some_probability(rng) for own in cut for fragment in own}


def comb(n_words: int) -> Fragment:
    return ("A", "x") if n_words == 1 else ("A", ("B", "y"), comb(n_words - 1))


def some_large_grammar(rng: np.random.Generator) -> tuple:
    fragments = [
        ("A", "x"),
        ("B", "y"),
        ("A", ("B",), ("A",)),
        ("A", ("B", "y"), ("A",)),
        ("A", ("B",), ("A", ("B", "y"), ("A",))),
    ]
    return comb(50), {fragment: round(rng.uniform(0.45, 0.6), 2) for fragment in fragments}


def some_samples(rng: np.random.Generator) -> tuple:
    def parse(words: str) -> Fragment:
        if len(words) == 1:
            return "AAB"[rng.integers(3)], words
        middle = rng.integers(1, len(words))
        return "A", parse(words[:middle]), parse(words[middle:])

    trees = [parse("xxyx") for _ in range(5)]
    options = [set(), {(0,)}, {(0,), (1,)}]
    return ([(trees[rng.integers(5)], set(options[rng.integers(3)])) for _ in range(8)],)


def some_choice(rng: np.random.Generator, repeat: bool = False) -> tuple:
    joined = some_tree(rng, 3)
    upper, lower = elementary_trees(joined, {sites(joined)[rng.integers(4)]})
    if repeat:
        joined, upper, lower = ("A", LINK), LINK, LINK
    counts = {f: int(rng.integers(4)) for f in (joined, upper, lower, ("A", "z"), ("B", "z"))}
    counts = {f: n for f, n in counts.items() if rng.random() < 0.8}
    base = {f: round(some_probability(rng) / 3, 2) for f in (joined, upper, lower)}
    return joined, upper, lower, counts, base, round(rng.uniform(0.3, 4), 1)


def sweep_case(trees: list, cuts: list, order: list, stop: float, alpha: float) -> tuple:
    rules = rule_probabilities(trees)
    return trees, cuts, order, rules, {rule[0]: stop for rule in rules}, alpha, RNG


def some_sweep(rng: np.random.Generator) -> tuple:
    tree = some_tree(rng, 3, "A")
    order = [(int(rng.integers(2)), sites(tree)[rng.integers(4)]) for _ in range(3)]
    cuts = [some_cuts(rng, tree), some_cuts(rng, tree)]
    return sweep_case([tree, tree], cuts, order, some_probability(rng), 2.0)


def some_long_sweep(rng: np.random.Generator) -> tuple:
    trees = [some_tree(rng, 3) for _ in range(6)] + [DOGS]
    order = [(j, address) for j, tree in enumerate(trees) for address in sites(tree)]
    return sweep_case(trees, [some_cuts(rng, tree) for tree in trees], order, 0.6, 3.0)


CHAIN = ("A", ("A", ("A", "x")))
DEEP = ("S", ("NP", ("D", "the"), ("N", "dog")), ("V", "ran"))
DEEPER = ("TOP", DEEP)
WORDS_SIDE_BY_SIDE = [
    ("S", ("D", "a"), ("E", ("F", "b"), ("G", "c"))),
    ("S", ("A", "a", "b"), ("C", "c")),
    ("S", ("A", ("X", "a"), ("Y", "b")), ("C", "c")),
]
TINY = dict.fromkeys(rule_probabilities([comb(3)]), 1e-9)

EXERCISES = [
    Exercise(
        "cut_tree",
        Formula(
            "Cuts binary trees",
            3,
            elementary_trees,
            cases=[(DOGS, {(0,)}), (DOGS, set()), (("N", "dogs"), set())],
            draw=some_derivation,
        ),
        Formula(
            "Cuts chains, wide nodes, and words beside subtrees",
            1,
            elementary_trees,
            cases=[(CHAIN, {(0,), (0, 0)}), (WIDE, {(1,), (2, 1), (3,)}), (WIDE, {(2,)})],
        ),
        brackets="[(",
    ),
    Exercise(
        "log_base",
        Formula(
            "Matches the formula",
            2,
            log_base,
            cases=[
                (BARK, {rule_at(DOGS): 1.0, ("V", "bark"): 0.5}, {"S": 0.5, "N": 0.8, "V": 0.6}),
                (GIVE, rule_probabilities([WIDE]), {"VP": 0.5, "NP": 0.8, "PP": 0.3, "ADV": 0.6}),
            ],
            draw=some_base,
            mistakes={
                "The root is always expanded, so it has no factor for growing.": (
                    lambda f, rules, stop: log_base(f, rules, stop) + math.log(1 - stop[f[0]])
                ),
                "Stopping and growing are swapped.": (
                    lambda f, rules, stop: log_base(f, rules, {c: 1 - s for c, s in stop.items()})
                ),
                "The rules' probabilities are left out.": (
                    lambda f, rules, stop: log_base(f, dict.fromkeys(rules, 1.0), stop)
                ),
            },
        ),
        Formula("Does not underflow", 1, log_base, cases=[(comb(25), TINY, {"A": 0.3, "B": 0.6})]),
    ),
    Exercise(
        "tree_probability",
        Formula(
            "Sums over the derivations",
            3,
            tree_probability,
            cases=[
                (DOGS, {DOGS: 0.2, BARK: 0.8, ("N", "dogs"): 0.5}),
                (DOGS, {BARK: 1.0, ("N", "cats"): 1.0}),
                (DOGS, {("S", ("V",), ("N",)): 0.5, DOGS: 0.5, DOGS[1]: 1.0, DOGS[2]: 1.0}),
                (DOGS, {("S", ("N",)): 0.7, DOGS: 0.3, DOGS[1]: 1.0}),
                (WIDE, {GIVE: 0.9, WIDE: 0.1, ("NP", "it"): 0.6, ("NP", "her"): 0.4}),
            ],
            draw=some_grammar,
        ),
        Formula("Copes with 99 nodes", 2, tree_probability, draw=some_large_grammar, n_drawn=4),
    ),
    Exercise(
        "choose_parses",
        *(
            Formula(
                f"Chooses the {name} parse",
                points,
                lambda samples, k=k: parses(samples)[k],
                view=lambda result, _, k=k: result[k],
                cases=[
                    ([(DOGS, set()), *[(OTHER, set())] * 2, (DOGS, {(0,)}), (DOGS, {(1,)})],),
                    ([(OTHER, set()), (DOGS, set())],),
                    ([(tree, set()) for tree in WORDS_SIDE_BY_SIDE],),
                ],
                draw=some_samples,
                n_drawn=80,
                mistakes=mistakes,
            )
            for k, (name, points, mistakes) in enumerate(
                [
                    ("MPD", 1, {"The cuts are ignored.": lambda samples: parses(samples)[1]}),
                    ("MPT", 1, {"That is the MPD parse.": lambda samples: parses(samples)[0]}),
                    (
                        "MER",
                        2,
                        {
                            "A tree votes once for each time that it was sampled.": (
                                lambda samples: parses(
                                    samples, lambda trees: expected_rules([*dict.fromkeys(trees)])
                                )[2]
                            ),
                            "An anchored rule also records where its children meet.": (
                                lambda samples: parses(samples, votes_by_span)[2]
                            ),
                        },
                    ),
                ]
            )
        ),
        brackets="(",
    ),
    Exercise(
        "split_probability",
        Formula(
            "Matches the Gibbs conditional",
            3,
            split_chance(),
            cases=[
                (
                    *(DOGS, BARK, DOGS[1]),
                    {BARK: 1, ("N", "cats"): 1},
                    {DOGS: 0.1, BARK: 0.2, DOGS[1]: 0.5},
                    1,
                )
            ],
            draw=some_choice,
            mistakes={
                "When the root labels agree, the upper fragment is one more customer in the "
                "lower one's restaurant.": split_chance(seated=False),
                "Each root label has its own restaurant.": split_chance(pooled=True),
                "That is the probability of joining.": lambda *case: 1 - split_chance()(*case),
            },
        ),
        Formula(
            "Is right when the two halves are equal",
            1,
            split_chance(),
            draw=lambda rng: some_choice(rng, repeat=True),
            n_drawn=8,
            mistakes={
                "When the two are equal, the upper fragment adds 1 to the lower one's count.": (
                    split_chance(same=False)
                )
            },
        ),
    ),
    Exercise(
        "sweep",
        UsesRng(
            "Draws from rng",
            1,
            cases=[sweep_case([DOGS], [set()], [(0, (0,)), (0, (1,))], 0.5, 1)],
        ),
        Sampler(
            "Has the exact transition probabilities",
            5,
            after_sweep,
            view=as_cuts,
            draws=1600,
            cases=[
                sweep_case([DOGS], [set()], [(0, (0,))], 0.8, 1),
                sweep_case([DOGS] * 2, [{(0,)}, set()], [(0, (0,)), (1, (0,))], 0.5, 0.5),
                sweep_case(
                    [DEEP] * 2, [{(0,), (0, 1)}, {(0, 1)}], [(1, (0,)), (0, (0, 1))], 0.5, 1
                ),
                sweep_case([CHAIN], [{(0, 0)}], [(0, (0,))], 0.3, 0.3),
                sweep_case([DEEPER], [{(0,)}], [(0, (0, 0, 1))], 0.8, 1),
            ],
            draw=some_sweep,
            mistakes={
                "The nodes are visited in reverse.": (
                    lambda trees, cuts, order, *model: after_sweep(trees, cuts, order[::-1], *model)
                ),
            },
        ),
        Sampler(
            "Works on 26 nodes", 2, ends_of_sweep, view=as_cuts, draws=200, draw=some_long_sweep
        ),
    ),
]
