"""Goldwater, Griffiths and Johnson's two models on the Brent corpus, with the paper's settings."""

import time
from itertools import chain
from typing import Any

from book.experiments.harness import run
from npb_lib.datasets import corpus_credit, load_brent
from npb_lib.segmentation import (
    BigramSegmenter,
    Scores,
    UnigramSegmenter,
    glued_words,
    score_segmentation,
)

SEEDS = [0, 1, 2]
#: The length of the longest utterance. The paper puts no limit on the length of a word.
NO_LIMIT = 53


def as_json(scores: Scores) -> dict[str, dict[str, float]]:
    """Return the nine scores by name, rounded."""
    return {
        kind: {name: round(value, 2) for name, value in score._asdict().items()}
        for kind, score in scores._asdict().items()
    }


def describe(gold: list[list[str]], model: Any) -> dict[str, Any]:
    """Fit a model, and return its scores and its commonest mistakes."""
    started = time.process_time()
    found = model.fit(["".join(words) for words in gold]).segmentation_
    seconds, mistakes = time.process_time() - started, glued_words(gold, found)
    return {
        **as_json(score_segmentation(gold, found)),
        "log_joint": round(model.log_joint_[-1]),
        "tokens": model.lexicon_.total(),
        "types": len(model.lexicon_),
        "glued_tokens": mistakes.total(),
        "most_glued": {" ".join(words): count for words, count in mistakes.most_common(8)},
        "first_utterances": [" ".join(words) for words in found[:8]],
        "cpu_seconds": round(seconds, 1),
    }


def experiment(quick: bool) -> dict[str, Any]:
    """Run each model from three seeds, and score the last sample."""
    gold = load_brent()[: 300 if quick else None]
    settings = {"n_sweeps": 20 if quick else 20_000, "first_power": 0.1, "n_chains": 1}
    results: dict[str, Any] = {"corpus": corpus_credit("brent"), "seeds": SEEDS}
    for name, model in {"unigram": UnigramSegmenter(), "bigram": BigramSegmenter()}.items():
        model.set_params(max_word_length=NO_LIMIT, **settings)
        results[name] = {"settings": model.get_params()}
        results[name]["runs"] = [describe(gold, model.set_params(random_state=s)) for s in SEEDS]
    unigram, text = UnigramSegmenter(max_word_length=NO_LIMIT), ["".join(words) for words in gold]
    results["gold"] = {
        "utterances": len(gold),
        "symbols": sum(map(len, text)),
        "tokens": sum(map(len, gold)),
        "types": len(set(chain.from_iterable(gold))),
        "first_utterances": [" ".join(words) for words in gold[:8]],
        "unigram_log_joint": round(unigram.start(text, gold).log_joint),
    }
    results["unsegmented_unigram_log_joint"] = round(
        unigram.start(text, [[utterance] for utterance in text]).log_joint
    )
    return results


if __name__ == "__main__":
    run(experiment)
