"""Time the language models on the Penn Treebank, beside KenLM and cpyp. Needs a Unix system.

KenLM's ``lmplz`` and cpyp's ``hpyplm`` are measured if they are on the PATH, and the ``kenlm``
package if it is installed. ``--large`` instead reports time and memory on seven million words.
"""

import argparse
import importlib.util
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from npb_lib.datasets import Splits, corpus_files, load_lm1b_heldout, load_ptb_lm
from npb_lib.language_models import KneserNeyLM, PitmanYorLM, seating
from npb_lib.language_models._ngrams import index_ngrams
from npb_lib.language_models.sentences import END_ID, encode_training
from npb_lib.restaurant import resample_hyperparameters


def seconds(task: Callable[[], object]) -> float:
    """Return the CPU time of a task, with that of any program that it runs."""

    def clock() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    started = clock()
    task()
    return clock() - started


def race(
    title: str, tasks: dict[str, Callable[[], object]], rounds: int, in_a_row: int = 1
) -> dict[str, float]:
    """Print each task's median time. They take turns, so that all meet the same conditions."""
    times: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(rounds):
        for name, task in tasks.items():
            times[name] += [seconds(task) for _ in range(in_a_row)]
    medians = {name: statistics.median(times[name]) for name in tasks}
    for name, median in medians.items():
        print(f"{title:24}{name:32}{median * 1000:10.1f} ms")
    return medians


def compare(medians: dict[str, float], *ours: str) -> None:
    """Print how many times as long as our tasks together each other task took."""
    for name in [name for name in medians if name not in ours]:
        print(f"{'':24}{name:32}{medians[name] / sum(map(medians.__getitem__, ours)):10.2f} x")


def run(*command: object) -> None:
    """Run a peer, quietly."""
    subprocess.run([*map(str, command)], check=True, capture_output=True)


def kneser_ney(text: Splits, order: int, folder: Path) -> None:
    """Train from token lists, export, and score the test split."""
    model, ours, theirs = KneserNeyLM(order), folder / "ours.arpa", folder / "theirs.arpa"
    tasks: dict[str, Callable[[], object]] = {
        "KneserNeyLM.fit": lambda: model.fit(text.train),
        "to_arpa": lambda: model.to_arpa(ours),
    }
    if shutil.which("lmplz"):  # it refuses a literal <unk>
        plain = folder / "train.txt"
        plain.write_text("".join(" ".join(s) + "\n" for s in text.train).replace("<unk>", "UNK"))
        options = ["-o", order, "-S", "200M", "-T", folder, "--text", plain, "--arpa", theirs]
        tasks["lmplz"] = lambda: run("lmplz", *options)
    compare(race(f"train, order {order}", tasks, rounds=3), "KneserNeyLM.fit", "to_arpa")
    tasks = {"perplexity": lambda: model.perplexity(text.test)}
    if importlib.util.find_spec("kenlm"):
        kenlm = importlib.import_module("kenlm")
        config = kenlm.Config()
        config.show_progress = False
        peer, lines = kenlm.Model(str(ours), config), [*map(" ".join, text.test)]
        tasks["kenlm, from token lists"] = lambda: sum(map(peer.score, map(" ".join, text.test)))
        tasks["kenlm, from joined lines"] = lambda: sum(map(peer.score, lines))
    # Long turns, or kenlm's two tasks would warm the processor's cache for each other.
    compare(race(f"score, order {order}", tasks, rounds=10, in_a_row=15), "perplexity")
    print(f"perplexity {model.perplexity(text.test):.2f}")


def pitman_yor(text: Splits) -> None:
    """Time one sweep of a trigram model, and one update of its hyperparameters."""
    symbols, stream = encode_training(text.train, None)
    index, rng = (
        index_ngrams(stream, stream == END_ID, len(symbols) - 1, 3),
        np.random.default_rng(0),
    )
    restaurants = seating.open_restaurants(index, np.ones(3), np.full(3, 0.8))
    tasks: dict[str, Callable[[], object]] = {
        "sweep": lambda: seating.sweep(index, restaurants, rng),
        "resample": lambda: resample_hyperparameters(restaurants, rng, discount_prior=(1, 1)),
    }
    ours = race("Pitman-Yor", tasks, rounds=41)["sweep"]
    if shutil.which("hpyplm"):  # the difference leaves out reading and the first seating
        train = corpus_files("ptb-lm")["ptb.train.txt"]
        first = seconds(lambda: run("hpyplm", train, os.devnull, 1))
        theirs = (seconds(lambda: run("hpyplm", train, os.devnull, 9)) - first) / 8
        print(f"{'Pitman-Yor':24}{'cpyp sweep':32}{theirs * 1000:10.1f} ms, {theirs / ours:.0f}x")


def large() -> None:
    """Fit both trigram models at their defaults. The peak includes the lists of tokens."""
    text = load_lm1b_heldout()
    print(f"{sum(map(len, text.train)):,} words")
    for kind in (KneserNeyLM, PitmanYorLM):
        race("train, order 3", {kind.__name__: lambda: kind().fit(text.train)}, rounds=1)  # noqa: B023
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(f"peak memory {peak / (1e9 if sys.platform == 'darwin' else 1e9 / 1024):.2f} GB")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    tiny = [["a", "b"]]
    first_calls: dict[str, Callable[[], object]] = {
        "KneserNeyLM": lambda: KneserNeyLM().fit(tiny).perplexity(tiny),
        "to_arpa": lambda: KneserNeyLM().fit(tiny).to_arpa(os.devnull),
        "PitmanYorLM": lambda: PitmanYorLM().fit(tiny),
    }
    race("first call", first_calls, rounds=1)
    if arguments.large:
        large()
        return
    text = load_ptb_lm()
    with tempfile.TemporaryDirectory() as folder:
        for order in (3, 5):
            kneser_ney(text, order, Path(folder))
    pitman_yor(text)


if __name__ == "__main__":
    main()
