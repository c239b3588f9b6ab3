"""Time the word segmenters on the Brent corpus, beside the two C++ programs called dpseg.

Both peers are published only as source, and each is measured if it is on the PATH: Goldwater's
dpseg 1.2.1 as ``segment``, and the version in the wordseg project as ``dpseg``. Every program
anneals over the same number of sweeps. The time of a run with few sweeps is subtracted, so that
reading the corpus and compiling do not count.
"""

import os
import re
import shutil
import subprocess
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from npb_lib.datasets import corpus_files, load_brent
from npb_lib.segmentation import BigramSegmenter, UnigramSegmenter, score_segmentation

FEW, MANY = 10, 110
MODELS = {1: UnigramSegmenter, 2: BigramSegmenter}


def cpu_seconds() -> float:
    """Return the CPU time of this process and of its finished children."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def ours(order: int, gold: list[list[str]], n_sweeps: int) -> float:
    """Fit with the paper's annealing, and return the token F."""
    model = MODELS[order](n_sweeps=n_sweeps, first_power=0.1, n_chains=1, random_state=0)
    return score_segmentation(gold, model.fit(map("".join, gold)).segmentation_).token.f


def peer(program: str, order: int, n_sweeps: int) -> float:
    """Run a peer with the paper's settings, and return the token F that it prints last."""
    path = corpus_files("brent")["br-phono.txt"]
    if program == "segment":
        arguments = f"-i {n_sweeps} -r 1 {'-ut' * (order == 2)}"
    else:
        prior = "--b1 20 --Pstop 0.5" if order == 1 else "--b1 3000 --b2 100 --Pstop 0.2"
        arguments = (
            f"--ngram {order} {prior} -i {n_sweeps} --anneal-iterations {n_sweeps} "
            "--anneal-start-temperature 10 --init-pboundary 0.5 --hypersamp-ratio 0 "
            f"--trace-every 0 --randseed 1 -o {os.devnull} --data-file"
        )
    run = subprocess.run([program, *arguments.split(), path], capture_output=True, check=True)
    return float(re.findall(rb" F ([\d.]+) BP", run.stdout + run.stderr)[-1])


def timed(job: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Return the CPU time of a call, and its result."""
    started = cpu_seconds()
    result = job(*arguments)
    return cpu_seconds() - started, result


def sweep_times(gold: list[list[str]]) -> None:
    """Print each program's time for a sweep."""
    for order in MODELS:
        print(f"order {order}, first call: {timed(ours, order, gold[:10], 1)[0]:.1f} s")
        programs = {name: partial(peer, name, order) for name in ("segment", "dpseg")}
        programs = {name: job for name, job in programs.items() if shutil.which(name)}
        for name, job in {**programs, "npb_lib": partial(ours, order, gold)}.items():
            # Ours is too quick to time once.
            repeats = range(5 if name == "npb_lib" else 1)
            few = np.mean([timed(job, FEW)[0] for _ in repeats])
            many, token_f = np.mean([timed(job, MANY) for _ in repeats], axis=0)
            milliseconds = 1000 * (many - few) / (MANY - FEW)
            print(f"order {order} {name:8}{milliseconds:8.2f} ms a sweep, token F {token_f:.1f}")


def scaling(gold: list[list[str]]) -> None:
    """Print the time and memory of ten sweeps, on larger and on longer input."""
    rng, words = np.random.default_rng(0), [word for words in gold for word in words]
    lengths = 10 * list(map(len, gold))
    shuffled = ["".join(words[i] for i in rng.integers(len(words), size=(n,))) for n in lengths]
    texts = {
        "shuffled words": shuffled[: len(gold)],
        "ten times as many": shuffled,
        "one utterance of 10,000": ["".join(shuffled)[:10_000]],
        "one utterance of 100,000": ["".join(shuffled)[:100_000]],
    }
    for order, model in MODELS.items():
        for name, text in texts.items():
            seconds, _ = timed(model(n_sweeps=10, first_power=0.1, n_chains=1).fit, text)
            tracemalloc.start()
            model().start(text)
            megabytes = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"order {order} {name:25}{seconds:6.2f} s{megabytes:6.0f} MB")


def new_text(gold: list[list[str]]) -> None:
    """Print how long each model takes to segment the corpus afresh."""
    text = ["".join(words) for words in gold]
    for order, model in MODELS.items():
        fitted = model(n_sweeps=20, n_chains=1, random_state=0).fit(text)
        seconds = min(timed(fitted.segment, text)[0] for _ in range(5))
        print(f"order {order} segments the corpus afresh in {seconds:.3f} s")


if __name__ == "__main__":
    for measure in sweep_times, scaling, new_text:
        measure(load_brent())
