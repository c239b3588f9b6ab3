from tests.answers import Edit, Rewrite

PARENT = "base = predict(franchise, context[1:], word, discounts, strengths, n_words)"
ADD = "franchise = add_token(franchise, context, word, discounts, strengths, n_words, rng)"
SWEEP = "franchise = sweep(franchise, events, discounts, strengths, n_words, rng)"
ONE_LEVEL = "[discounts[len(context)]] * 4, [strengths[len(context)]] * 4"

WRONG = {
    "predict": [
        Edit("context[1:]", "context[:-1]"),
        Edit("d * len(own)", "d * bool(own)"),
        Edit("d * n_tables", "d * len(restaurant)"),
        Edit("word, discounts, strengths, n_words)\n", f"word, {ONE_LEVEL}, n_words)\n", "its own"),
        Edit("        return base", "        return 1 / n_words"),
    ],
    "one_table_seating": [
        Edit("table[0] > 1", "False", named="should count tables"),
        Edit("in events:", "in set(events):", named="Repeats"),
        Edit("len(context) + 1", "len(context)"),
        Edit(
            "in events:", "in [e for e in events if all(e != (u[1:], w) for u, w in events if u)]:"
        ),
        Edit("context[start:]", "context[: len(context) - start]"),
    ],
    "perplexity": [
        Edit(
            "math.log(sum(each) / len(each))", "np.log(each).mean()", "samples' log probabilities"
        ),
        Edit("math.exp(-total / len(events))", "-total / len(events)", named="exponential"),
        Edit("math.exp(-total / len(events))", "math.exp(total) ** (-1 / len(events))"),
        Edit("math.exp(-total", "2 ** (-total"),
        Edit("sum(each) / len(each)", "sum(each) / len(each) + 1e-12"),
    ],
    "add_token": [
        Edit(PARENT, "base = 1 / n_words"),
        Edit("size - d for", "size for"),
        Edit("sum(map(len, restaurant.values()))", "len(own)"),
        Edit("    own.append(1)\n    if context:", "    own.append(1)\n    if False:", "parent"),
        Edit("own[k] += 1\n            return franchise", "own[k] += 1"),
        Edit("+ [new], rng)", "+ [new], np.random.default_rng())", "Draw everything from rng"),
        Edit(
            "        if k < len(own):",
            "        weights = [size - d for size in own] + [new]\n"
            "        k = weights.index(weights[k])\n"
            "        if k < len(own):",
        ),
    ],
    "remove_token": [
        Edit("draw_index(own, rng)", "rng.integers(len(own))", named="every customer"),
        Edit("        if context:", "        if False:", named="lose a customer"),
        Edit("        if context:", "        if context and not own:"),
        Edit("if not franchise[context]:", "if False:", named="Delete a restaurant"),
    ],
    "sweep": [
        Edit("in events:", "in dict.fromkeys(events):", named="repeat"),
        Edit("in events:", "in []:"),
        Rewrite(
            """
            def sweep(franchise, events, discounts, strengths, n_words, rng):
                for context, word in events:
                    add_token(franchise, context, word, discounts, strengths, n_words, rng)
                    remove_token(franchise, context, word, rng)
                return franchise
            """
        ),
        Edit(
            "        franchise = remove",
            "        if franchise[context][word] == [1]: continue\n        franchise = remove",
        ),
    ],
    "train": [
        Edit("copy.deepcopy(franchise)", "franchise", named="last state"),
        Edit("copy.deepcopy(franchise)", "dict(franchise)", named="a later sweep"),
        Edit("number >= burn_in", "True", named="n_samples franchises"),
        Edit(SWEEP, "pass"),
        Edit("range(burn_in + n", "range(burn_in, burn_in + n", named="not run"),
        Edit(SWEEP, f"for context, word in events: {ADD}"),
    ],
}

ALSO_RIGHT = {
    "one_table_seating": [
        Rewrite(
            """
            def one_table_seating(events):
                from collections import Counter, defaultdict
                counts = Counter(events)
                for length in range(max((len(u) for u, _ in events), default=0), 0, -1):
                    counts.update([(u[1:], w) for u, w in counts if len(u) == length])
                franchise = defaultdict(dict)
                for (context, word), count in counts.items():
                    franchise[context][word] = [count]
                return franchise
            """
        )
    ],
    "add_token": [
        Rewrite(
            """
            def add_token(franchise, context, word, discounts, strengths, n_words, rng):
                places, weights, reach = [], [], 1.0
                for m in range(len(context), -1, -1):
                    room = franchise.get(context[len(context) - m:], {})
                    if room:
                        reach /= strengths[m] + sum(map(sum, room.values()))
                        for k, size in enumerate(room.get(word, [])):
                            places.append((m, k))
                            weights.append(reach * (size - discounts[m]))
                        reach *= strengths[m] + discounts[m] * sum(map(len, room.values()))
                level, k = [*places, (-1, 0)][draw_index([*weights, reach / n_words], rng)]
                for m in range(max(level, 0), len(context) + 1):
                    own = franchise.setdefault(context[len(context) - m:], {}).setdefault(word, [])
                    own.insert(0, own.pop(k) + 1 if m == level else 1)
                return franchise
            """
        )
    ],
    "remove_token": [
        Edit(
            "draw_index(own, rng)",
            "[k for k, size in enumerate(own) for _ in range(size)][rng.integers(sum(own))]",
        )
    ],
    "sweep": [
        Edit(
            "    for context",
            "    rng = np.random.default_rng(rng.integers(2**62))\n    for context",
        )
    ],
    "train": [
        Rewrite(
            """
            def train(events, burn_in, n_samples, discounts, strengths, n_words, rng):
                rng.random()
                states = [{}]
                for event in events:
                    add_token(states[0], *event, discounts, strengths, n_words, rng)
                for _ in range(burn_in + n_samples):
                    state = {u: {w: list(t) for w, t in r.items()} for u, r in states[-1].items()}
                    states.append(sweep(state, events, discounts, strengths, n_words, rng))
                return states[-n_samples:]
            """
        )
    ],
}
