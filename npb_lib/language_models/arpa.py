"""Writing a model in the ARPA text format, which decoders and KenLM read (chapter 11)."""

from collections import Counter
from collections.abc import Hashable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from npb_lib.language_models._backoff import BackoffTable
from npb_lib.language_models._ngrams import NgramIndex

#: What the format writes for the log probability of the start mark, which is never predicted.
NEVER = -99.0
_LINES_AT_ONCE = 100_000


def write_arpa(
    path: str | PathLike[str], symbols: Sequence[Hashable], index: NgramIndex, table: BackoffTable
) -> None:
    """Write each n-gram's base-10 log probability, its words and its log back-off weight.

    A unigram model gets an empty section of bigrams, since KenLM refuses a file without one.
    """
    spellings = np.array(_spell(symbols), dtype=object)
    log_probability, log_backoff = np.log10(table.probability), np.log10(table.backoff)
    log_probability[1 + index.n_words] = NEVER
    sizes = np.diff(index.levels).tolist() + [0] * (index.order == 1)
    with Path(path).open("w", encoding="utf-8", newline="\n") as file:
        file.write("\\data\\\n")
        file.writelines(f"ngram {level + 1}={size}\n" for level, size in enumerate(sizes))
        for level, size in enumerate(sizes):
            file.write(f"\n\\{level + 1}-grams:\n")
            for done in range(0, size, _LINES_AT_ONCE):
                ngrams = index.levels[level] + np.arange(done, min(size, done + _LINES_AT_ONCE))
                layout = "%.7f\t" + " ".join(["%s"] * (level + 1))
                columns, rest = [log_probability[ngrams]], ngrams
                for _ in range(level + 1):
                    columns.append(spellings[index.first_word[rest]])
                    rest = index.suffix[rest]
                if level + 1 < index.order:
                    layout += "\t%.7f"
                    columns.append(log_backoff[ngrams])
                file.write(f"{layout}\n" * len(ngrams) % tuple(np.column_stack(columns).flat))
        file.write("\n\\end\\\n")


def _spell(words: Sequence[Hashable]) -> list[str]:
    """Return each word as text, if a reader that splits at spaces could tell them all apart."""
    spellings = [str(word) for word in words]
    for spelling, count in Counter(spellings).items():
        if spelling.encode().split() != [spelling.encode()] or "\0" in spelling:
            raise ValueError(
                f"An ARPA file cannot hold the word {spelling!r}. "
                "Words must not be empty, or contain white space or a null character."
            )
        if count > 1:
            raise ValueError(f"Two different words would both be written as {spelling!r}.")
    return spellings
