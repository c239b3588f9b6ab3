import numpy as np

GAMMA, ALPHA = 2, 3
P_EMIT, N_TREES = 0.6, 8  # keep P_EMIT above 0.5, or trees may never end
K = 60  # enough symbols to pass for infinity


def story(rng):
    """Return trees, as (symbol,) or (symbol, left, right)."""
    beta = np.sort(rng.dirichlet(np.full(K, GAMMA / K)))[::-1]
    base, rules = np.outer(beta, beta).ravel(), {}

    def grow(symbol, must_branch=False):
        if rng.random() < P_EMIT and not must_branch:
            return (symbol,)
        if symbol not in rules:  # its distribution over pairs of children
            rules[symbol] = rng.dirichlet(ALPHA * base + 1e-12)
        left, right = divmod(int(rng.choice(K * K, p=rules[symbol])), K)
        return symbol, grow(left), grow(right)

    return [grow(0, must_branch=True) for _ in range(N_TREES)]


for tree in story(np.random.default_rng()):
    print(str(tree).replace(",", ""))
