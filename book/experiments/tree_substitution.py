"""Tree substitution grammars on the Penn Treebank sample: decoders, samplers and fragments."""

import time
from collections import Counter
from typing import Any

from nltk import Tree

from book.experiments.harness import run
from npb_lib.datasets.treebanks import load_craft, load_ptb_sample
from npb_lib.grammars import TreebankPCFG, TreeSubstitutionGrammar, bracket_scores
from npb_lib.grammars.pcfg import Parser
from npb_lib.grammars.substitution.chain import Chain
from npb_lib.grammars.substitution.decoders import DECODERS
from npb_lib.grammars.substitution.fragments import bracketed, nodes
from npb_lib.grammars.treebank import Treebank

SEED = 0
#: Closer to Cohn, Blunsom and Goldwater: no marks on the labels, and one state of one chain.
PLAIN = {"horizontal": 0, "vertical": 1, "n_chains": 1, "n_samples": 1, "n_sweeps": 500}


def evaluate(model: Parser, test: list[Tree]) -> dict[str, Any]:
    """Score the sentences of up to 40 words, and all of them."""
    short, long = ([t for t in test if (len(t.leaves()) <= 40) == wanted] for wanted in (1, 0))
    model.parse(short[0].leaves())  # compiles the decoder
    started = time.process_time()
    parses = model.predict(tree.leaves() for tree in short)
    speed = len(short) / (time.process_time() - started)
    every = parses + model.predict(tree.leaves() for tree in long)
    return {
        "short": bracket_scores(short, parses)._asdict(),
        "all": bracket_scores(short + long, every)._asdict(),
        "sentences_per_second": round(speed, 1),
    }


def parsing(settings: dict[str, Any], train: list[Tree], test: list[Tree]) -> dict[str, Any]:
    """Fit one grammar, and try each decoder and the PCFG of the same binarised trees."""
    model = TreeSubstitutionGrammar(**settings, random_state=SEED)
    started = time.process_time()
    model.fit(train)
    result = {"settings": model.get_params(), "fit_seconds": round(time.process_time() - started)}
    pcfg = TreebankPCFG(horizontal=model.horizontal, vertical=model.vertical).fit(train)
    scores = {name: evaluate(model.set_params(decoder=name), test) for name in DECODERS}
    result["scores"] = {"pcfg": evaluate(pcfg, test)} | scores
    return result | (learned(model) if model.vertical == 1 else {})


def learned(model: TreeSubstitutionGrammar) -> dict[str, Any]:
    """Describe the fragments and hyperparameters of a fitted grammar."""
    size = {f: sum(len(node) > 1 for _, node in nodes(f)) for f in model.fragments_}
    uses: dict[int, float] = {}
    for fragment, count in model.fragments_.items():
        uses[size[fragment]] = uses.get(size[fragment], 0) + count
    types = Counter(size.values())
    labels = [label for label in ("S", "NP", "VP", "PP", "DT", "NN") if label in model.stop_]
    ranked = [(f, round(count, 1)) for f, count in model.fragments_.items()]
    return {
        "acceptance": round(model.acceptance_.mean(), 4),
        "n_rules": len(model.treebank_.counts),
        "sizes": [[n, types[n], round(uses[n], 1)] for n in sorted(types)],
        "commonest": {
            label: [(bracketed(f), n) for f, n in ranked if f[0] == label and size[f] > 1][:5]
            for label in labels[:4]
        },
        "large": [(bracketed(f), n) for f, n in ranked if size[f] >= 8][:6],
        "hyperparameters": {
            label: [round(of[label], 3) for of in (model.discount_, model.strength_, model.stop_)]
            for label in labels
        },
    }


def trace(bank: Treebank, sampler: str, start: int, n_sweeps: int) -> dict[str, Any]:
    """Follow one chain's log joint probability."""
    chain, log_joint = Chain(bank, start=start, random_state=SEED), []
    chain.sweep(sampler)  # compiles the sampler
    started = time.process_time()
    for _ in range(n_sweeps - 1):
        log_joint.append(round(chain.log_joint()))
        chain.sweep(sampler)
    seconds = round((time.process_time() - started) / (n_sweeps - 1), 4)
    log_joint.append(round(chain.log_joint()))
    return {"sampler": sampler, "start": start, "sweep_seconds": seconds, "log_joint": log_joint}


def cost(trees: list[Tree], n_sweeps: int) -> dict[str, Any]:
    """Time a short fit."""
    started = time.process_time()
    model = TreeSubstitutionGrammar(n_sweeps=n_sweeps, n_chains=1, n_samples=1, random_state=SEED)
    n_nodes = len(model.fit(trees).treebank_.nodes.edges)
    seconds = round(time.process_time() - started, 2)
    return {"trees": len(trees), "nodes": n_nodes, "n_sweeps": n_sweeps, "seconds": seconds}


def experiment(quick: bool) -> dict[str, Any]:
    """Train on files 1 to 179 and test on the rest. Then time training on CRAFT."""
    data = load_ptb_sample()
    train, test, brief = data.train + data.validation, data.test, {}
    if quick:
        train, test, brief = train[:60], test[:3], {"n_sweeps": 2}
    bank = Treebank(train)
    traces = [
        trace(bank, sampler, start, 2 if quick else 150)
        for sampler in (["blocked"] if quick else ["blocked", "local"])
        for start in (0, 1)
    ]
    results = {
        name: parsing(s | brief, train, test) for name, s in [("plain", PLAIN), ("default", {})]
    }
    large = train if quick else load_craft().train
    scaling = [cost(large[::step], 2 if quick else 30) for step in (8, 1)]
    sizes = {"train_trees": len(train), "test_trees": len(test)}
    return {"seed": SEED, **sizes, **results, "traces": traces, "craft": scaling}


if __name__ == "__main__":
    run(experiment)
