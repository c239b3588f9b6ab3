"""What the aligners read and write: sentence pairs, links and Moses tables."""

import html
import pickle

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from npb_lib.alignment import (
    Decoder,
    PhraseTable,
    WordAligner,
    alignment_error_rate,
    draw_corpus,
    extract_phrases,
    format_links,
    parse_links,
    read_links,
    read_parallel,
    write_links,
)
from npb_lib.language_models import KneserNeyLM

AWKWARD = ["|||", "&amp;", "&#124;", "it's", '"', "<s>", "[x]", "10\xa0000", "a\u2028b", "\ufeffa"]
TOKENS = st.sampled_from(AWKWARD) | st.text(
    st.characters(codec="utf-8", exclude_characters=" \t\n\r\f\v"), min_size=1, max_size=3
)
SENTENCES = st.lists(TOKENS, min_size=1, max_size=3)


@pytest.fixture
def files(tmp_path):
    def write(source, target):
        paths = tmp_path / "corpus.fr", tmp_path / "corpus.en"
        for path, content in zip(paths, (source, target), strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return paths

    return write


@pytest.mark.parametrize("inside", ["\xa0", "\u202f", "\u3000", "\x85", "\u2028"])
@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_spaces_and_tabs_part_words(files, inside, start, end):
    paths = files(f"{start}10{inside}000\t euros{end}{end}", f"10,000 euros {end}x")
    assert read_parallel(*paths) == [
        ([f"10{inside}000", "euros"], ["10,000", "euros"]),
        ([], ["x"]),
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\ncafé\n".encode("latin-1"), r"corpus\.fr, line 2"),
        ("a\n", r"corpus\.fr has 1 lines and .*corpus\.en has 2"),
        ("a\n" + "b " * 401, r"corpus\.fr, line 2, has a sentence of 401"),
    ],
)
def test_an_error_names_the_file(files, source, message):
    with pytest.raises(ValueError, match=message):
        read_parallel(*files(source, "x\ny\n"))


def test_possible_links_may_be_found_or_missed(tmp_path):
    (tmp_path / "gold").write_text("0-0 1-1 1?2 2p2 0?0\n\n")
    gold = pickle.loads(pickle.dumps(read_links(tmp_path / "gold")))
    assert list(map(format_links, gold)) == ["0-0 1-1 1?2 2?2", ""]
    assert alignment_error_rate(gold, [{(0, 0), (1, 1)}, set()]) == 0
    found = [{(0, 0), (1, 2), (3, 3)}, {(0, 0)}]
    assert alignment_error_rate(gold, found) == pytest.approx(1 - (1 + 2) / (4 + 2))
    assert alignment_error_rate([[(0, 0)]], [[(0, 0), (0, 0)]]) == 0
    assert parse_links("0-0") == {(0, 0)}


def test_any_links_are_written_as_they_are_read(tmp_path):
    path = tmp_path / "links"
    write_links([parse_links("1?2 0-0"), set(), [[3, 1]]], path)
    for mistake in (path, []), ({(0, 0)}, path):
        with pytest.raises(TypeError, match=r"links first|alignments\[0\]"):
            write_links(*mistake)
    assert path.read_bytes() == b"0-0 1?2\n\n3-1\n"


def test_bad_links_are_placed(tmp_path):
    (tmp_path / "gold").write_text("0-0\n0:1\n")
    with pytest.raises(ValueError, match="gold, line 2: '0:1'"):
        read_links(tmp_path / "gold")
    pairs = [(["a"], ["x"])] * 2
    with pytest.raises(ValueError, match="Pair 1: The link 0-4"):
        extract_phrases(pairs, [{(0, 0)}, {(0, 4)}], WordAligner().fit(pairs).lexicon_)


def table_of(pairs):
    return extract_phrases(pairs, [{(0, 0)}] * len(pairs), WordAligner().fit(pairs).lexicon_)


@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=4))
@example([([word], [word]) for word in AWKWARD])
@example([(["\ufeffa"], ["x"])])
def test_a_table_reads_back_the_same(tmp_path_factory, pairs):
    table, path = table_of(pairs), tmp_path_factory.getbasetemp() / "table"
    table.to_moses(path, counts=True)
    again = PhraseTable.from_moses(path)
    assert again == table
    for pair in table:
        assert again.scores(*pair) == pytest.approx(table.scores(*pair), rel=1e-5)
    table.to_moses(path)
    written = path.read_bytes()
    rows = [line.decode().split(" ||| ") for line in written.splitlines()]
    assert not any(set(source + target) & set("|<>[]'\"") for source, target, _ in rows)
    unescaped = {
        tuple(tuple(map(html.unescape, side.split(" "))) for side in row[:2]) for row in rows
    }
    assert unescaped == set(table)
    PhraseTable.from_moses(path).to_moses(path)
    assert path.read_bytes() == written


@pytest.mark.parametrize("word", ["", "new york", "a\nb"])
def test_a_word_that_moses_cannot_hold_leaves_the_file_alone(tmp_path, word):
    (tmp_path / "table").write_text("earlier")
    with pytest.raises(ValueError, match="Moses cannot read"):
        table_of([([word], ["x"])]).to_moses(tmp_path / "table")
    assert (tmp_path / "table").read_text() == "earlier"


@pytest.mark.parametrize(
    "line",
    [
        "a b",
        "a ||| x ||| 1 1",
        "a ||| x ||| 1 1 1 one",
        "a ||| x ||| -1 1 1 1",
        "b ||| y ||| 1 1 1 1",
    ],
)
def test_a_bad_line_of_a_table_is_named(tmp_path, line):
    (tmp_path / "table").write_text(
        f"b ||| y ||| 1 1 1 1 2.718 ||| 0-0 ||| 2 2 2 ||| |||\n{line}\n"
    )
    with pytest.raises(ValueError, match="table, line 2"):
        PhraseTable.from_moses(tmp_path / "table")


def test_a_table_from_a_file_translates(tmp_path):
    pairs = draw_corpus(300, random_state=0).pairs
    table, english = (
        WordAligner().fit(pairs).phrase_table_,
        KneserNeyLM().fit([e for _, e in pairs]),
    )
    table.to_moses(tmp_path / "table")
    decoders = Decoder(table, english), Decoder(PhraseTable.from_moses(tmp_path / "table"), english)
    assert [d.translate(["juan", "vio", "una", "casa"]) for d in decoders] == [
        ["john", "saw", "a", "house"]
    ] * 2


@pytest.mark.parametrize(
    "gold", [[(0, 1)], ["0-1 1-0"], [{"0-0"}], [{("0", "0")}], [{(0, 0, "S")}], [None]], ids=repr
)
def test_only_links_are_scored(gold):
    with pytest.raises(TypeError, match=r"gold\[0\] is .* not a set of links"):
        alignment_error_rate(gold, [{(0, 0)}])
    with pytest.raises(TypeError, match=r"predicted\[0\]"):
        alignment_error_rate([{(0, 0)}], gold)


def test_links_may_be_lists_but_there_must_be_a_pair():
    assert alignment_error_rate([[[0, 0], [1, 1], [2, 2]]], [[[0, 0]]]) == 0.5
    with pytest.raises(ValueError, match="nothing to score"):
        alignment_error_rate([], [])


def test_possible_links_survive_renumbering_and_copying(tmp_path):
    (tmp_path / "gold").write_text("1-1 2?2\n")
    [links] = read_links(tmp_path / "gold", first=1)
    assert repr(links.copy()) == "MarkedLinks([(0, 0)], possible=[(1, 1)])"
    with pytest.raises(ValueError, match="line 1: '1-1' has a position before the first"):
        read_links(tmp_path / "gold", first=2)


def test_a_phrase_is_looked_up_as_words():
    table = PhraseTable({(("mi",), ("my",)): 1}, lexicon=None)
    assert table.translations(["mi"]) == [("my",)]
    with pytest.raises(TypeError, match=r"such as \('mi',\)"):
        table.translations("mi")
