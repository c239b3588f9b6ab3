from tests.answers import Edit, Rewrite

WHOLE_ALPHA = Edit("alpha / n_components", "alpha", named="alpha / K")
ACCEPT = "rng.random() < math.exp(min(0, log_ratio))"

#: A sweep that keeps its own counts and calls no earlier answer.
OWN_COUNTS = """
def collapsed_sweep(counts, labels, order, n_components, alpha, eta, rng):
    counts, labels = counts.tolist(), labels.tolist()
    sizes = [labels.count(k) for k in range(n_components)]
    seen = [[0] * len(counts[0]) for _ in sizes]

    def move(j, sign):
        seen[labels[j]] = [n + sign * c for n, c in zip(seen[labels[j]], counts[j])]

    def rising(start, steps):
        return math.lgamma(start + steps) - math.lgamma(start)

    for j in range(len(labels)):
        move(j, 1)
    for j in order:
        sizes[labels[j]] -= 1
        move(j, -1)
        logs = [
            math.log(size + alpha / n_components)
            + sum(rising(n + eta, c) for n, c in zip(row, counts[j]))
            - rising(sum(row) + len(row) * eta, sum(counts[j]))
            for size, row in zip(sizes, seen)
        ]
        labels[j] = int(np.argmax(logs + rng.gumbel(size=n_components)))
        sizes[labels[j]] += 1
        move(j, 1)
    return labels
"""


def own_counts(old, new, named=""):
    return Rewrite(Edit(old, new).source(OWN_COUNTS), named)


WRONG = {
    "count_components": [
        Edit("return sizes, word_counts", "return word_counts.sum(1), word_counts", "counts words"),
        Edit("    sizes =", "    n_components = max(labels) + 1\n    sizes =", named="Empty"),
        Edit("+= row", "= row"),
        Edit("+= row", "+= row > 0"),
        Edit("np.bincount(labels,", "np.bincount(labels[counts.any(axis=1)],"),
    ],
    "log_joint": [
        WHOLE_ALPHA,
        Edit("log_urn(sizes, alpha / n_components) + ", "", named="labels is missing"),
        Edit(" + math.lgamma(total)", ""),
        Edit("special.gammaln(seen + pseudocount)", "np.log(special.gamma(seen + pseudocount))"),
    ],
    "responsibilities": [
        Edit("np.log(weights) + ", "", named="weights are left out"),
        Edit("counts @", "(counts > 0) @", named="only once"),
        Edit("scaled / scaled.sum(axis=1, keepdims=True)", "np.exp(logs)", named="not normalised"),
        Edit(" - logs.max(axis=1, keepdims=True)", ""),
        Edit("logs.max(axis=1, keepdims=True)", "logs.max()"),
        Edit("np.log(word_probabilities)", "np.log(word_probabilities + 1e-15)"),
    ],
    "draw_parameters": [
        WHOLE_ALPHA,
        Edit("row + eta", "0 * row + eta", named="ignore the documents"),
        Edit("row + eta", "row + eta + 1"),
        Edit("rng.dirichlet(row + eta)", "(row + eta) / (row + eta).sum()"),
        Edit("sizes + alpha", "word_counts.sum(axis=1) + alpha"),
        Edit("weights = rng", "weights = np.random", named="Draw everything from rng"),
        Edit(
            "np.array([rng.dirichlet(row + eta) for row in word_counts])",
            "[*map(__import__('functools').cache(rng.dirichlet), map(tuple, word_counts + eta))]",
        ),
    ],
    "metropolis_hastings_step": [
        Edit(" + math.log(back / forward)", "", named="q(back) / q(forward)"),
        Edit("back / forward", "forward / back", named="upside down"),
        Edit(ACCEPT, "True", named="Every proposal"),
        Edit(ACCEPT, "log_ratio > 0"),
        Edit("min(0, log_ratio)", "log_ratio", named="OverflowError"),
        Edit("else state", "else metropolis_hastings_step(state, log_target, proposal, rng)"),
        Edit(ACCEPT, f"log_target[new] > log_target[state] or {ACCEPT}"),
        Edit("if back == 0:\n        return state", "back += 1e-12", named="Add nothing"),
        Edit("back == 0", "back < 1e-12"),
    ],
    "label_conditional": [
        WHOLE_ALPHA,
        Edit(
            "    sizes[labels[j]] -= 1\n    word_counts[labels[j]] -= counts[j]\n",
            "",
            named="Take it out",
        ),
        Edit("    sizes[labels[j]] -= 1\n", ""),
        Edit(
            "    scaled =",
            "    logs = np.log(sizes + alpha / n_components)\n"
            "    logs += np.log(seen / totals[:, None]) @ counts[j]\n"
            "    scaled =",
            named="rising factorials",
        ),
        Edit(" - logs.max()", ""),
        Edit("    seen =", "    labels[j] = 0\n    seen =", named="changed labels"),
    ],
    "collapsed_sweep": [
        Edit("in order", "in []", named="No label ever changes"),
        Edit("counts, current, j", "counts, labels, j", named="starting labels"),
        Edit("in order", "in sorted(order)", named="given order"),
        Edit("in order", "in dict.fromkeys(order)"),
        Edit("in order", "in rng.permutation(order)"),
        Edit("rng.choice(n_components, p=probabilities)", "np.argmax(probabilities)"),
        own_counts("alpha / n_components", "alpha", named="alpha / K"),
        own_counts("len(row) * eta", "eta"),
        own_counts("math.lgamma(start + steps) - math.lgamma(start)", "steps * math.log(start)"),
        own_counts("size + alpha", "size + (row is seen[labels[j]]) + alpha"),
        Edit("in order", "in order[::-1]"),
        Edit("in order", "in [j for j in order if counts[j].any()]"),
    ],
}

ALSO_RIGHT = {
    "draw_parameters": [
        Rewrite(
            """
            def draw_parameters(counts, labels, n_components, alpha, eta, rng):
                members = np.eye(n_components)[labels]
                words = rng.gamma(members.T @ counts + eta)
                weights = rng.gamma(members.sum(axis=0) + alpha / n_components)
                return list(weights / weights.sum()), words / words.sum(axis=1, keepdims=True)
            """
        )
    ],
    "metropolis_hastings_step": [
        Rewrite(
            """
            def metropolis_hastings_step(state, log_target, proposal, rng):
                new = rng.multinomial(1, proposal[state]).argmax()
                flows = log_target[:, None] + np.log(proposal)
                return new if rng.exponential() > flows[state, new] - flows[new, state] else state
            """
        )
    ],
    "label_conditional": [
        Rewrite(
            """
            def label_conditional(counts, labels, j, n_components, alpha, eta):
                options = np.tile(labels, (n_components, 1))
                options[:, j] = range(n_components)
                logs = [log_joint(counts, z, n_components, alpha, eta) for z in options]
                return special.softmax(logs)
            """
        )
    ],
    "collapsed_sweep": [Rewrite(OWN_COUNTS)],
}
