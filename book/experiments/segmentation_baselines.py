"""Segmenters that take no samples, on the Brent corpus: three from the paper, and penalised EM."""

import time
from typing import Any

from book.experiments.harness import run
from book.experiments.segmentation_table import NO_LIMIT, as_json
from npb_lib.datasets import corpus_credit, load_brent
from npb_lib.segmentation import (
    MBDPSegmenter,
    NGSSegmenter,
    PenalisedEMSegmenter,
    score_segmentation,
)

EXPONENTS = [1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 1.9, 2.0, 2.2]
#: The true words of this many utterances choose the exponent.
N_VALIDATION = 200


def describe(gold: list[list[str]], model: Any) -> dict[str, Any]:
    """Fit a model, and score it on the whole corpus, the validation part and the rest."""
    started = time.process_time()
    found = model.fit(["".join(words) for words in gold]).segmentation_
    seconds = time.process_time() - started
    parts = {"validation": slice(N_VALIDATION), "rest": slice(N_VALIDATION, None)}
    return {
        "settings": model.get_params(),
        **as_json(score_segmentation(gold, found)),
        **{
            f"{name}_token_f": round(score_segmentation(gold[part], found[part]).token.f, 2)
            for name, part in parts.items()
        },
        "tokens": model.lexicon_.total(),
        "cpu_seconds": round(seconds, 1),
    }


def experiment(quick: bool) -> dict[str, Any]:
    """Run each method once. None of them is random."""
    gold = load_brent()[: 400 if quick else None]
    incremental = {
        "NGS-u": NGSSegmenter(1, max_word_length=NO_LIMIT),
        "NGS-b": NGSSegmenter(2, max_word_length=NO_LIMIT),
        "MBDP-1": MBDPSegmenter(max_word_length=NO_LIMIT),
    }
    em = [describe(gold, PenalisedEMSegmenter(e, max_word_length=NO_LIMIT)) for e in EXPONENTS]
    default = PenalisedEMSegmenter(max_word_length=NO_LIMIT)
    return {
        "corpus": corpus_credit("brent"),
        **{name: describe(gold, model) for name, model in incremental.items()},
        "validation_utterances": N_VALIDATION,
        "em": em,
        "default_em": {**describe(gold, default), "exponent": default.exponent_},
        "chosen_em": max(em, key=lambda fit: fit["validation_token_f"]),
    }


if __name__ == "__main__":
    run(experiment)
