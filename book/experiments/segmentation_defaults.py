"""Every segmenter at its defaults, on phonemes, Chinese and English letters.

The defaults were chosen with other seeds, by the scores on the first 3,000 utterances of the Brent
corpus or fewer, the Chinese development set, and speeches of the 1950s.
"""

import time
from typing import Any

from book.experiments.harness import run
from npb_lib.datasets import corpus_credit, load_brent, load_chinese, load_sotu
from npb_lib.segmentation import (
    BigramSegmenter,
    MBDPSegmenter,
    NGSSegmenter,
    PenalisedEMSegmenter,
    UnigramSegmenter,
    score_segmentation,
)

SEEDS = [1, 2, 3, 4, 5]
N_TUNING = 3000
MODELS = [UnigramSegmenter, BigramSegmenter, PenalisedEMSegmenter, NGSSegmenter, MBDPSegmenter]


def token_f(gold: list[list[str]], found: list[Any]) -> float:
    return round(score_segmentation(gold, found).token.f, 2)


def describe(gold: list[list[str]], make: Any, seed: int, quick: bool) -> dict[str, float]:
    """Fit a model, and score it on all the text, and on any that the defaults' tuning left out."""
    model = make()
    settings = {"random_state": seed, "n_sweeps": 2} if quick else {"random_state": seed}
    model.set_params(**{name: settings[name] for name in settings.keys() & model.get_params()})
    started = time.process_time()
    found = model.fit(["".join(words) for words in gold]).segmentation_
    figures = {"cpu_seconds": round(time.process_time() - started, 1)}
    if len(gold) > N_TUNING:
        figures["rest_token_f"] = token_f(gold[N_TUNING:], found[N_TUNING:])
    return {"token_f": token_f(gold, found), **figures}


def experiment(quick: bool) -> dict[str, Any]:
    """The bigram model has five seeds on the Brent corpus, and every other run the first alone."""
    sentences = [words for speech in load_sotu(1990, 1995) for words in speech.sentences() if words]
    corpora = {"brent": load_brent(), "chinese": load_chinese("test"), "letters": sentences[:400]}
    credits = [corpus_credit(name) for name in ("brent", "ud-chinese-gsdsimp")]
    results: dict[str, Any] = {"corpora": credits, "seeds": SEEDS}
    for name, corpus in corpora.items():
        gold = corpus[: 50 if quick else None]
        text = ["".join(words) for words in gold]
        results[name] = {
            "single symbols": token_f(gold, list(map(list, text))),
            "whole utterances": token_f(gold, [[utterance] for utterance in text]),
        }
        for make in MODELS:
            seeds = SEEDS if (name, make) == ("brent", BigramSegmenter) else SEEDS[:1]
            results[name][make.__name__] = [describe(gold, make, seed, quick) for seed in seeds]
    return results


if __name__ == "__main__":
    run(experiment)
