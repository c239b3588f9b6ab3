"""Classes that stand in for rare and unknown words, judged by their spelling (chapter 13)."""

#: English endings that hint at a part of speech. The first that fits is taken.
SUFFIXES = ("ss", "us", "s", "ed", "ing", "ion", "er", "est", "ly", "ity", "y", "al", "ive", "ble")


def word_class(word: str, first: bool = False) -> str:
    """Return a word's class. ``first`` says if it begins its sentence.

    >>> word_class("blorking"), word_class("Zorp"), word_class("3.14")
    ('<unk-lower-ing>', '<unk-capital>', '<unk-digit>')
    """
    features = ["unk"]
    if word[:1].isupper():
        capital = "first" if first else "capital"
        features.append("upper" if word.isupper() else capital)
    elif any(map(str.isalpha, word)):
        features.append("lower")
    if any(map(str.isdigit, word)):
        features.append("digit")
    if "-" in word:
        features.append("dash")
    endings = SUFFIXES if word[:1].islower() or first else SUFFIXES[:3]
    features += [end for end in endings if word[2:].endswith(end)][:1]
    return f"<{'-'.join(features)}>"
