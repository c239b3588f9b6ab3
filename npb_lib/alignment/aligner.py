"""What the two aligners share."""

from os import PathLike
from pathlib import Path

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib.alignment.links import Links, format_links


class Aligner(BaseEstimator):
    """An estimator that links the words of sentence pairs."""

    alignments_: list[Links]

    def write_links(self, path: str | PathLike[str]) -> None:
        """Write a line of ``source-target`` positions for each pair, blank if it has no links."""
        check_is_fitted(self, "alignments_")
        lines = [format_links(links) + "\n" for links in self.alignments_]
        Path(path).write_text("".join(lines), encoding="utf-8", newline="\n")
