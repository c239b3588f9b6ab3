import numpy as np

ALPHA_HEADS, ALPHA_TAILS = 2, 2
N_FLIPS = 20


def story(rng):
    """Choose a coin, then count its heads."""
    bias = rng.beta(ALPHA_HEADS, ALPHA_TAILS)
    return bias, rng.binomial(N_FLIPS, bias)


rng = np.random.default_rng()
print("bias  heads")
for bias, heads in sorted(story(rng) for _ in range(12)):
    print(f"{bias:.2f}  {heads:2} {'█' * heads}")
