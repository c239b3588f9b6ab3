import textwrap

import numpy as np

WORDS = "we the people of a more perfect union and peace law war".split()
ORDER, LENGTH = 3, 80
STRENGTH, DISCOUNT = 1, 0.7


def next_word(context, franchise, rng):
    dishes, sizes = franchise.setdefault(context, ([], []))
    weights = (
        np.append(sizes, STRENGTH + DISCOUNT * (len(sizes) + 1)) - DISCOUNT
    )
    table = rng.choice(len(weights), p=weights / weights.sum())
    if table == len(sizes):  # a new table asks the shorter context
        above = context and next_word(context[1:], franchise, rng)
        dishes.append(above or rng.choice(WORDS))
        sizes.append(0)
    sizes[table] += 1
    return dishes[table]


def story(rng):
    franchise, text = {}, ["<s>"] * ORDER
    for _ in range(LENGTH):
        text.append(next_word(tuple(text[-ORDER:][1:]), franchise, rng))
    return text[ORDER:]


print(textwrap.fill(" ".join(story(np.random.default_rng())), 40))
