from tests.answers import Edit, Rewrite

DRAW = "int(rng.choice(len(weights), p=weights / weights.sum()))"

WRONG = {
    "many_to_one": [
        Edit("for tag, state in", "for state, tag in", named="Give each state a tag"),
        Edit(" / len(gold)", ""),
        Edit("max(Counter(tags).values())", "tags.count(tags[0])"),
        Edit("tags_of.values()) / len(gold)", "tags_of.values()) / len(tags_of)"),
    ],
    "log_joint": [
        Edit("[*states, 0], strict=True", "states", named="must also move to the boundary"),
        Edit(
            "    total = 0.0", "    total, alpha = 0.0, alpha / (n_states + 1)", "not their total"
        ),
        Edit("(n_states + 1) * alpha", "n_states * alpha"),
        Edit("n_words * eta", "len(set(sum(sentences, []))) * eta"),
        Edit("return total", "return math.log(math.exp(total))"),
    ],
    "state_probabilities": [
        Edit(" + (before == k == after)", "", named="the move out sees the move in"),
        Edit("before == k == after", "before == k"),
        Edit("before == k == after", "before == after"),
        Edit(" * beta[after] / n_words", " / n_words", named="must also move on"),
        Edit("beta[after] / n_words", "beta[after]", named="1 / V"),
        Edit("sizes[k] + alpha", "moves[k].sum() + alpha", named="can be short"),
        Edit("moves[k, after]", "moves[after, k]"),
        Edit("alpha * beta[after] +", "alpha * beta[k] +"),
    ],
    "forward_filter": [
        Edit("rows[-1] @ transition", "transition @ rows[-1]", named="wrong way round"),
        Edit("[], transition[0]", "[], np.ones(len(transition))"),
        Edit("rows[-1] @ transition", "weights @ transition"),
        Edit("weights / weights.sum()", "weights"),
        Edit("/ weights.sum()", "/ (weights.sum() + 1e-12)"),
    ],
    "expected_moves": [
        Edit("return moves", "return moves * (1 - boundary)", named="in column 0"),
        Edit("[boundary, *forward", "[*forward"),
        Edit("np.where(arrivals > 0, arrivals, 1)", "arrivals"),
        Edit("pairs.sum(axis=1)", "filtered"),
        Edit("moves += pairs", "moves += np.outer(pairs.sum(axis=1), later)"),
    ],
    "sample_states": [
        Edit("transition[:, after]", "(transition[:, after] if after else 1)", "the boundary"),
        Edit("transition[:, after]", "transition[after]"),
        Edit(" * transition[:, after]", ""),
        Edit("states[::-1]", "states", named="reversed"),
        Edit(DRAW, "int(weights.argmax())"),
        Edit("rng.choice", "np.random.choice", named="Draw everything from rng"),
        Rewrite(
            """
            def sample_states(sentence, transition, emission, rng):
                states, future = [], transition[:, 0]
                rows = forward_filter(sentence, transition, emission)
                for word, row in zip(sentence[::-1], rows[::-1]):
                    states.insert(0, rng.choice(len(row), p=row * future / (row @ future)))
                    future = transition @ (emission[:, word] * future / future.sum())
                return states
            """,
            named="drawn given each other",
        ),
    ],
}

ALSO_RIGHT = {
    "expected_moves": [
        Rewrite(
            """
            def expected_moves(sentence, transition, emission):
                start = np.eye(len(transition))[0]
                rows = [start, *forward_filter(sentence, transition, emission)]
                moves, future = 0, np.ones(len(start))
                for row, emitted in zip(rows[::-1], [start, *emission.T[sentence[::-1]]]):
                    pairs = np.outer(row, emitted * future) * transition
                    moves += pairs / pairs.sum()
                    future = transition @ (emitted * future)
                    future /= future.sum()
                return moves
            """
        )
    ],
    "sample_states": [
        Rewrite(
            """
            def sample_states(sentence, transition, emission, rng):
                ahead, future = [], transition[:, 0]
                for word in sentence[::-1]:
                    ahead.insert(0, emission[:, word] * future / future.sum())
                    future = transition @ ahead[0]
                states = [0]
                for row in ahead:
                    race = transition[states[-1]] * row / rng.exponential(size=len(row))
                    states.append(race.argmax())
                return np.array(states[1:])
            """
        )
    ],
}
