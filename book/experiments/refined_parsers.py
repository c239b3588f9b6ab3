"""The parsers at their defaults, the subsymbols that they learn, and the synthetic test."""

import time
from typing import Any

import numpy as np
from nltk import Tree

from book.experiments.harness import run
from npb_lib.datasets import load_craft, load_ptb_sample
from npb_lib.grammars import HDPPCFG, LatentPCFG, TreebankPCFG, bracket_scores
from npb_lib.grammars.refinement.training import batches, expected_counts
from npb_lib.grammars.synthetic import draw_trees, synthetic_grammar

SEED = 0


def evaluate(model: Any, train: list[Tree], test: list[Tree]) -> dict[str, Any]:
    """Fit, and parse the test sentences of up to 40 words."""
    test = [tree for tree in test if len(tree.leaves()) <= 40]
    started = time.process_time()
    model.fit(train)
    fitted = time.process_time()
    predicted = model.predict(tree.leaves() for tree in test)
    scores = bracket_scores(test, predicted)._asdict()
    return {
        **{name: round(value, 2) for name, value in scores.items()},
        "sentences_per_second": round(len(test) / (time.process_time() - fitted), 1),
        "train_seconds": round(fitted - started, 1),
        "n_train": len(train),
        "n_train_words": sum(len(tree.leaves()) for tree in train),
        "n_test": len(test),
        "settings": model.get_params(),
    }


def subsymbols(model: HDPPCFG, tags: list[str]) -> dict[str, Any]:
    """Return how much each label uses its subsymbols, and the commonest words of some tags'."""
    bank, grammar = model.treebank_, model.grammars_[0]
    counts, _ = expected_counts(batches(bank), grammar)
    words = {}
    for tag in tags:
        own = np.flatnonzero(bank.rules.parent == bank.labels.index(tag))
        table = np.array([counts[grammar.first[rule] : grammar.first[rule + 1]] for rule in own])
        words[tag] = [
            [bank.terminals[own[n]] for n in np.argsort(-column)[:4] if column[n] >= 2]
            for column in table.T
        ]
    usage = {label: n.round().astype(int).tolist() for label, n in model.subsymbol_counts_.items()}
    return {"usage": usage, "words": words}


def recovery(seed: int, n_sweeps: int) -> dict[str, int]:
    """Run the synthetic test with the settings of Liang et al."""
    model = HDPPCFG(20, alpha=1, eta=1, gradual=False, n_grammars=1, n_sweeps=n_sweeps)
    model.set_params(random_state=seed).fit(draw_trees(synthetic_grammar(), 2000, seed))
    used = int((model.subsymbol_counts_["X"] >= 1).sum())
    return {"seed": seed, "subsymbols": used, "rules": model.n_rules(1e-3)}


def experiment(quick: bool) -> dict[str, Any]:
    """Train on files 1 to 179 of the Penn Treebank sample, and on parts of CRAFT."""
    train, validation, test = load_ptb_sample()
    train, test = (train[:100], test[:10]) if quick else (train + validation, test)
    shared: dict[str, Any] = {"random_state": SEED, **({"n_sweeps": 1} if quick else {})}
    HDPPCFG(2, n_sweeps=1).fit(train[:5]).parse(train[0].leaves())  # compile before timing
    models: dict[str, Any] = {
        "treebank labels": TreebankPCFG(horizontal=0, vertical=1),
        "TreebankPCFG": TreebankPCFG(),
        "LatentPCFG, one grammar": LatentPCFG(n_grammars=1, **shared),
        "HDPPCFG, one grammar": HDPPCFG(n_grammars=1, **shared),
        "LatentPCFG": LatentPCFG(**shared),
        "HDPPCFG": HDPPCFG(**shared),
    }
    results: dict[str, Any] = {"ptb": {n: evaluate(m, train, test) for n, m in models.items()}}
    results["subsymbols"] = subsymbols(models["HDPPCFG"], ["DT", "IN", "PRP", "NNP", "CC", "CD"])
    seeds, lengths = ([100], [5]) if quick else (range(100, 110), [100, 300])
    results["synthetic"] = {n: [recovery(seed, n) for seed in seeds] for n in lengths}
    if not quick:
        train, validation, test = load_craft()
        results["craft"] = [
            evaluate(HDPPCFG(n_grammars=1, **shared), (train + validation)[::step], test[::3])
            for step in (8, 1)
        ]
    return results


if __name__ == "__main__":
    run(experiment)
