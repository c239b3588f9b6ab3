from tests.answers import Edit, Rewrite

PROBABILITIES = "seating_probabilities(i, data, labels, alpha, log_f)"

WRONG = {
    "log_student": [
        Edit("s_n * (kappa_n + 1) / kappa_n", "s_n", named="uncertainty about the mean"),
        Edit("(kappa_n + 1) / kappa_n", "(kappa_n + 1) / kappa_n / nu_n", named="divided by nu_n"),
        Edit("kappa + n, nu + n", "kappa + n, nu", named="nu has not grown"),
        Edit(" + kappa * n / kappa_n * (mean - m) ** 2", ""),
        Edit("sum(members) / n if n else 0.0", "sum(members) / n"),
        Edit("math.lgamma(nu_n / 2)", "math.log(math.gamma(nu_n / 2))"),
    ],
    "seating_probabilities": [
        Edit("if j != i:", "if True:", named="still at its table"),
        Edit("math.log(len(tables[k])) + ", "", named="sizes"),
        Edit("math.log(alpha) + ", "", named="alpha is not used"),
        Edit("sorted(tables)", "tables"),
        Edit("max(logs)", "0"),
        Edit("max(logs)", "logs[-1]"),
        Edit("sorted(tables)", "set(tables)"),
        Edit("j != i", "data[j] != data[i]"),
        Edit("append(data[j])", "append(np.array(data)[j])"),
    ],
    "log_density": [
        Edit("np.logaddexp.reduce(logs) - math.log(len(samples))", "np.mean(logs)", "logarithms"),
        Edit(" - math.log(len(samples))", "", named="Average them"),
        Edit("len(data) + alpha", "len(data) - 1 + alpha", named="all N observations"),
        Edit("[math.log(alpha) + log_f(x, [])]", "[]"),
        Edit("np.logaddexp.reduce(terms)", "np.log(np.exp(terms).sum())"),
        Edit("    logs =", "    samples = set(map(tuple, samples))\n    logs ="),
        Edit(
            "    logs = [given(labels) for labels in samples]",
            "    known = {tuple(sorted(z)): given(z) for z in samples}\n"
            "    logs = [known[tuple(sorted(z))] for z in samples]",
        ),
    ],
    "summarise": [
        Edit("return matrix,", "return together.sum(axis=0),", named="These are counts"),
        Edit("losses.argmin()", "losses.argmax()", named="squared differences"),
        Edit("int(losses.argmin())", "samples.index(max(samples, key=samples.count))"),
        Edit("int(losses.argmin())", "samples[losses.argmin()]", named="an index"),
    ],
    "log_split_ratio": [
        Edit(" - log_q", "", named="is missing"),
        Edit(" - log_q", " + log_q", named="Divide by it"),
        Edit("math.log(len(part)) + ", "", named="sizes"),
        Edit("math.log(alpha) + ", "", named="alpha is not used"),
        Edit("math.lgamma(len(members))", "math.lgamma(len(members) + 1)"),
    ],
    "gibbs_sweep": [
        Edit("labels, alpha, log_f)", "labels, 1, log_f)", named="alpha is not used"),
        Edit(
            "labels, alpha, log_f)",
            "labels, alpha, lambda x, m: log_f(x, m) - math.log(len(m) or 1))",
            named="sizes",
        ),
        Edit("max(labels) + 1", "len(places)", named="label that is in use"),
        Edit("in order:", "in sorted(order):", named="given order"),
        Edit("in order:", "in range(len(data)):"),
        Edit("in order:", "in []:"),
        Edit("rng.multinomial(1, probabilities).argmax()", "np.argmax(probabilities)"),
        Edit("rng.multinomial", "np.random.multinomial", named="Draw everything from rng"),
        Rewrite(
            f"""
            def gibbs_sweep(data, labels, order, alpha, log_f, rng):
                new = list(labels)
                for i in order:
                    places = [*sorted(set(labels[:i] + labels[i + 1 :])), max(new + labels) + 1]
                    new[i] = places[rng.multinomial(1, {PROBABILITIES}).argmax()]
                return new
            """
        ),
        Edit("in order:", "in order[::-1]:"),
        Edit("in order:", "in dict.fromkeys(order):", named="repeat"),
        Edit("sorted(set(", "list(set("),
    ],
}

ALSO_RIGHT = {
    "log_split_ratio": [
        Rewrite(
            """
            def log_split_ratio(values, sides, alpha, log_f):
                a, b = values[:1], values[1:2]
                total = np.log(alpha) + log_f(b[0], []) - log_f(b[0], a)
                for x, side in list(zip(values, sides))[2:]:
                    apart = special.logsumexp([log_f(x, a), log_f(x, b)], b=[len(a), len(b)])
                    total += apart - np.log(len(a + b)) - log_f(x, a + b)
                    (b if side else a).append(x)
                return total
            """
        )
    ],
    "gibbs_sweep": [
        Rewrite(
            """
            def gibbs_sweep(data, labels, order, alpha, log_f, rng):
                for i in order:
                    labels[i] = -1
                    scores = {max(labels) + 1: math.log(alpha) + log_f(data[i], [])}
                    for k in set(labels) - {-1}:
                        members = [x for x, label in zip(data, labels) if label == k]
                        scores[k] = math.log(len(members)) + log_f(data[i], members)
                    labels[i] = max(scores, key=lambda k: scores[k] + rng.gumbel())
                return np.unique(labels, return_inverse=True)[1]
            """
        )
    ],
}
