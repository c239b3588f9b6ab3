"""HDP topics of Associated Press articles, from other starts and under other priors (chapter 8)."""

from typing import Any

import numpy as np

from book.experiments.harness import run
from book.experiments.lda_perplexity import N_TRAIN, SEED
from npb_lib.datasets import load_ap
from npb_lib.topics import HDP

#: The pseudocount that chapter 4 gave to LDA, and a start that suits so fine a grain.
FINE = {"eta": 0.01, "n_initial_topics": 200}
LONGER = FINE | {"n_sweeps": 1000}
RUNS: dict[str, dict[str, Any]] = {
    "defaults": {},
    "fine": FINE,
    "longer": LONGER,
    "one initial topic": LONGER | {"n_initial_topics": 1},
    "eta 0.05": LONGER | {"eta": 0.05},
    "eta 0.25": LONGER | {"eta": 0.25},
}
THINNING = 10


def experiment(quick: bool) -> dict[str, Any]:
    """Fit the first 2,000 articles, and complete the other 246."""
    articles = load_ap()
    train, test = articles[:N_TRAIN], articles[N_TRAIN:]
    results = {}
    for name, settings in ({"trial": {"n_sweeps": 10}} if quick else RUNS).items():
        model = HDP(random_state=SEED).set_params(**settings).fit(train)
        covered = np.cumsum(model.topic_sizes_) / model.topic_sizes_.sum()
        results[name] = {
            "settings": model.get_params(),
            "perplexity": round(model.perplexity(test), 1),
            "n_topics": model.n_topics_,
            "n_topics_for_90_percent": int(np.searchsorted(covered, 0.9)) + 1,
            "alpha": round(model.alpha_, 2),
            "gamma": round(model.gamma_, 2),
            "n_topics_trace": model.traces_["n_topics"][THINNING - 1 :: THINNING].tolist(),
        }
    return {"seed": SEED, "thinning": THINNING, "runs": results}


if __name__ == "__main__":
    run(experiment)
