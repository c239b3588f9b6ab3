"""Chapter 7: how many clusters of news there are when eta is fitted, and when it is sampled."""

from typing import Any

from book.experiments.harness import run
from npb_lib.datasets import corpus_credit, load_ap
from npb_lib.mixtures import DPMultinomialMixture

SEEDS = [0, 1, 2]


def experiment(quick: bool) -> dict[str, Any]:
    articles = load_ap()[: 30 if quick else 1000]
    results = {"corpus": corpus_credit("ap"), "n_articles": len(articles), "seeds": SEEDS}
    for name, learn_eta in {"fitted": False, "sampled": True}.items():
        models = [DPMultinomialMixture(learn_eta=learn_eta, random_state=seed) for seed in SEEDS]
        results[name] = [model.fit(articles).n_clusters_ for model in models]
    return results


if __name__ == "__main__":
    run(experiment)
