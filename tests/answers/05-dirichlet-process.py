from tests.answers import Edit, Rewrite

POCKETS = """
    values = list(observations)
    for _ in range(n_draws):
        card = rng.uniform(0, len(values) + alpha)
        values.append(values[int(card)] if card < len(values) else draw_base(rng))
    return values[len(observations):]
"""
#: A value loses its count when the base draws it again.
FORGETFUL = """
    counts, values = Counter(observations), []
    for n in range(len(observations), len(observations) + n_draws):
        if rng.random() < alpha / (alpha + n):
            value = draw_base(rng)
            counts[value] = 0
        else:
            value = [*counts.elements()][rng.integers(counts.total())]
        counts[value] += 1
        values.append(value)
    return values
"""
PRIOR = "def sample_dp(n_draws, alpha, draw_base, rng):\n    observations = []"
POSTERIOR = "def sample_posterior(observations, n_draws, alpha, draw_base, rng):"

WRONG = {
    "interval_moments": [
        Edit("(total + 1)", "(alpha + 1)", named="prior's concentration"),
        Edit("(total + 1)", "total", named="too small by 1"),
        Edit("low < x", "low <= x"),
        Edit("alpha * (high - low)", "(high - low)"),
    ],
    "log_prob_text": [
        Edit("(len(word) - 1)", "len(word)", named="L - 1 times"),
        Edit("counts[word] + alpha * base", "counts[word] or alpha * base"),
        Edit("(i + alpha)", "(i + 1 + alpha)"),
        Edit("(counts[word] + alpha * base) / (i + alpha)", "base", named="no cache"),
        Edit("26 ** len(word)", "np.int64(26) ** len(word)"),
    ],
    "break_stick": [
        Edit("rng.beta(1, alpha)", "rng.beta(alpha, 1)", named="swapped"),
        Edit("left * rng.beta", "rng.beta", named="more than 1"),
        Edit("return weights", "return [*weights, left]", named="not needed"),
        Edit("return weights", "return [weight / sum(weights) for weight in weights]"),
        Edit("return weights", "return sorted(weights, reverse=True)"),
        Edit("left >= tolerance", "left >= tolerance and len(weights) < 1000"),
    ],
    "lazy_draw": [
        Edit("(1 - covered) * ", "", named="overrun"),
        Edit("rng.beta(1, alpha)", "rng.beta(alpha, 1)"),
        Edit("dart < covered", "rng.random() < covered"),
        Edit(
            "k == len(weights):",
            "k == len(weights):\n            dart = 0",
            named="beyond the next piece",
        ),
        Edit("atoms[k], weights, atoms", "atoms[k], weights[: k + 1], atoms[: k + 1]", "Keep the"),
        Edit(
            "covered += weights[k]", "covered += weights[k] * (atoms[k] not in atoms[:k] or k > 2)"
        ),
        Edit(
            "atoms.append(draw_base(rng))",
            "tries = [draw_base(rng) for _ in range(100)]\n"
            "            atoms.append(min(tries, key=atoms.__contains__))",
        ),
    ],
    "sample_dp": [
        Edit("lazy_draw(weights, atoms,", "lazy_draw([], [],", named="a G of its own"),
        Edit("alpha, draw_base, rng)\n", "alpha + 1, draw_base, rng)\n"),
        Edit("return values", "return sorted(values)"),
        Rewrite(PRIOR + POCKETS.replace("values[int(card)]", "rng.choice(sorted(set(values)))")),
        Rewrite(
            """
            def sample_dp(n_draws, alpha, draw_base, rng):
                fractions = np.append(rng.beta(1, alpha, 99), 1)
                weights = fractions * np.append(1, np.cumprod(1 - fractions[:-1]))
                chosen = rng.choice(100, n_draws, p=weights).tolist()
                atoms = {k: draw_base(rng) for k in set(chosen)}
                return [atoms[k] for k in chosen]
            """
        ),
        Rewrite(PRIOR + FORGETFUL),
    ],
    "sample_posterior": [
        Edit("n_draws, alpha + n_seen,", "n_draws, alpha,", named="alpha + N"),
        Edit("n_draws, alpha + n_seen,", "n_draws, alpha + len(set(observations)),"),
        Edit("n_seen, new_base, rng)", "n_seen, draw_base, rng)"),
        Edit("n_seen = len", "observations = sorted(set(observations))\n    n_seen = len", "times"),
        Edit(
            "sample_dp(n_draws, alpha + n_seen, new_base, rng)",
            "[new_base(rng) for _ in range(n_draws)]",
            named="a G of its own",
        ),
        Rewrite(POSTERIOR + FORGETFUL),
    ],
}

ALSO_RIGHT = {
    "break_stick": [
        Rewrite(
            """
            def break_stick(alpha, tolerance, rng):
                left = [1.0]
                while left[-1] > tolerance:
                    left.append(left[-1] * rng.random() ** (1 / alpha))
                return -np.diff(left)
            """
        )
    ],
    "lazy_draw": [
        Rewrite(
            """
            def lazy_draw(weights, atoms, alpha, draw_base, rng):
                if rng.random() < sum(weights):
                    k = rng.choice(len(weights), p=np.array(weights) / sum(weights))
                    return atoms[k], weights, atoms
                while True:
                    fraction = 1 - rng.beta(alpha, 1)
                    weights = [*weights, fraction * (1 - sum(weights))]
                    atoms = [*atoms, draw_base(rng)]
                    if rng.random() < fraction:
                        return atoms[-1], np.array(weights), atoms
            """
        )
    ],
    "sample_dp": [Rewrite(PRIOR + POCKETS)],
    "sample_posterior": [Rewrite(POSTERIOR + POCKETS)],
}
