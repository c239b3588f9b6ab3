import numpy as np

ALPHA, DISCOUNT = 5, 0.0
N_CUSTOMERS = 100_000


def story(rng):
    """Return the number of tables after each arrival."""
    tables = [1]
    for seated, dart in enumerate(rng.random(N_CUSTOMERS - 1), start=1):
        opens = (ALPHA + DISCOUNT * tables[-1]) / (ALPHA + seated)
        tables.append(tables[-1] + int(dart < opens))
    return tables


tables = story(np.random.default_rng())
print("customers  tables")
for n in 10 ** np.arange(1, int(np.log10(N_CUSTOMERS)) + 1):
    bar = "█" * round(25 * tables[n - 1] / tables[-1])
    print(f"{n:9} {tables[n - 1]:7} {bar}")
