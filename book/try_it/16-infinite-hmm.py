import textwrap

import numpy as np

GAMMA, ALPHA = 4, 3
LENGTH = 200
N_STATES = 500  # enough to pass for infinity


def story(rng):
    """Return a sequence of states. The start has a row of its own."""
    beta = rng.dirichlet(np.full(N_STATES, GAMMA / N_STATES))
    beta = np.sort(beta)[::-1]  # so that A is the commonest
    rows, states = {}, ["start"]
    for _ in range(LENGTH):
        if states[-1] not in rows:  # draw a row when it is first needed
            rows[states[-1]] = rng.dirichlet(ALPHA * beta + 1e-12)
        states.append(rng.choice(N_STATES, p=rows[states[-1]]))
    return states[1:]


states = story(np.random.default_rng())
letters = "".join(chr(65 + k) if k < 26 else "+" for k in states)
print(textwrap.fill(letters, 40))
print(len(set(states)), "states")
