"""What the two aligners share."""

from os import PathLike

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from npb_lib.alignment.links import Links, write_links


class Aligner(BaseEstimator):
    """An estimator that links the words of sentence pairs."""

    alignments_: list[Links]

    def write_links(self, path: str | PathLike[str]) -> None:
        """Write the links of the training pairs, with :func:`~npb_lib.alignment.write_links`."""
        check_is_fitted(self, "alignments_")
        write_links(self.alignments_, path)
