from tests.answers import Edit, Rewrite

WRONG = {
    "rule_probabilities": [
        Edit("labels[rule[0]] for", "labels.total() for", named="own label"),
        Edit("list(trees)", "list(set(trees))"),
        Edit("node[1:]", "node[1:2]"),
        Edit("len(node) == 3", "len(node[1]) > 1"),
    ],
    "inside_chart": [
        Edit("chart[k, j] @ chart[i, k]", "chart[i, k] @ chart[k, j]", named="swapped"),
        Edit("chart[i, j] +=", "chart[i, j] ="),
        Edit("range(2, n + 1)", "range(2, n)"),
        Edit("chart[i, j] += binary", "chart[i, j] += (not np.allclose(chart[i, k], 0)) * binary"),
    ],
    "best_tree": [
        Edit("best[i, k], best[k, j]", "best[k, j], best[i, k]", named="weighs"),
        Edit("> best[i, j, a]", "> 0", named="weighs"),
        Edit("trees[0, n, 0] if best[0, n, 0] > 0 else None", "trees.get((0, n, 0))", named="None"),
        Edit("return trees[0, n, 0]", "return trees[0, n, best[0, n].argmax()]", named="root"),
    ],
    "sample_tree": [
        Edit("binary[a] * lefts * rights", "binary[a] * (lefts * rights > 0)"),
        Edit("binary[a] * lefts * rights", "lefts * rights"),
        Edit("binary[a]", "binary[a].T"),
        Edit("k = i + 1 + split", "k = rng.integers(i + 1, j)"),
        Edit(
            "    def grow(a, i, j):",
            "    known = {}\n"
            "    def grow(a, i, j):\n"
            "        return known.setdefault((a, *words[i:j]), draw(a, i, j))\n"
            "    def draw(a, i, j):",
        ),
    ],
    "pair_weights": [
        Edit("np.exp(digamma(posterior) - digamma(totals))", "posterior / totals", named="mean"),
        Edit("posterior.sum(", "counts.sum("),
        Edit("axis=(1, 2), ", "", named="its own total"),
        Edit("alpha * np.outer(beta_left, beta_right)", "alpha / counts[0].size"),
    ],
    "expected_counts": [
        Edit("counts[rule] += outside", "counts[rule] = outside"),
        Edit("above.sum(axis=0) @ right", "above.sum(axis=(0, 2))"),
        Edit("total = up(tree)[0]", "total = up(tree).sum()"),
        Edit("np.outer(left, right) / total", "np.outer(left, right)"),
    ],
    "mean_field_update": [
        Edit("times * array", "array", named="counts twice"),
        Edit("new[rule][:, None, None] * pairs", "pairs"),
        Edit("eta + array", "1 + array"),
        Edit(
            "np.exp(digamma(uses[rule]) - digamma(totals[rule[0]]))", "uses[rule] / totals[rule[0]]"
        ),
    ],
}

ALSO_RIGHT = {
    "sample_tree": [
        Rewrite(
            """
            def sample_tree(words, chart, binary, rng, a=0, i=0, j=None):
                j = len(words) if j is None else j
                if j - i == 1:
                    return [a, words[i]]
                ks = np.arange(i + 1, j)
                options = np.einsum("bc,kb,kc->kbc", binary[a], chart[i, ks], chart[ks, j])
                race = options / rng.exponential(size=options.shape)
                n, b, c = np.unravel_index(race.argmax(), race.shape)
                right = sample_tree(words, chart, binary, rng, c, ks[n], j)
                return [a, sample_tree(words, chart, binary, rng, b, i, ks[n]), right]
            """
        )
    ],
}
