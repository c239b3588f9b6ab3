from tests.answers import Edit, Rewrite

COUNTS = 'alpha_h + flips.count("H"), alpha_t + flips.count("T")'

WRONG = {
    "update_prior": [
        Edit(COUNTS, 'alpha_h + flips.count("T"), alpha_t + flips.count("H")', named="swapped"),
        Edit(COUNTS, COUNTS.replace(")", ") - 1"), named="exponents"),
        Edit(COUNTS, 'flips.count("H"), flips.count("T")', named="prior is left out"),
    ],
    "prob_all_heads": [
        Edit("(heads + seen) / (heads + tails + seen)", "heads / (heads + tails)", "independent"),
        Edit("heads + tails + seen", "heads + tails"),
        Edit("range(n_future)", "range(1, n_future + 1)"),
        Edit("range(n_future)", "np.arange(heads, heads + n_future) - heads"),
    ],
    "log_evidence": [
        Edit(" - log_beta(alpha_h, alpha_t)", "", named="normalising constant"),
        Edit(
            "return log_beta",
            'return math.log(math.comb(len(flips), flips.count("H"))) + log_beta',
            "binomial",
        ),
        Edit("math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)", "np.log(special.beta(a, b))"),
    ],
    "prob_fair": [
        Edit("math.log(1 - prior_fair) + ", "", named="1 - prior_fair"),
        Edit("math.exp(fair -", "math.exp(biased -", named="not fair"),
        Edit("np.logaddexp(fair, biased)", "np.log(np.exp(fair) + np.exp(biased))"),
        Edit("math.exp(fair - np.logaddexp(fair, biased))", "1 / (1 + math.exp(biased - fair))"),
        Edit("math.log(prior_fair)", "math.log(prior_fair + 1e-12)"),
    ],
    "sequential_predictions": [
        Edit("heads / total", '(heads + (flip == "H")) / (total + 1)', named="before you count it"),
        Edit("return predictions", "return [*predictions, heads / total]", named="too many"),
        Edit("heads / total", 'abs((flip == "T") - heads / total)', named="what happened"),
    ],
    "sample_future": [
        Edit("rng.beta(heads, tails)", "heads / (heads + tails)", named="independent"),
        Edit("u < theta", "u < rng.beta(heads, tails)", named="independent"),
        Edit("rng.beta(heads, tails)", "rng.beta(alpha_h, alpha_t)", named="not used"),
        Edit("rng.beta(heads, tails)", "rng.beta(heads + 1, tails + 1)"),
        Edit("rng.beta", "np.random.beta", named="Draw everything from rng"),
        Rewrite(
            """
            def sample_future(flips, n_future, alpha_h, alpha_t, rng):
                heads = rng.binomial(n_future, rng.beta(*update_prior(flips, alpha_h, alpha_t)))
                return "H" * heads + "T" * (n_future - heads)
            """
        ),
    ],
}

ALSO_RIGHT = {
    "prob_all_heads": [
        Edit(
            "return probability",
            "return special.beta(heads + n_future, tails) / special.beta(heads, tails)",
        ),
    ],
    "log_evidence": [
        Rewrite(
            """
            def log_evidence(flips, alpha_h, alpha_t):
                weights, total = {"H": alpha_h, "T": alpha_t}, 0
                for flip in flips:
                    total += np.log(weights[flip] / sum(weights.values()))
                    weights[flip] += 1
                return total
            """
        )
    ],
    "sample_future": [
        Rewrite(
            """
            def sample_future(flips, n_future, alpha_h, alpha_t, rng):
                sequence = flips
                for _ in range(n_future):
                    heads, tails = update_prior(sequence, alpha_h, alpha_t)
                    sequence += "T" if rng.uniform(0, heads + tails) < tails else "H"
                return sequence[len(flips):]
            """
        )
    ],
}
