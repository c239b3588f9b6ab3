from tests.answers import Edit

CHOICE = "rng.random() < new / (old + new)"
NULL_SOURCE = 'math.prod(w for i, w in enumerate(model["null_source"]) if state[i] is None)'
DRAWS = 'draws_probability(draws, bases, model["counts"], model["alpha"])'
ONE_BY_ONE = (
    'math.prod(draws_probability([d], [b], model["counts"], model["alpha"]) '
    "for d, b in zip(draws, bases))"
)

WRONG = {
    "model1_probability": [
        Edit("[None, *source]", "source"),
        Edit(" / len(origins)", "", named="which is missing"),
        Edit("/ len(origins)", "/ max(1, len(source))", named="origins to divide by"),
        Edit("[None, *source]", "{None, *source}"),
    ],
    "model1_step": [
        Edit("[None, *source]", "source"),
        Edit("table[f][e] / total", "table[f][e]"),
        Edit("[None, *source]", "{None, *source}", named="counts twice"),
        Edit("for e in target", "for e in set(target)", named="A target word"),
        Edit("n / sum(row.values())", "n"),
    ],
    "hmm_log_likelihood": [
        Edit("{-1: 1.0}", "{0: 1.0}"),
        Edit("sum(p * jumps", "max(p * jumps"),
        Edit("weight / scale", "weight"),
        Edit("return log_likelihood", "return math.exp(log_likelihood)", named="logarithm"),
        Edit("return log_likelihood", "return math.log(math.exp(log_likelihood))"),
    ],
    "extract_blocks": [
        Edit("in_rows and in_rows == in_columns", "in_rows == in_columns"),
        Edit("in_rows == in_columns", "in_rows <= in_columns"),
        Edit("min(a + max_length, n)", "n", named="max_length is not used"),
        Edit(
            "in_rows == in_columns:",
            "in_rows == in_columns and {a, b - 1} <= {i for i, _ in links} "
            "and {c, d - 1} <= {j for _, j in links}:",
            named="words that have no link",
        ),
    ],
    "draws_probability": [
        Edit("total + k + alpha", "total + alpha", named="in the total"),
        Edit(" + draws[:k].count(pair)", "", named="sees its first draw"),
        Edit("alpha * base", "base"),
        Edit("counts.get(pair, 0)", "counts.setdefault(pair, 0)", named="changed counts"),
    ],
    "swap": [
        Edit(CHOICE, "rng.random() < new / old"),
        Edit(CHOICE, "rng.random() < old / (old + new)"),
        Edit('math.prod(model["link"][i][j] for i, j in links)', "1", named="link factors"),
        Edit(NULL_SOURCE, "1", named="null source"),
        Edit(DRAWS, ONE_BY_ONE, named="count each other"),
        Edit("if j is not None]", "if j]"),
        Edit("rng.random()", "np.random.random()", named="Draw everything from rng"),
        Edit("(old + new)", "(old + new + 1e-12)"),
    ],
    "toggle": [
        Edit(" or j in state", ""),
        Edit("state[i] is not None or ", ""),
        Edit(' * model["null_target"][j]', "", named="null target"),
        Edit('model["link"][i][j] * ', "", named="link factors"),
        Edit(" + rest.count(pair)", ""),
        Edit(" + len(rest)", ""),
        Edit("enumerate(state)", "enumerate(partners)"),
        Edit(" / (total + alpha)", ""),
        Edit("rest.count(pair)", "(pair in rest)"),
        Edit("(linked + apart)", "(linked + apart + 1e-12)"),
        Edit("state = list(partners)", "state = partners", named="changed one"),
    ],
}

ALSO_RIGHT = {
    "extract_blocks": [Edit("return blocks", "return sorted(blocks)")],
    "swap": [Edit(CHOICE, "rng.exponential() / new < rng.exponential() / old")],
    "toggle": [
        Edit(
            "rng.random() < linked / (linked + apart)", "rng.logistic() < math.log(linked / apart)"
        )
    ],
}
