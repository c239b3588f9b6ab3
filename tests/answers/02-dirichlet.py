from tests.answers import Edit, Rewrite

PICK = "cards[int(rng.random() * len(cards))]"

WRONG = {
    "predict_next": [
        Edit(" / total", "", named="Divide them"),
        Edit("len(seen) + sum(pseudocounts)", "len(seen) + len(pseudocounts)"),
        Edit("enumerate(pseudocounts)]", "enumerate(pseudocounts) if counts[k]]"),
        Rewrite(
            """
            def predict_next(seen, pseudocounts):
                return np.bincount(seen, minlength=len(pseudocounts)) / max(len(seen), 1)
            """,
            named="prior is left out",
        ),
    ],
    "log_evidence": [
        Edit(" - math.lgamma(pseudocounts[k])", ""),
        Edit("return result", "return math.exp(result)", named="Return its logarithm"),
        Edit("return result", "return np.log(np.exp(result))"),
        Edit(
            "return result",
            "return result + math.lgamma(len(seen) + 1)"
            " - sum(math.lgamma(n + 1) for n in Counter(seen).values())",
            named="multinomial coefficient",
        ),
        Rewrite(
            """
            def log_evidence(seen, pseudocounts):
                return sum(math.log(pseudocounts[k] / sum(pseudocounts)) for k in seen)
            """,
            named="predicted from the prior",
        ),
    ],
    "sample_groups": [
        Edit("for k in seen", "for k in []", named="draw from the prior"),
        Edit("+= alpha_k", "= alpha_k"),
        Edit("rng.gamma(shape)", "rng.gamma(1, shape)"),
        Edit("rng.gamma(shape)", "rng.gamma(shape + 1)"),
        Edit("rng.gamma(shape)", "shape", named="same result"),
    ],
    "polya_urn": [
        Edit(
            "draws.append(colour)\n        balls[colour] += 1", "draws.append(colour)", "not change"
        ),
        Edit("for colour in seen", "for colour in []", named="seen are missing"),
        Edit("list(pseudocounts)", "[math.ceil(count) for count in pseudocounts]"),
        Edit("return draws", "return sorted(draws)"),
        Edit("draws = []", "draws = list(seen)", named="no others"),
    ],
    "pocket_game": [
        Edit("cards.append(word)", "cards += [word] * joker"),
        Edit("cards.append(word)", "cards += [word] * (word not in cards)"),
        Edit(PICK, "cards[-1]"),
        Edit(PICK, "sorted(set(cards))[rng.integers(len(set(cards)))]", named="two cards"),
        Edit("(word, joker)", "(word, cards.count(word) == 1)"),
        Edit("len(cards) + alpha", "bool(cards) + alpha"),
        Edit("(word, joker)", '(word, joker or word == "joker")'),
        Edit(
            "        cards.append(word)",
            "        cards = [card for card in cards if card != word or not joker] + [word]",
        ),
    ],
    "perplexity": [
        Edit("(len(known) + 1)", "len(known)", named="pseudocount of <unk>"),
        Edit("in types(test)", "in test if word in known", named="are skipped"),
        Edit("Counter(types(train))", "Counter(train)"),
        Edit("math.exp(-sum(logs) / len(logs))", "-sum(logs) / len(logs)", named="mean log loss"),
        Edit("math.exp(-sum(logs) / len(logs))", "np.exp(sum(logs)) ** (-1 / len(logs))"),
        Edit("word if word in known", "word if word.lower() in known"),
    ],
}

ALSO_RIGHT = {
    "log_evidence": [
        Rewrite(
            """
            def log_evidence(seen, pseudocounts):
                balls, total = np.array(pseudocounts, dtype=float), 0
                for k in seen:
                    total += np.log(balls[k] / balls.sum())
                    balls[k] += 1
                return total
            """
        )
    ],
    "sample_groups": [
        Rewrite(
            """
            def sample_groups(seen, pseudocounts, groups, rng):
                posterior = [alpha + seen.count(k) for k, alpha in enumerate(pseudocounts)]
                return np.bincount(groups, weights=rng.dirichlet(posterior))
            """
        )
    ],
    "polya_urn": [
        Rewrite(
            """
            def polya_urn(seen, n_draws, pseudocounts, rng):
                theta = sample_groups(seen, pseudocounts, range(len(pseudocounts)), rng)
                return rng.choice(len(theta), size=n_draws, p=theta)
            """
        ),
        Rewrite(
            """
            def polya_urn(seen, n_draws, pseudocounts, rng):
                start = len(seen)
                for _ in range(n_draws):
                    seen.append(rng.choice(len(pseudocounts), p=predict_next(seen, pseudocounts)))
                return seen[start:]
            """
        ),
    ],
    "pocket_game": [
        Rewrite(
            """
            def pocket_game(n_turns, alpha, draw_left, rng):
                turns = []
                for i, card in enumerate(rng.random(n_turns) * (alpha + np.arange(n_turns))):
                    word = turns[int(card)][0] if card < i else draw_left(rng)
                    turns.append([word, card >= i])
                return turns
            """
        )
    ],
}
