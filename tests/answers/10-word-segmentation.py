from tests.answers import Edit, Rewrite

WRONG = {
    "token_scores": [
        Edit("return precision, recall", "return recall, precision", named="swapped"),
        Edit("100 * len", "len", named="0 to 100"),
        Edit("pairwise(accumulate(map(len, words), initial=0))", "words"),
        Edit("(j, span)", "span"),
        Edit("2 * right / (len(found) + len(true))", "(precision + recall) / 2"),
    ],
    "word_probability": [
        Edit("(len(word) - 1)", "len(word)", named="k - 1 times"),
        Edit("alpha * base", "base", named="multiplied by alpha"),
        Edit(" / n_symbols ** len(word)", "", named="1 / n_symbols"),
        Edit("n_words + alpha", "n_words + 1"),
        Edit("n_symbols ** len(word)", "np.power(n_symbols, len(word))"),
    ],
    "log_joint": [
        Edit("total + endings", "total", named="end their utterances"),
        Edit("lgamma(n_words + 2)", "lgamma(n_words + 1)"),
        Edit("for word in words:", "counts = Counter()\n        for word in words:"),
        Edit("return total + endings", "return math.log(math.exp(total + endings))"),
    ],
    "boundary_probability": [
        Edit(" + (left == right)", "", named="sees the first"),
        Edit(" * goes_on", "", named="not ending"),
        Edit("seen, n_words + 1", "seen, n_words", named="larger by 1"),
        Edit(" ** power", "", named="power is not used"),
        Edit("odds / (1 + odds)", "1 / (1 + odds)", named="not of two"),
        Edit("n_utterances + 2) / (n_words + 3)", "n_utterances + 1) / (n_words + 2)"),
        Edit(
            "    return odds",
            "    counts.pop(left, 0)\n    return odds",
            named="left counts changed",
        ),
    ],
    "bigram_probability": [
        Edit(
            "(serving + gamma * base) / (len(tables) + gamma)",
            "(sum(n for _, w, n in tables if w == word) + gamma * base)"
            " / (sum(n for *_, n in tables) + gamma)",
            named="customer for each table",
        ),
        Edit("(1 - p_end) * spelling", "spelling", named="1 - p_end"),
        Edit("for _, w, size in tables if w == word", "for w, _, size in tables if w == word"),
        Edit('p_end if word == "$" else ', ""),
    ],
    "sample_words": [
        Edit("words[::-1]", "words", named="do not spell"),
        Edit("forward[s] * weights", "(forward[s] > 0) * weights"),
        Edit("forward.append(sum(", "forward.append(max("),
        Edit("rng.random()", "np.random.random()", named="Draw everything from rng"),
        Edit("for s in range(end)", "* (end - s <= 20) for s in range(end)"),
        Edit("utterance[s:end], 0)", "utterance[s:end], 1e-12)"),
    ],
    "gibbs_sweep": [
        Edit("counts[word] -= 1", "pass"),
        Edit("counts[word] += 1", "counts[word] += word in old"),
        Edit("n_symbols, power\n", "n_symbols, 1\n", named="power is not used"),
        Edit("in sites:", "in sorted(sites):", named="given order"),
        Edit("n_words -= len(old)", "n_words -= 0", named="still in n_words"),
        Edit(
            "counts[word] -= 1\n        n_words -= len(old)",
            "pass",
            named="not taken out first",
        ),
        Edit("rng.random() < chance", "0.5 < chance"),
        Rewrite("def gibbs_sweep(segmentation, *settings): return segmentation"),
        Edit("for word in new:", "for word in set(new):"),
        Edit("for word in old:", "for word in set(old):"),
    ],
}

ALSO_RIGHT = {
    "boundary_probability": [Edit("counts.get(right, 0)", "counts.setdefault(right, 0)")],
    "sample_words": [
        Rewrite(
            """
            def sample_words(utterance, weights, rng):
                size = len(utterance)
                rest = [0] * size + [1]

                def options(start):
                    words = [word for word in weights if utterance.startswith(word, start)]
                    return {word: weights[word] * rest[start + len(word)] for word in words}

                for start in reversed(range(size)):
                    rest[start] = sum(options(start).values())
                words, start = [], 0
                while start < size:
                    race = options(start)
                    words.append(max(race, key=lambda word: race[word] / rng.exponential()))
                    start += len(words[-1])
                return words
            """
        )
    ],
    "gibbs_sweep": [
        Rewrite(
            """
            def gibbs_sweep(segmentation, sites, alpha, p_stop, n_symbols, power, rng):
                for j, i in sites:
                    text = "".join(segmentation[j])
                    ends = {0, *accumulate(map(len, segmentation[j]))}
                    options = []
                    for cuts in ends | {i}, ends - {i}:
                        segmentation[j] = [text[a:b] for a, b in pairwise(sorted(cuts))]
                        score = power * log_joint(segmentation, alpha, p_stop, n_symbols)
                        options.append((score + rng.gumbel(), segmentation[j]))
                    segmentation[j] = max(options)[1]
                return segmentation
            """
        )
    ],
}
