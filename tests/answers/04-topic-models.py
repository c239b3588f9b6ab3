from tests.answers import Edit, Rewrite

CONDITIONAL = "topic_conditional(doc_topic, topic_word, j, word, old, alpha_k, eta)"

WRONG = {
    "count_topics": [
        Edit("return doc_topic, topic_word", "return doc_topic, topic_word.T", named="transposed"),
        Edit("topic_word[k, word] += 1", "topic_word[k, word] = 1"),
        Edit("enumerate(documents)", "enumerate(documents[:-1])"),
        Rewrite(
            """
            def count_topics(documents, topics, n_topics, n_words):
                doc_topic = np.zeros((len(documents), n_topics), dtype=int)
                topic_word = np.zeros((n_topics, n_words), dtype=int)
                for j, words in enumerate(documents):
                    doc_topic[j, topics[j]] += 1
                    topic_word[topics[j], words] = 1
                return doc_topic, topic_word
            """,
            named="only once",
        ),
        Edit("doc_topic[j, k]", "doc_topic[documents.index(document), k]"),
    ],
    "log_joint": [
        Edit("log_dice(doc_topic, alpha_k) + ", "", named="Add log p(z)"),
        Edit(
            "(doc_topic, alpha_k) +", "(doc_topic, alpha_k / len(topic_word)) +", "divide it by K"
        ),
        Edit(" - special.gammaln(start)", ""),
        Edit(
            "log_rising(pseudocount, counts)",
            "special.gammaln(pseudocount + counts).sum()",
            named="Gamma(a) are missing",
        ),
        Edit("counts.shape[1] * pseudocount", "pseudocount"),
        Edit("special.gammaln(start + counts)", "np.log(special.gamma(start + counts))"),
    ],
    "topic_conditional": [
        Edit("sum(axis=1) - itself", "sum(axis=1)", named="its topic's total"),
        Edit("== current", "== -1", named="still in the counts"),
        Edit(" / of_any_word", "", named="denominator"),
        Edit("itself + alpha_k", "itself + alpha_k / n_topics", named="divide it by K"),
        Edit("sum(axis=1) - itself", "sum(axis=1)"),
        Edit("n_words * eta", "n_topics * eta", named="not K * eta"),
        Edit("weights / weights.sum()", "weights"),
        Edit("    return", "    doc_topic[j, current] -= 1\n    return", named="changed doc_topic"),
    ],
    "infer_theta": [
        Edit("theta[:, None] * phi", "1.0 * phi", named="latest theta"),
        Edit("len(phi) * alpha_k", "alpha_k", named="total of the pseudocounts"),
        Edit("phi[:, words]", "phi[:, sorted(set(words))]"),
        Edit("range(n_rounds)", "range(n_rounds + 1)"),
        Edit(
            "        theta = (",
            "        if np.allclose(shares.mean(axis=1), theta): break\n        theta = (",
        ),
    ],
    "perplexity": [
        Edit("infer_theta(seen,", "infer_theta(seen + unseen,", named="have seen the hidden"),
        Edit(
            "logs.extend(np.log(theta @ phi[:, unseen]))",
            "logs += [np.log(theta @ phi[:, unseen]).mean()] if unseen else []",
            named="averages over documents",
        ),
        Edit("math.exp(-np.mean(logs))", "-np.mean(logs)", named="mean log loss"),
        Edit("math.exp(-np.mean(logs))", "np.prod(np.exp(logs)) ** (-1 / len(logs))"),
    ],
    "lda_sweep": [
        Edit("[(old, -1), (new, 1)]", "[]"),
        Edit("doc_topic[j, k] += change", "pass"),
        Edit("topic_word[k, word] += change", "pass"),
        Edit("in order:", "in sorted(order):", named="given order"),
        Edit("word, old, alpha_k", "word, -1, alpha_k", named="still in the counts"),
        Edit("old, alpha_k, eta", "old, eta, alpha_k"),
        Edit("rng.random()", "np.random.random()", named="Draw everything from rng"),
        Edit(
            "np.searchsorted(np.cumsum(probabilities)[:-1], rng.random())", "probabilities.argmax()"
        ),
        Edit("topics[j][i] = new", "pass"),
        Edit(
            CONDITIONAL,
            f"{CONDITIONAL} * (topic_word.sum(axis=1) - np.eye(n_topics)[old] + n_words * eta)"
            "; probabilities /= probabilities.sum()",
            named="denominator",
        ),
        Edit("in order:", "in order[::-1]:"),
        Edit("in order:", "in dict.fromkeys(order):", named="repeat"),
        Edit("in order:", "in sorted(order, key=lambda token: token[0]):"),
    ],
}

ALSO_RIGHT = {
    "lda_sweep": [
        Rewrite(
            """
            def lda_sweep(documents, topics, order, n_topics, n_words, alpha_k, eta, rng):
                by_document, by_word = count_topics(documents, topics, n_topics, n_words)
                for j, i in order:
                    w, k = documents[j][i], topics[j][i]
                    by_document[j, k] -= 1
                    by_word[k, w] -= 1
                    rates = (by_document[j] + alpha_k) * (by_word[:, w] + eta)
                    rates /= by_word.sum(axis=1) + n_words * eta
                    k = topics[j][i] = np.argmin(rng.exponential(size=n_topics) / rates)
                    by_document[j, k] += 1
                    by_word[k, w] += 1
                return [np.array(labels) for labels in topics]
            """
        )
    ]
}
