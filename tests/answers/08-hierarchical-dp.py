from tests.answers import Edit, Rewrite

FROM_PARENT = "dish_probability(tables, parents, alphas, base, parents[r], dish)"
PICK = "position, table = rng.random() * sum(sizes), 0"

WRONG = {
    "topic_probabilities": [
        Edit("sum()) / n_words", "sum())", named="1 / V"),
        Edit(" * (1 - beta.sum())", "", named="unused weight"),
        Edit("in_document + alpha * beta", "in_document"),
        Edit("in_document + alpha * beta", "in_document + beta"),
        Edit("weights / weights.sum()", "weights"),
    ],
    "draw_tables": [
        Edit("alpha * beta", "alpha + 0 * beta", named="not alpha"),
        Edit("doc_topic.tolist()", "[doc_topic.sum(axis=0)]", named="restaurant of its own"),
        Edit("seated + weight", "seated + 1 + weight", named="Count from 0"),
        Edit("alpha * beta", "alpha * beta / beta.sum()"),
        Edit("rng.random()", "np.random.random()", named="Draw everything from rng"),
    ],
    "dish_probability": [
        Edit(FROM_PARENT, "base[dish]", named="parent's prediction"),
        Edit("sum(tables[r].get", "len(tables[r].get"),
        Edit("base, parents[r], dish", "base, 0 if r else None, dish"),
        Edit("if r is None:", "if not r:"),
        Edit("tables[r].get(", "tables[r].setdefault(", named="changed tables"),
    ],
    "log_franchise": [
        Edit("len(sizes) * math.log", "0 * math.log", named="dishes are missing"),
        Edit(
            "for dish, sizes in tables[0].items()",
            "for t in tables for dish, sizes in t.items()",
            "root",
        ),
        Edit("len(sizes) * math.log", "sum(sizes) * math.log", named="not by each customer"),
        Edit("math.lgamma(size)", "math.lgamma(size + 1)"),
        Edit("math.lgamma(size)", "math.log(math.gamma(size))"),
    ],
    "seat": [
        Edit(FROM_PARENT, "base[dish]"),
        Edit(FROM_PARENT, "1"),
        Edit("base, parents[r], dish", "base, r, dish"),
        Edit("base, parents[r], dish", "base, 0 if r else None, dish"),
        Edit("r = parents[r]", "r = None", named="too few customers"),
        Edit(
            "                return tables", "                sizes = []; break", named="too many"
        ),
        Edit("sizes[table] += 1", "sizes[rng.integers(len(sizes))] += 1"),
        Edit("rng.random()", "np.random.random()", named="Draw everything from rng"),
        Edit(
            "    while r",
            "    tables = [{k: [*menu[k]] for k in menu} for menu in tables]\n    while r",
            "copy",
        ),
        Edit(
            "        sizes.append(1)",
            "        if alphas[r] * from_parent in sizes:\n"
            "            sizes[sizes.index(alphas[r] * from_parent)] += 1\n"
            "            break\n"
            "        sizes.append(1)",
        ),
    ],
    "unseat": [
        Edit(PICK, "position, table = 0, rng.integers(len(sizes))", named="every customer"),
        Edit(PICK, "position, table = 0, -1"),
        Edit("r = parents[r]", "r = None", named="too many customers"),
        Edit("del sizes[table]", "pass", named="Remove a table that is empty"),
        Edit("            break", "            r = parents[r]; continue", named="too few"),
        Edit("r = parents[r]", "r = r - 1 if r else None"),
    ],
}

ALSO_RIGHT = {
    "draw_tables": [
        Rewrite(
            """
            def draw_tables(doc_topic, beta, alpha, rng):
                seated = np.arange(doc_topic.max())[:, None]
                customers = (doc_topic[:, None, :] > seated).sum(axis=0)
                return rng.binomial(customers, 1 / (1 + seated / (alpha * beta))).sum(axis=0)
            """
        )
    ],
    "seat": [
        Rewrite(
            """
            def seat(tables, parents, alphas, base, r, dish, rng):
                up = parents[r]
                p = base[dish] if up is None else dish_probability(
                    tables, parents, alphas, base, up, dish
                )
                weights = np.array([alphas[r] * p, *tables[r].get(dish, [])])
                choice = np.argmin(rng.exponential(size=len(weights)) / weights)
                if choice:
                    tables[r][dish][choice - 1] += 1
                    return tables
                tables[r][dish] = [1, *tables[r].get(dish, [])]
                return tables if up is None else seat(tables, parents, alphas, base, up, dish, rng)
            """
        )
    ],
    "unseat": [
        Rewrite(
            """
            def unseat(tables, parents, r, dish, rng):
                sizes = tables[r][dish]
                seats = np.repeat(np.arange(len(sizes)), sizes)
                size = sizes.pop(seats[rng.integers(len(seats))])
                if size > 1:
                    sizes.append(size - 1)
                elif parents[r] is not None:
                    unseat(tables, parents, parents[r], dish, rng)
                return tables
            """
        )
    ],
}
