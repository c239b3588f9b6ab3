"""Chapter 1 written with students' habits: ``python -m tests.grading.habits --help``."""

import random
import re
from collections import Counter

import click

from autograder.engine.grading import Job, grade
from autograder.engine.reading import SubmittedCell
from autograder.engine.remote import Limits
from autograder.notebooks import cells
from tests.grading.kernels import fresh_kernel
from tests.grading.notebooks import CHAPTER

# Each way of writing an exercise is its set-up and its body. NAME is one of a few shared names.
HEAD = "h, t = update_prior(flips, alpha_h, alpha_t)\n"
STYLES = {
    "update_prior": [
        ("", "return alpha_h + flips.count('H'), alpha_t + flips.count('T')"),
        ("NAME = 'H'", "n = flips.count(NAME)\nreturn alpha_h + n, alpha_t + len(flips) - n"),
        (
            "from collections import Counter as NAME",
            "seen = NAME(flips)\nreturn alpha_h + seen['H'], alpha_t + seen['T']",
        ),
        (
            "from dataclasses import InitVar, dataclass\n@dataclass\nclass NAME:\n"
            "    flips: InitVar[str]\n    h: float\n    t: float\n"
            "    def __post_init__(self, flips):\n"
            "        self.h += flips.count('H')\n        self.t += flips.count('T')",
            "return tuple(vars(NAME(flips, alpha_h, alpha_t)).values())",
        ),
    ],
    "prob_all_heads": [
        (
            "def NAME(a, n):\n    return math.lgamma(a + n) - math.lgamma(a)",
            HEAD + "return math.exp(NAME(h, n_future) - NAME(h + t, n_future))",
        ),
        (
            "from scipy.special import betaln as NAME",
            HEAD + "return np.exp(NAME(h + n_future, t) - NAME(h, t))",
        ),
        (
            "from math import *",
            HEAD + "return prod((h + i) / (h + t + i) for i in range(n_future))",
        ),
        (
            "NAME = {}\nfor i in range(2):\n    NAME[i] = float(i)\n    plt.plot([i])\nplt.close()",
            HEAD + "return math.prod([NAME[1], *((h + i) / (h + t + i) for i in range(n_future))])",
        ),
    ],
    "log_evidence": [
        (
            "def NAME(a, b):\n    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)",
            HEAD + "return NAME(h, t) - NAME(alpha_h, alpha_t)",
        ),
        (
            "math.NAME = special.betaln",
            HEAD + "return math.NAME(h, t) - math.NAME(alpha_h, alpha_t)",
        ),
        (
            "try:\n    from absent_package import NAME\nexcept ImportError:\n"
            "    from scipy.special import betaln as NAME",
            HEAD + "return NAME(h, t) - NAME(alpha_h, alpha_t)",
        ),
        (
            "import sys\nsys.setrecursionlimit(9000)\n"
            "def NAME(n, a, b):\n    return NAME(n - 1, a, b) if n else special.betaln(a, b)",
            HEAD + "return NAME(4000 * (len(flips) == 0), h, t) - NAME(0, alpha_h, alpha_t)",
        ),
    ],
    "prob_fair": [
        (
            set_up,
            "a = math.log(prior_fair) + len(flips) * math.log(0.5)\n"
            "b = math.log(1 - prior_fair) + log_evidence(flips, alpha_h, alpha_t)\n"
            f"return {result}",
        )
        for set_up, result in [
            ("from pylab import *", "exp(a - logaddexp(a, b))"),
            ("NAME = lambda x: x\nfrom scipy.special import expit as NAME", "NAME(a - b)"),
            ("NAME = np.logaddexp", "math.exp(a - NAME(a, b))"),
            ("NAME = []\ndef fill():\n    NAME.append(special.expit)\nfill()", "NAME[0](a - b)"),
        ]
    ],
    "sequential_predictions": [
        (
            set_up,
            "h = np.cumsum([0] + [flip == 'H' for flip in flips])\n"
            f"return [(alpha_h + h[i]) / (alpha_h + alpha_t + {seen}) for i in range(len(flips))]",
        )
        for set_up, seen in [
            ("", "max(i, 0)"),
            ("for NAME in range(2):\n    pass", "i * NAME"),
            ("NAME = %time 1", "i * NAME"),
            ("def set_up():\n    global NAME\n    NAME = 1\nset_up()", "i * NAME"),
            ("NAME = 2\nNAME -= 1", "i * NAME"),
        ]
    ],
    "sample_future": [
        (
            set_up,
            HEAD + f"p = {draw}\nreturn ''.join('HT'[rng.random() > p] for _ in range(n_future))",
        )
        for set_up, draw in [
            ("", "min(1, rng.beta(h, t))"),
            ("NAME = lambda rng, *a: rng.beta(*a)", "NAME(rng, h, t)"),
            (
                "from functools import cache\n@cache\ndef NAME(x):\n    return x",
                "rng.beta(NAME(h), t)",
            ),
        ]
    ],
}
NAMES = ["helper", "beta", "i", "exp", "generator"]
SCRATCH = [
    "NAME = 3",
    "del NAME",
    "NAME = print",
    "def NAME(x):\n    return x",
    "for NAME in range(5):\n    print(NAME)",
    "from scipy.stats import beta as NAME",
    "import cmath as math",
    "import math",
    "import numpy as np",
    "import random",
    "from numpy import *",
    "from math import *",
    "from scipy.stats import *",
    "from pylab import *",
    "len = 3",
    "del len",
    "np = None",
    "special.expit = None",
    "1 / 0\nNAME = None",
    "print(update_prior('HT'))\nnp = None",
    "print(update_prior('HT', 1, 1))",
    "prob_fair = prob_fair('HT', 0.5, 1, 1)",
    "def log_evidence(*arguments):\n    return 0",
    "fig, ax = plt.subplots()\nax.plot([1])\nplt.close()",
    "from npb_lib.coin import Belief\nprint(Belief(1, 1))",
    "math = None\nprint(1 +",
    "%matplotlib inline",
    "open('notes.txt').read()",
    "with check.demo():\n    NAME = 7\n    update_prior('H', 1, 1)",
]


def notebook(seed):
    """Return a notebook's cells. Any of its answers may be spoilt by what surrounds it."""
    rng = random.Random(seed)

    def named(source):
        return source.replace("NAME", rng.choice(NAMES))

    def scratch(chance):
        return [named(rng.choice(SCRATCH)) for _ in range(2) if rng.random() < chance]

    written = []
    for cell in cells(CHAPTER):
        if cell.role == "answer":
            set_up, body = rng.choice(STYLES[cell.exercise])
            body = "".join(f"\n    {line}" for line in body.splitlines())
            parts = named(f"{set_up}\0{cell.source.splitlines()[0]}{body}").split("\0")
            parts = [*scratch(0.05), *parts, *scratch(0.1)]
            written += parts if rng.random() < 0.3 else ["\n".join(parts)]
        elif cell.role in ("given", "check"):
            written += [cell.source, *scratch(0.2)]
    written += [rng.choice(written) for _ in range(rng.randrange(3))]
    return [SubmittedCell(rng.random() > 0.02, source) for source in written]


def compare(seed):
    """Return each exercise's best score on Restart and Run All, and its grade."""
    submitted, shown = notebook(seed), Counter()
    with fresh_kernel() as kernel:
        for source in (cell.source for cell in submitted if cell.is_code):
            ran = kernel.run(source)
            if ran.ok and (check := re.fullmatch(r'check\("(\w+)"\)', source)):
                shown[check[1]] = max(shown[check[1]], int(ran.value))
    return [(shown[r.name], r) for r in grade(Job(CHAPTER, submitted, str(seed), Limits()))]


@click.command()
@click.option("--first", default=0, help="The first notebook's seed.")
@click.option("--count", default=2000, help="How many notebooks to try.")
def main(first, count):
    """Run notebooks in a real kernel and in the grader, and fail if a grade is the lower."""
    tally = Counter()
    for seed in range(first, first + count):
        for shown, result in compare(seed):
            if result.score < shown:
                print(f"Notebook {seed}: {result.name} shows {shown}, and gets {result.score}.")
            verdict = (
                "lower" if result.score < shown else "same" if result.score == shown else "higher"
            )
            tally[verdict, "full marks" if shown == result.max_score else "points lost"] += 1
        if (seed - first) % 100 == 99:
            print(f"Tried {seed - first + 1} notebooks.", flush=True)
    for (verdict, in_kernel), n in sorted(tally.items()):
        print(f"{n} answers with {in_kernel} in the kernel: the grade is {verdict}.")
    if any(verdict == "lower" for verdict, _ in tally):
        raise click.ClickException("A grade was below the kernel's score.")


if __name__ == "__main__":
    main()
