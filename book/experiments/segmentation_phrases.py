"""The unigram and bigram segmenters, at their defaults, on the State of the Union phrases."""

from typing import Any

from book.experiments.harness import run
from book.experiments.segmentation_table import SEEDS, describe
from npb_lib.datasets import load_phrases
from npb_lib.segmentation import BigramSegmenter, UnigramSegmenter


def experiment(quick: bool) -> dict[str, Any]:
    """Run each model from three seeds, and score its words."""
    gold = load_phrases()[: 300 if quick else None]
    results: dict[str, Any] = {"seeds": SEEDS}
    for name, model in {"unigram": UnigramSegmenter(), "bigram": BigramSegmenter()}.items():
        if quick:
            model.set_params(n_sweeps=20)
        results[name] = {"settings": model.get_params()}
        results[name]["runs"] = [describe(gold, model.set_params(random_state=s)) for s in SEEDS]
    return results


if __name__ == "__main__":
    run(experiment)
