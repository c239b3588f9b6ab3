"""Translate held-out Europarl sentences with each phrase table, and compare BLEU scores."""

from collections import Counter
from typing import Any

import numpy as np
from sacrebleu import BLEU

from book.experiments.harness import run
from npb_lib.alignment import Decoder, PhraseAligner, PhraseTable, extract_phrases
from npb_lib.alignment.pairs import Pair
from npb_lib.datasets import load_europarl_20k, load_europarl_gold
from npb_lib.language_models import KneserNeyLM

SEED, MAX_WORDS, N_TRAIN, N_RESAMPLES = 0, 20, 4000, 1000
WORD_BONUSES = [0.5, 1.0, 1.5]
SCORER = BLEU(tokenize="none", effective_order=True, force=True)


def statistics(decoder: Decoder, pairs: list[Pair]) -> np.ndarray:
    """Return, for each sentence, its n-gram matches, its n-gram totals and the two lengths."""
    outputs = (" ".join(decoder.translate(source)) for source, _ in pairs)
    scores = map(SCORER.sentence_score, outputs, ([" ".join(target)] for _, target in pairs))
    return np.array([[*s.counts, *s.totals, s.sys_len, s.ref_len] for s in scores])


def bleu(rows: np.ndarray) -> float:
    """Return the BLEU score of some sentences, from their statistics."""
    totals = rows.sum(axis=0).tolist()
    return round(BLEU.compute_bleu(totals[:4], totals[4:8], totals[8], totals[9]).score, 3)


def phrase_tables(pairs: list[Pair], n_sweeps: int) -> dict[str, PhraseTable]:
    """Return the heuristic's table, and for each prior the sampled table and a composed one."""
    tables: dict[str, PhraseTable] = {}
    for prior in "DP", "HDP":
        model = PhraseAligner(prior.lower(), n_sweeps=n_sweeps, random_state=SEED).fit(pairs)
        if not tables:
            tables["Heuristic"] = model.word_aligner_.phrase_table_
        tables[prior] = model.phrase_table_
        lexicon = model.word_aligner_.lexicon_
        tables[f"{prior}, composed"] = extract_phrases(pairs, model.alignments_, lexicon)
    return tables


def experiment(quick: bool) -> dict[str, Any]:
    """Hold out short pairs whose Spanish occurs once. The language model sees all other English."""
    rng = np.random.default_rng(SEED)
    n_dev, n_test, n_sweeps = (2, 5, 2) if quick else (60, 400, 100)
    pairs = (load_europarl_gold().pairs + load_europarl_20k().pairs)[: 300 if quick else None]
    short = [n for n, pair in enumerate(pairs) if all(pair) and max(map(len, pair)) <= MAX_WORDS]
    seen = Counter(tuple(source) for source, _ in pairs)
    once = [n for n in short if seen[tuple(pairs[n][0])] == 1]
    chosen = rng.permutation(once)[: n_dev + n_test].tolist()
    dev, test, held_out = [pairs[n] for n in chosen[:n_dev]], chosen[n_dev:], set(chosen)
    train = [pairs[n] for n in short if n not in held_out][:N_TRAIN]
    english = KneserNeyLM(3).fit([pair[1] for n, pair in enumerate(pairs) if n not in held_out])
    resamples = rng.integers(n_test, size=(N_RESAMPLES, n_test))
    shown = [pairs[n] for n in test if 8 <= len(pairs[n][0]) <= 12][:3]
    systems, baseline = {}, None
    for name, table in phrase_tables(train, n_sweeps).items():
        decoders = {bonus: Decoder(table, english, word_bonus=bonus) for bonus in WORD_BONUSES}
        tuning = {bonus: bleu(statistics(decoder, dev)) for bonus, decoder in decoders.items()}
        bonus = max(tuning, key=tuning.__getitem__)
        rows = statistics(decoders[bonus], [pairs[n] for n in test])
        scores = np.array([bleu(rows[resample]) for resample in resamples])
        baseline = scores if baseline is None else baseline
        systems[name] = {
            "n_phrase_pairs": len(table),
            "sizes": [[*size, round(share, 5)] for size, share in table.sizes().items()],
            "dev_bleu": tuning,
            "word_bonus": bonus,
            "bleu": bleu(rows),
            "interval": np.percentile(scores, [2.5, 97.5]).round(2).tolist(),
            "gain_interval": np.percentile(scores - baseline, [2.5, 97.5]).round(2).tolist(),
            "outputs": [" ".join(decoders[bonus].translate(source)) for source, _ in shown],
        }
    return {
        "seed": SEED,
        "n_train": len(train),
        "n_dev": n_dev,
        "n_test": n_test,
        "n_resamples": N_RESAMPLES,
        "settings": PhraseAligner(n_sweeps=n_sweeps, random_state=SEED).get_params(),
        "examples": [list(map(" ".join, pair)) for pair in shown],
        "systems": systems,
    }


if __name__ == "__main__":
    run(experiment)
