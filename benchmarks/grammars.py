"""Time the parsers on the Penn Treebank sample, and compare them and their scores with peers.

The Berkeley parser is run if ``BerkeleyParser-1.7.jar`` is in a folder on the PATH, disco-dop if
``discodop`` is, and EVALB if ``evalb`` is, with ``COLLINS.prm`` beside it. Our models train on
two cores, so their elapsed times need an idle machine.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from nltk import Tree
from sklearn.base import clone

from npb_lib.datasets import load_ptb_sample
from npb_lib.grammars import (
    HDPPCFG,
    LatentPCFG,
    TreebankPCFG,
    TreeSubstitutionGrammar,
    bracket_f1,
    read_trees,
    write_treebank,
)


def write(trees: list[Tree], path: Path, root: str) -> Path:
    """Write one tree to a line, with this label for its root."""
    write_treebank([Tree(root, tree) for tree in trees], path)
    return path


def run(command: list[Any], text: str = "") -> tuple[str, float]:
    """Return a program's output and its CPU time."""
    before = os.times()
    output = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    return output, sum(os.times()[2:4]) - sum(before[2:4])


def berkeley(jar: str, train: list[Tree], sentences: list[list[str]], folder: Path) -> tuple:
    """Train for three split-merge cycles, and parse. Loading the grammar is not counted."""
    java, package = ["java", "-XX:+UseSerialGC", "-cp", jar], "edu.berkeley.nlp.PCFGLA"
    files = ["-path", write(train, folder / "train", ""), "-out", folder / "grammar"]
    settings = ["-treebank", "SINGLEFILE", "-SMcycles", "3"]
    started = time.perf_counter()
    _, training = run([*java, f"{package}.GrammarTrainer", *files, *settings])
    elapsed = time.perf_counter() - started
    parser = [*java, f"{package}.BerkeleyParser", "-gr", folder / "grammar"]
    output, parsing = run(parser, "".join(" ".join(tokens) + "\n" for tokens in sentences))
    return read_trees(output), training, parsing - run(parser)[1], elapsed


def disco_dop(train: list[Tree], sentences: list[list[str]], folder: Path) -> tuple:
    """Parse from words by exact CKY, with h=1 and v=2. Loading the grammar is not counted."""
    trees, model = write(train, folder / "train", "TOP"), folder / "pcfg"
    words = {"model": "6", "unknownthreshold": 1, "openclassthreshold": 50}
    settings = {
        "stages": [{"name": "pcfg", "mode": "pcfg", "m": 1}],
        "corpusfmt": "bracket",
        "traincorpus": {"path": str(trees), "numsents": len(train), "maxwords": 250},
        "testcorpus": {},
        "binarization": {"h": 1, "v": 2, "direction": False},
        "postagging": {"method": "unknownword", **words},
    }
    (folder / "prm").write_text(",".join(f"{key}={value!r}" for key, value in settings.items()))
    started = time.perf_counter()
    _, training = run(["discodop", "grammar", "param", folder / "prm", model])
    elapsed = time.perf_counter() - started
    parser = ["discodop", "parser", "--fmt=bracket", model]
    lines = [" ".join(tokens) + "\n" for tokens in sentences]
    output, parsing = run(parser, "".join(lines))
    _, loading = run(parser, min(lines, key=len))  # it fails on empty input
    return read_trees(output), training, parsing - loading, elapsed


def ours(model: Any, train: list[Tree], sentences: list[list[str]]) -> tuple:
    """Return the parses, the CPU time of training and of parsing, and training's elapsed time."""
    clone(model).fit(train[:20]).parse(train[0].leaves())  # compiles
    started, clock = time.process_time(), time.perf_counter()
    model.fit(train)
    fitted, elapsed = time.process_time(), time.perf_counter() - clock
    return model.predict(sentences), fitted - started, time.process_time() - fitted, elapsed


def main() -> None:
    """Print a line for each parser."""
    train, validation, test = load_ptb_sample()
    train, test = train + validation, [tree for tree in test if len(tree.leaves()) <= 40]
    sentences = [tree.leaves() for tree in test]
    kinds = LatentPCFG, HDPPCFG, TreeSubstitutionGrammar
    models = [TreebankPCFG(), *(kind(n_jobs=2, random_state=0) for kind in kinds)]
    results = {type(model).__name__: ours(model, train, sentences) for model in models}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if jar := shutil.which("BerkeleyParser-1.7.jar", os.F_OK):
            results["Berkeley"] = berkeley(jar, train, sentences, folder)
        if shutil.which("discodop"):
            results["disco-dop"] = disco_dop(train, sentences, folder)
        for parser, (trees, training, parsing, elapsed) in results.items():
            line = f"{parser}: trains in {training:.1f} CPU s and {elapsed:.1f} s elapsed"
            line += f", {len(test) / parsing:.0f} sentences/s, F1 {bracket_f1(test, trees):.2f}"
            if evalb := shutil.which("evalb"):
                files = write(test, folder / "gold", "TOP"), write(trees, folder / "guess", "TOP")
                report, _ = run([evalb, "-p", Path(evalb).with_name("COLLINS.prm"), *files])
                line += ", by EVALB " + re.findall(r"FMeasure\s*=\s*(\S+)", report)[0]
            print(line)


if __name__ == "__main__":
    main()
