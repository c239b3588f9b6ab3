import pytest
from hypothesis import given
from hypothesis import strategies as st

from npb_lib._core.text import read_lines, split_tokens
from npb_lib.datasets import news, parallel

LINES = ["10\xa0000 euros", "", "a\u2028b\x85c"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("n_final_ends", [0, 1])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, end, n_final_ends):
    (tmp_path / "text").write_bytes((end.join(LINES) + end * n_final_ends).encode(encoding))
    assert read_lines(tmp_path / "text") == LINES


def test_a_stray_carriage_return_ends_no_line(tmp_path):
    (tmp_path / "text").write_bytes(b"a\rb\nc\n")
    assert [split_tokens(line) for line in read_lines(tmp_path / "text")] == [["a", "b"], ["c"]]


def test_an_error_names_the_file_and_the_line(tmp_path):
    (tmp_path / "corpus.fr").write_bytes("noir\ncafé".encode("latin-1"))
    with pytest.raises(ValueError, match=r"corpus\.fr, line 2"):
        read_lines(tmp_path / "corpus.fr")


@given(st.text("a \t\n\r\f\xa0\x85\x1c\u3000"))
def test_tokens_are_split_as_bytes_would_be(line):
    assert split_tokens(line) == [token.decode() for token in line.encode().split()]


def test_the_corpus_readers_keep_a_no_break_space(tmp_path):
    path = tmp_path / "text"
    path.write_text("10\xa0000 euros\n", "utf-8")
    tokens = ["10\xa0000", "euros"]
    assert (news._read(path), parallel._read(path, path)) == ([tokens], [(tokens, tokens)])
