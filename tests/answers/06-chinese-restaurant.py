from tests.answers import Edit, Rewrite

WRONG = {
    "log_partition_prob": [
        Edit("math.lgamma(size)", "math.lgamma(size + 1)", named="joined nobody"),
        Edit("math.log(alpha) + ", "", named="factor of alpha"),
        Edit(
            "math.lgamma(alpha) - math.lgamma(alpha + len(z))",
            "math.lgamma(alpha + 1) - math.lgamma(alpha + len(z) + 1)",
            named="off by one",
        ),
        Edit("math.lgamma(size)", "math.log(math.gamma(size))"),
    ],
    "sample_partition": [
        Edit("[*sizes, alpha]", "[1] * len(sizes) + [alpha]", named="its size"),
        Edit("[*sizes, alpha]", "[*sizes, 1]", named="should have alpha"),
        Edit("[*sizes, alpha]", "[len(z) / len(sizes) for _ in sizes] + [alpha]"),
        Edit("sizes.append(0)", "sizes.append(1)"),
        Edit("z.append(k)", "z.append(k + 1)", named="Number the tables"),
        Edit("alpha], rng)", "alpha], np.random)", named="Draw everything from rng"),
    ],
    "table_count_probs": [
        Edit("[1 - opens, opens]", "[opens, 1 - opens]", named="swapped"),
        Edit("return probs", "return probs[1:]", named="0 tables"),
        Edit("seated + alpha", "seated + 1 + alpha"),
    ],
    "concentration_posterior": [
        Edit("np.log(prior) + ", "np.zeros(len(prior)) + ", named="prior is not used"),
        Edit("np.log(prior)", "np.array(prior)", named="logarithm first"),
        Edit("logs - logs.max()", "logs"),
        Edit("weights / weights.sum()", "weights"),
    ],
    "sample_meal": [
        Edit("dishes[k] for k in z", "menu[draw_index(chances, rng)] for k in z", "same word"),
        Edit("list(base.values())", "[1] * len(base)", named="equally likely"),
        Edit("return z,", "return [menu.index(dishes[k]) for k in z],"),
        Edit("list(base),", "sorted(base),"),
        Edit("list(base.values())", "sorted(base.values(), reverse=True)"),
    ],
    "reseat": [
        Edit("alpha * base[words[i]]", "alpha", named="base probability"),
        Edit(
            "[*sizes.values(), ",
            "[*(size + (k == z[i]) for k, size in sizes.items()), ",
            named="still counted",
        ),
        Edit("[*sizes.values(), ", "[*(size > 0 for size in sizes.values()), ", named="its size"),
        Edit("for i in order", "for i in sorted(order)", named="given order"),
        Edit("for i in order", "for i in range(len(z))"),
        Edit("unused += 1", "unused = len(set(z))", named="not in use"),
        Edit("        sizes[z[i]] += 1\n", ""),
        Edit("for i in order", "for i in []"),
        Edit("for i in order", "for i in order[::-1]"),
        Edit("for i in order", "for i in dict.fromkeys(order)", named="repeat"),
        Edit("        unused += 1", "        del sizes[-1]\n        unused += 1"),
        Edit("sizes[z[i]] -= 1", "sizes[z[i]] -= 1\n        sizes[-1] += sizes[-1] > 0"),
        Edit("unused = max(z, default=0)", "unused = len(z) - 1", named="not in use"),
        Edit("unused += 1", "unused = i + 10**6"),
    ],
}

ALSO_RIGHT = {
    "sample_partition": [
        Rewrite(
            """
            def sample_partition(n, alpha, rng):
                z = np.zeros(n, dtype=int)
                for i in range(1, n):
                    card = rng.uniform(0, i + alpha)
                    z[i] = z[int(card)] if card < i else z.max() + 1
                return z
            """
        )
    ],
    "table_count_probs": [
        Rewrite(
            """
            def table_count_probs(n, alpha):
                row = [1]
                for i in range(n):
                    row = [i * same + fewer for same, fewer in zip(row + [0], [0] + row)]
                total = math.lgamma(alpha + n) - math.lgamma(alpha)
                return [
                    math.exp(math.log(s) + t * math.log(alpha) - total) if s else 0
                    for t, s in enumerate(row)
                ]
            """
        )
    ],
    "sample_meal": [
        Rewrite(
            """
            def sample_meal(n, base, alpha, rng):
                z, words = [], []
                for i in range(n):
                    j = int(rng.uniform(0, i + alpha))
                    fresh = list(base)[draw_index(list(base.values()), rng)]
                    z.append(z[j] if j < i else i)
                    words.append(words[j] if j < i else fresh)
                return z, words
            """
        )
    ],
    "reseat": [
        Rewrite(
            """
            def reseat(words, z, order, base, alpha, rng):
                z = list(z)
                for i in order:
                    others = [j for j, word in enumerate(words) if word == words[i] and j != i]
                    card = rng.uniform(0, len(others) + alpha * base[words[i]])
                    z[i] = z[others[int(card)]] if card < len(others) else min(z) - 1
                return z
            """
        )
    ],
}
