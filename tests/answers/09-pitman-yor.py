from tests.answers import Edit, Rewrite

ALL_TABLES = "sum(map(len, tables.values()))"

WRONG = {
    "log_seating_prob": [
        Edit("lgamma(size - discount)", "lgamma(size + 1 - discount)", named="joined nobody"),
        Edit(" - math.lgamma(1 - discount)", ""),
        Edit("range(1, len(sizes))", "range(1, len(sizes) + 1)"),
        Edit("if not sizes", "if not sizes or alpha <= 0"),
    ],
    "expected_new_tables": [
        Edit("return tables - len(sizes)", "return tables", named="old tables"),
        Edit("discount * tables", "0", named="discount is not used"),
        Edit("discount * tables", "discount * len(sizes)", named="newcomers open"),
        Edit(" if seated else 1", ""),
    ],
    "sample_weights": [
        Edit("range(1, n_sticks + 1)", "range(n_sticks)", named="counted from 1"),
        Edit("1 - discount, alpha + k * discount", "1, alpha", named="discount is not used"),
        Edit("k * discount", "discount"),
        Edit("k * discount", "(k + 1) * discount", named="The first break"),
        Edit("left -= weights[-1]", "left *= 1 - weights[-1]"),
        Edit(
            "left -= weights[-1]",
            "left -= weights[-1]\n        if left < 1e-12:\n            break",
            named="weights",
        ),
    ],
    "predictive": [
        Edit(ALL_TABLES, "len(own)", named="every dish"),
        Edit("discount * len(own)", "discount * bool(own)", named="not once"),
        Edit(ALL_TABLES, "len(tables)", named="counts dishes"),
        Edit("if not tables", "if False"),
    ],
    "seat": [
        Edit(ALL_TABLES, "len(own)", named="every dish"),
        Edit(ALL_TABLES, "len(tables)", named="counts dishes"),
        Edit(" * base_prob", "", named="base probability"),
        Edit("size - discount", "size", named="not taken"),
        Edit("return tables, opened", "return tables, False", named="cannot happen"),
        Edit(
            "(alpha + discount * sum(map(len, tables.values()))) * base_prob",
            "alpha * base_prob + discount * sum(map(len, tables.values()))",
            named="not only alpha",
        ),
        Edit("* base_prob", "* max(base_prob, 1e-6)"),
        Edit(
            "    opened = k == len(own)",
            "    weights = [size - discount for size in own] + [new]\n"
            "    k = weights.index(weights[k])\n"
            "    opened = k == len(own)",
        ),
    ],
    "unseat": [
        Edit("draw_index(own, rng)", "rng.integers(len(own))", named="picked uniformly"),
        Edit("del own[k]", "pass", named="no customers"),
        Edit("del tables[dish]", "pass", named="no tables"),
        Edit("return tables, closed", "return tables, not own"),
    ],
    "sweep": [
        Edit("in order:", "in dict.fromkeys(order):", named="repeat"),
        Edit("in order:", "in []:"),
        Edit("base[dish]", "1"),
        Rewrite(
            """
            def sweep(tables, order, base, alpha, discount, rng):
                for dish in order:
                    seat(tables, dish, base[dish], alpha, discount, rng)
                    unseat(tables, dish, rng)
                return tables
            """
        ),
    ],
}

ALSO_RIGHT = {
    "expected_new_tables": [
        Rewrite(
            """
            def expected_new_tables(sizes, n_more, alpha, discount):
                if n_more == 0:
                    return 0
                if not sizes:
                    return 1 + expected_new_tables([1], n_more - 1, alpha, discount)
                start = alpha + sum(sizes)
                if discount == 0:
                    return np.sum(alpha / (start + np.arange(n_more)))
                top = math.lgamma(start + discount + n_more) - math.lgamma(start + discount)
                bottom = math.lgamma(start + n_more) - math.lgamma(start)
                return (len(sizes) + alpha / discount) * math.expm1(top - bottom)
            """
        )
    ],
    "sample_weights": [
        Rewrite(
            """
            def sample_weights(n_sticks, alpha, discount, rng):
                kept = rng.beta(alpha + discount * np.arange(1, n_sticks + 1), 1 - discount)
                return -np.diff(np.cumprod([1, *kept]))
            """
        )
    ],
    "seat": [
        Rewrite(
            """
            def seat(tables, dish, base_prob, alpha, discount, rng):
                own = list(tables.get(dish, []))
                n = sum(map(sum, tables.values()))
                old = (sum(own) - discount * len(own)) / (n + alpha) if own else 0
                if rng.random() * predictive(tables, dish, base_prob, alpha, discount) >= old:
                    return {**tables, dish: [1, *own]}, True
                own[draw_index([size - discount for size in own], rng)] += 1
                return {**tables, dish: own}, False
            """
        )
    ],
    "unseat": [
        Rewrite(
            """
            def unseat(tables, dish, rng):
                own = np.array(tables.pop(dish))
                own[np.searchsorted(own.cumsum(), rng.integers(own.sum()), side="right")] -= 1
                if own.any():
                    tables[dish] = own[own > 0]
                return tables, (own == 0).any()
            """
        )
    ],
    "sweep": [
        Rewrite(
            """
            def sweep(tables, order, base, alpha, discount, rng):
                if not order:
                    return tables
                fewer = unseat(tables, order[0], rng)[0]
                again = seat(fewer, order[0], base[order[0]], alpha, discount, rng)[0]
                return sweep(again, order[1:], base, alpha, discount, rng)
            """
        )
    ],
}
