import numpy as np

RULES = {"S": ["N V"], "V": ["sleep", "chase N", "fear N"]}
RULES["N"] = ["cats", "dogs", "owls", "old N"]
ALPHA, P_STOP, N_SENTENCES = 2, 0.5, 12


def grow(label, rng):
    """Draw from the base. A label that is left is on the frontier."""
    rule = rng.choice(RULES[label]).split()
    goes_on = [x in RULES and rng.random() > P_STOP for x in rule]
    return " ".join(
        grow(x, rng) if g else x for x, g in zip(rule, goes_on, strict=True)
    )


def story(rng):
    used = {label: [] for label in RULES}

    def derive(label):
        old = used[label]
        is_old = rng.random() < len(old) / (len(old) + ALPHA)
        old.append(rng.choice(old) if is_old else grow(label, rng))
        parts = [derive(x) if x in RULES else x for x in old[-1].split()]
        return f"[{' '.join(parts)}]"

    return [derive("S") for _ in range(N_SENTENCES)]


print(*story(np.random.default_rng()), sep="\n")
