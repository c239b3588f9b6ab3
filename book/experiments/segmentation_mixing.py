"""The boundary and blocked samplers, second for second, on the Brent corpus."""

import time
from typing import Any

import numpy as np

from book.experiments.harness import run
from npb_lib.datasets import corpus_credit, load_brent
from npb_lib.fitting import annealing_power
from npb_lib.segmentation import BigramSegmenter, Chain, UnigramSegmenter, score_segmentation

SEED = 0
#: Numbers of sweeps that take the two samplers of a model about the same time.
N_SWEEPS = {
    "unigram": {"boundary": 2000, "blocked": 700},
    "bigram": {"boundary": 1500, "blocked": 450},
}
MODELS = {"unigram": UnigramSegmenter, "bigram": BigramSegmenter}


def climb(chain: Chain, sampler: str, powers: list[float]) -> dict[str, Any]:
    """Run a chain, and return 50 points of its trace against CPU time."""
    started = time.process_time()
    trace = [(chain.sweep(power, sampler), time.process_time() - started) for power in powers]
    log_joints, seconds = np.array(trace)[np.linspace(0, len(trace) - 1, 50).astype(int)].T
    return {"seconds": seconds.round(3).tolist(), "log_joint": log_joints.round().tolist()}


def wander(chain: Chain, sampler: str, n_sweeps: int) -> dict[str, float]:
    """Measure how fast a settled chain moves: the boundaries that change, and the time taken."""
    changes, seconds, accepted = 0, 0.0, 0.0
    for _ in range(n_sweeps):
        before, started = chain.lengths > 0, time.process_time()
        chain.sweep(1.0, sampler)
        seconds += time.process_time() - started
        changes += int(np.count_nonzero(before != (chain.lengths > 0)))
        accepted += chain.acceptance_rate
    return {
        "ms_per_sweep": round(1000 * seconds / n_sweeps, 2),
        "changes_per_sweep": round(changes / n_sweeps, 1),
        "acceptance_rate": round(accepted / n_sweeps, 5),
    }


def experiment(quick: bool) -> dict[str, Any]:
    """Run each sampler from the same random start, with annealing and without."""
    gold = load_brent()[: 300 if quick else None]
    text = ["".join(words) for words in gold]
    results: dict[str, Any] = {"corpus": corpus_credit("brent"), "seed": SEED, "sweeps": N_SWEEPS}
    for name, model in MODELS.items():
        results[name] = {}
        for sampler, n_sweeps in N_SWEEPS[name].items():
            n_sweeps = 10 if quick else n_sweeps
            model().start(["ab"]).sweep(1.0, sampler)  # compile before timing
            schedules = {
                "plain": [1.0] * n_sweeps,
                "annealed": [annealing_power(number, n_sweeps) for number in range(n_sweeps)],
            }
            runs = results[name][sampler] = {}
            for schedule, powers in schedules.items():
                chain = model(random_state=SEED).start(text)
                runs[schedule] = climb(chain, sampler, powers)
                scores = score_segmentation(gold, chain.segmentation())
                runs[schedule]["token_f"] = round(scores.token.f, 2)
            runs["settled"] = wander(chain, sampler, n_sweeps // 10)
    return results


if __name__ == "__main__":
    run(experiment)
