import pickle
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import digamma
from sklearn.base import clone

from npb_lib.alignment import (
    IDIOMS,
    Decoder,
    PhraseAligner,
    PhraseTable,
    WordAligner,
    alignment_error_rate,
    all_alignments,
    block_links,
    consistent_blocks,
    draw_corpus,
    extract_phrases,
    grow_diag_final_and,
    maximum_likelihood,
    parse_links,
    read_parallel,
)
from npb_lib.alignment.pairs import MAX_WORDS
from npb_lib.alignment.words._bitext import encode_pairs
from npb_lib.alignment.words.expectation import expect
from npb_lib.alignment.words.model import NO_POSTERIORS
from npb_lib.alignment.words.updates import JUMP_PRIOR, empty_tables, first_weights, update
from npb_lib.datasets import load_europarl_20k, load_europarl_gold, load_xl_wa
from npb_lib.language_models import KneserNeyLM
from npb_lib.testing import assert_never_falls

ALIGNERS = [WordAligner(), PhraseAligner(n_sweeps=12), PhraseAligner("hdp", n_sweeps=12)]
SENTENCES = st.lists(st.sampled_from(["a", "b", "c", 7]), max_size=7)


@pytest.fixture
def synthetic(rng):
    return draw_corpus(1000, rng)


def test_model1_climbs(synthetic):
    model = WordAligner(n_model1=8, n_hmm=0, agree=False, cognates=0).fit(synthetic.pairs)
    assert_never_falls(model.log_likelihood_, 1e-6)
    for direction in 0, 1:
        for row in model.lexicon_.table(direction).values():
            assert sum(row.values()) == pytest.approx(1, abs=1e-3)


def test_the_hmm_raises_its_variational_bound(rng):
    def divergence(counts, prior):
        posterior = counts + prior
        logs = digamma(posterior) - digamma(posterior.sum())
        uniform = np.full(len(counts), 1 / len(counts))
        constant = stats.dirichlet(np.full(len(counts), prior)).logpdf(uniform)
        expected = constant + (prior - 1) * (logs - np.log(uniform)).sum()
        return -stats.dirichlet(posterior).entropy() - expected

    vocabularies, bitext = encode_pairs(draw_corpus(30, rng).pairs)
    weights, bounds, penalty = first_weights(bitext, 0.1), [], 0
    for _ in range(6):
        counts, choices = empty_tables(bitext), np.zeros((2, 1000), np.int64)
        bounds.append(
            expect(bitext, weights, True, False, counts, choices, NO_POSTERIORS) - penalty
        )
        update(bitext, counts, weights, 0.1, 0.2)
        penalty = sum(divergence(jumps, JUMP_PRIOR) for jumps in counts.jumps)
        for d in 0, 1:
            rows = np.zeros((len(vocabularies[d]) + 1, len(vocabularies[1 - d])))
            rows[bitext.word_pairs[d], bitext.word_pairs[1 - d]] = counts.words[:, d]
            rows[-1] = counts.nulls[d, : rows.shape[1]]
            penalty += sum(divergence(row, 0.2) for row in rows)
    assert_never_falls(bounds[1:], 1e-6)


def test_cognates_decide_what_counts_cannot():
    pairs = [(["nación", "música"], ["Music", "nation"]), (["x"], ["y"])]
    model = WordAligner(n_hmm=0).set_params(cognates=1).fit(pairs)
    assert model.lexicon_.table()["música"]["Music"] > 0.9


def test_grow_diag_final_and_keeps_neighbours_and_free_pairs_only():
    source_choice, target_choice = np.array([0, -1, 0, 4, -1]), np.array([0, 0, -1, 0, -1])
    links = np.argwhere(grow_diag_final_and(source_choice, target_choice)).tolist()
    assert links == [[0, 0], [0, 1], [3, 4]]


@given(st.sets(st.tuples(st.integers(0, 3), st.integers(0, 4)), max_size=6), st.integers(1, 5))
def test_extraction_follows_its_definition(links, longest):
    expected = []
    for (a, b), (c, d) in product(combinations(range(5), 2), combinations(range(6), 2)):
        touched = [(a <= i < b, c <= j < d) for i, j in links if a <= i < b or c <= j < d]
        if touched and all(map(all, touched)) and max(b - a, d - c) <= longest:
            expected.append((a, b, c, d))
    assert sorted(consistent_blocks(4, 5, links, longest)) == expected


def test_maximum_likelihood_climbs_to_whole_sentences(rng):
    corpus = draw_corpus(200, rng)
    short = [n for n, pair in enumerate(corpus.pairs) if max(map(len, pair)) <= 4]
    true = Counter(
        (tuple(corpus.pairs[n][0][a:b]), tuple(corpus.pairs[n][1][c:d]))
        for n in short
        for a, b, c, d in corpus.phrases[n]
    )
    _, steps = maximum_likelihood([corpus.pairs[n] for n in short], true, n_steps=15)
    assert_never_falls([step.log_likelihood for step in steps])
    assert steps[-1].phrases_per_pair < 1.1 < steps[0].phrases_per_pair
    assert len(set(map(tuple, all_alignments(5, 5)))) == 753


@pytest.mark.parametrize(("prior", "share"), [("dp", 0.9), ("hdp", 0.7)])
def test_idioms_are_found_from_a_start_without_them(synthetic, rng, prior, share):
    model = PhraseAligner(prior, random_state=rng).fit(synthetic.pairs)
    start = synthetic.idioms_found(model.make_chain(model.word_aligner_).blocks())
    assert start == dict.fromkeys(IDIOMS, 0)
    assert np.mean(list(synthetic.idioms_found(model.phrases_).values())) >= share
    assert len(model.log_joint_) == 30
    assert model.log_joint_[-1] > model.log_joint_[0]


def test_one_sample_gives_its_own_links_and_counts(synthetic, rng):
    pairs = [([], ["x"]), *synthetic.pairs[:50]]
    model = PhraseAligner(n_sweeps=2, random_state=rng).fit(pairs)
    boxes = list(map(block_links, model.phrases_))
    assert model.vote(0) == boxes
    assert model.composed_table_ == extract_phrases(pairs, boxes, model.word_aligner_.lexicon_)
    assert model.phrase_table_ == Counter(
        (tuple(source[a:b]), tuple(target[c:d]))
        for (source, target), blocks in zip(pairs, model.phrases_, strict=True)
        for a, b, c, d in blocks
        if b > a and d > c
    )


@given(st.lists(st.tuples(SENTENCES, SENTENCES), max_size=4), st.sampled_from(ALIGNERS))
def test_any_pairs_keep_their_places(pairs, aligner):
    pairs = [*pairs, (["a"], ["b"]), (["a"], [])]
    model = clone(aligner).set_params(random_state=0).fit(pairs)
    for (source, target), links in zip(pairs, model.alignments_, strict=True):
        assert links <= set(product(range(len(source)), range(len(target))))
    assert np.isfinite(getattr(model, "log_joint_", getattr(model, "log_likelihood_", None))).all()
    for pair, blocks in zip(pairs, getattr(model, "phrases_", []), strict=False):
        for side, words in enumerate(pair):
            covered = sorted(i for block in blocks for i in range(*block[2 * side : 2 * side + 2]))
            assert covered == list(range(len(words) * all(pair)))


@pytest.mark.parametrize("aligner", ALIGNERS, ids=["word", "dp", "hdp"])
def test_files_in_and_out(aligner, synthetic, tmp_path):
    pairs = [(["a|b"], ["it's"]), ([], ["alone"]), *synthetic.pairs[:40]]
    for side, name in enumerate(["es", "en"]):
        (tmp_path / name).write_text("".join(" ".join(p[side]) + "\n" for p in pairs), "utf-8")
    assert read_parallel(tmp_path / "es", tmp_path / "en") == pairs
    model = clone(aligner).set_params(random_state=1).fit(pairs)
    assert clone(model).fit(*zip(*pairs, strict=True)).alignments_ == model.alignments_
    model = pickle.loads(pickle.dumps(model))
    model.write_links(tmp_path / "links")
    lines = (tmp_path / "links").read_text().splitlines()
    assert lines[1] == ""
    assert list(map(parse_links, lines)) == model.alignments_
    model.phrase_table_.to_moses(tmp_path / "table")
    rows = [line.split(" ||| ") for line in (tmp_path / "table").read_text("utf-8").splitlines()]
    assert len(rows) == len(model.phrase_table_)
    totals = Counter()
    for source, _, scores in rows:
        assert "|" not in source
        assert [0 < float(score) <= 1 for score in scores.split()] == [True] * 4
        totals[source] += float(scores.split()[2])
    assert list(totals.values()) == pytest.approx([1] * len(totals), abs=1e-4)


@pytest.mark.parametrize("aligner", ALIGNERS[:2], ids=["word", "phrase"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([["a"], ["b"]], [["x"]]), "2 lines and the target side has 1"),
        (([(["a"] * (MAX_WORDS + 1), ["x"])],), "Pair 0 has a sentence of 401 words"),
        (([("la casa", "the house")],), "Split each text"),
        (([["a", "b", "c"]],), "not a .source, target. pair"),
        (([(["a"], [])],), "nothing to align"),
        (([([None], ["x"])],), r"sources\[0\] has a None"),
        (({(("a",), ("x",))},), "is a set"),
        (([],), "nothing to align"),
    ],
)
def test_bad_input_is_named(aligner, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        clone(aligner).fit(*arguments)


@pytest.mark.parametrize(
    "bad",
    [
        *({"prior": "py"}, {"alpha": 0}, {"operators": "swap"}, {"max_phrase_length": 9}),
        *({"discount": 1}, {"null_words": "bigram"}, {"word_vote": 1.5}),
    ],
)
def test_bad_settings_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        PhraseAligner(**bad).fit([(["a"], ["x"])])


def test_the_longest_sentences_stay_finite():
    pairs = [(list(range(MAX_WORDS)), list(range(MAX_WORDS))), (["a"], list(range(MAX_WORDS)))]
    model = PhraseAligner("hdp", n_sweeps=2, distortion=0.25, max_phrase_length=8).fit(pairs)
    assert np.isfinite([*model.log_joint_, *model.word_aligner_.log_likelihood_]).all()


def test_the_decoder_reorders_and_copies(synthetic):
    lexicon = WordAligner().fit(synthetic.pairs).lexicon_
    phrases = {"una": "a", "casa": "house", "azul": "blue", "sin embargo": "however"}
    table = PhraseTable({(tuple(f.split()), (e,)): 1 for f, e in phrases.items()}, lexicon)
    decoder = Decoder(table, KneserNeyLM().fit([target for _, target in synthetic.pairs]))
    output = decoder.translate(["sin", "embargo", "una", "casa", "azul"])
    assert output == ["however", "a", "blue", "house"]
    assert decoder.translate(["zorro"]) == ["zorro"]
    assert decoder.translate([]) == []


@pytest.mark.parametrize("settings", [{}, {"n_hmm": 0}, {"n_hmm": 1, "agree": False}], ids=str)
def test_training_pairs_are_predicted_as_they_were_fitted(synthetic, settings):
    pairs = [*synthetic.pairs[:200], ([], ["x"])]
    model = WordAligner(**settings).fit(pairs)
    assert model.predict(pairs[::-1]) == model.alignments_[::-1]
    n_words = sum(len(side) for pair in pairs[:-1] for side in pair)
    assert model.score(pairs) == pytest.approx(model.log_likelihood_[-1] / n_words)
    assert model.predict([]) == []
    assert model.predict([[]], [["x"]]) == [set()]


def test_new_pairs_are_aligned_as_well_as_old_ones(synthetic):
    model = WordAligner().fit(synthetic.pairs[:700])
    old = alignment_error_rate(synthetic.links[:700], model.alignments_)
    assert (
        alignment_error_rate(synthetic.links[700:], model.predict(synthetic.pairs[700:]))
        < old + 0.04
    )
    unseen = [(["juan", "vio", "una", "cebra"], ["john", "saw", "a", "zebra"]), (["zz"], ["yy"])]
    assert model.predict(unseen) == [{(0, 0), (1, 1), (2, 2), (3, 3)}, {(0, 0)}]


@pytest.mark.parametrize("aligner", ALIGNERS, ids=["word", "dp", "hdp"])
def test_score_prefers_true_translations(aligner, synthetic):
    model = clone(aligner).set_params(random_state=0).fit(synthetic.pairs[:200])
    sources, targets = zip(*synthetic.pairs[200:230], (["cebra"], ["zebra"]), ([], []), strict=True)
    score = model.score(sources, targets)
    assert -np.inf < model.score(sources, targets[1:] + targets[:1]) < score < 0
    assert model.score(sources, targets) == score


def test_the_phrase_score_is_the_rise_in_the_log_joint():
    """One new pair of known words has a single likely alignment."""
    pairs = [(["a"], ["x"])] * 5 + [(["b"], ["y"])] * 5
    model = PhraseAligner(alpha=1e-6, discount=0, p_null=1e-9, word_factor=False, n_sweeps=2)
    model.set_params(random_state=0).fit(pairs)
    assert 2 * model.score(pairs[:1]) == pytest.approx(np.log(0.1 * 5 / 10), abs=1e-4)


@pytest.mark.parametrize("n_chains", [1, 3])
def test_a_warm_start_continues_the_chains_on_any_number_of_cores(synthetic, n_chains):
    pairs = synthetic.pairs[:40]
    model = PhraseAligner("hdp", merge=False, n_sweeps=10, n_chains=n_chains, random_state=0)
    whole = clone(model).fit(pairs)
    parts = []
    for n_jobs in 1, 2:
        part = clone(model).set_params(n_sweeps=4, n_jobs=n_jobs).fit(pairs)
        parts.append(pickle.loads(pickle.dumps(part)).set_params(n_sweeps=6, warm_start=True))
        np.testing.assert_array_equal(parts[-1].fit(pairs).traces_, whole.traces_)
        assert parts[-1].phrases_ == whole.phrases_
    assert parts[0].phrase_table_ == parts[1].phrase_table_
    assert parts[0].alignments_ == parts[1].alignments_
    with pytest.raises(ValueError, match="the data"):
        parts[0].fit(pairs[1:])


def test_chains_pool_their_samples(synthetic):
    pairs = synthetic.pairs[:40]
    model = PhraseAligner(n_sweeps=2, n_chains=3, word_vote=0, random_state=0).fit(pairs)
    samples = [chain.blocks() for chain, _ in model._run.state[1]]
    for links, *blocks in zip(model.alignments_, *samples, strict=True):
        votes = Counter(link for sample in blocks for link in block_links(sample))
        assert links == {link for link in votes if votes[link] >= 2}
    n_linked = sum(bool(block_links([b])) for sample in samples for pair in sample for b in pair)
    assert sum(model.phrase_table_.values()) == pytest.approx(n_linked / 3)
    lexicon, composed = model.word_aligner_.lexicon_, Counter()
    for sample in samples:
        composed.update(extract_phrases(pairs, map(block_links, sample), lexicon))
    assert dict(model.composed_table_) == {pair: n / 3 for pair, n in composed.items()}
    assert len(model.fit(pairs[:2]).composed_table_) < len(composed)


def test_the_vote_runs_from_the_boxes_to_the_word_posteriors(synthetic, rng):
    pairs = [([], ["x"]), *synthetic.pairs[:50]]
    model = PhraseAligner(n_sweeps=6, word_vote=1, random_state=rng).fit(pairs)
    grids = model.word_aligner_.link_posteriors(pairs)
    for links, grid, pair in zip(model.alignments_, grids, pairs, strict=True):
        assert grid.shape == (2, *map(len, pair))
        assert links == set(map(tuple, np.argwhere(grid.mean(axis=0) >= 0.5).tolist()))
        assert max(0, *grid[0].sum(axis=0), *grid[1].sum(axis=1)) < 1.0001
    for boxes, both, words in zip(*map(model.vote, (0, 0.5, 1)), strict=True):
        assert boxes & words <= both <= boxes | words


@given(st.lists(st.sets(st.tuples(st.integers(0, 2), st.integers(0, 3)), max_size=4), max_size=3))
def test_extraction_keeps_within_each_pair(alignments):
    pairs = [([(n, i) for i in range(3)], [(n, j) for j in range(4)]) for n in range(3)]
    expected = {
        (tuple(source[a:b]), tuple(target[c:d])): 1
        for (source, target), links in zip(pairs, alignments, strict=False)
        for a, b, c, d in consistent_blocks(3, 4, links, 3)
    }
    assert dict(extract_phrases(pairs[: len(alignments)], alignments, None, 3)) == expected


def test_the_container_does_not_matter(synthetic):
    pairs, model = synthetic.pairs[:30], PhraseAligner(n_sweeps=4, random_state=0)
    expected = clone(model).set_params(operators=sorted(model.operators)).fit(pairs).phrases_
    model.set_params(operators=set(model.operators))
    for outer, inner in (
        (tuple, tuple),
        (iter, np.array),
        (list, iter),
        (lambda p: np.array(p, object), list),
    ):
        assert model.fit(outer([tuple(map(inner, pair)) for pair in pairs])).phrases_ == expected


def test_europarl(corpus):
    corpus("europarl-es-en-gold"), corpus("europarl-es-en-20k"), corpus("xl-wa-es")
    gold = load_europarl_gold()
    short = gold.up_to(20)
    assert (len(gold.gold), len(short.pairs), len(short.gold)) == (200, 1848, 64)
    for data in gold, load_xl_wa():
        for n, links in data.gold.items():
            assert links <= set(product(*(range(len(side)) for side in data.pairs[n])))
    links = WordAligner().fit(gold.pairs + load_europarl_20k().pairs).alignments_
    assert alignment_error_rate(gold.gold.values(), [links[n] for n in gold.gold]) <= 0.25
