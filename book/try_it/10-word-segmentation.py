import numpy as np

SYLLABLES = ["ba", "di", "ku", "mo", "ne", "ta"]
ALPHA, P_STOP = 3, 0.4
N_WORDS = 48


def story(rng):
    """Return a list of words."""
    words = []
    for seen in range(N_WORDS):
        if rng.random() < seen / (seen + ALPHA):
            words.append(words[rng.integers(seen)])
        else:
            length = rng.geometric(P_STOP)
            words.append("".join(rng.choice(SYLLABLES, length)))
    return words


words = story(np.random.default_rng())
for gap in ("", " "):
    for start in range(0, N_WORDS, 4):
        print(gap.join(words[start : start + 4]))
    print()
