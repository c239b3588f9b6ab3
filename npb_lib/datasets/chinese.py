"""Chinese sentences cut into words, from Universal Dependencies' GSDSimp treebank (chapter 10)."""

import conllu

from npb_lib._core.text import read_text
from npb_lib._core.validation import check_choice
from npb_lib.datasets.downloads import corpus_files


def load_chinese(split: str = "dev") -> list[list[str]]:
    """Return the words of each of the 500 sentences of the ``"dev"`` or the ``"test"`` part."""
    check_choice("split", split, ("dev", "test"))
    text = read_text(corpus_files("ud-chinese-gsdsimp")[f"zh_gsdsimp-ud-{split}.conllu"])
    return [[word["form"] for word in words] for words in conllu.parse(text, fields=["id", "form"])]
