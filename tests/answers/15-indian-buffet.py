from tests.answers import Edit, Rewrite

WRONG = {
    "left_order": [
        Edit("reverse=True", "reverse=False", named="largest column comes first"),
        Edit("Z[:, k].tolist()", "Z[::-1, k].tolist()", named="most significant"),
        Edit(" if Z[:, k].any()", ""),
        Edit("Z[:, k].tolist()", "Z[:, k].sum()"),
        Edit("Z[:, k].tolist()", "Z[:, k] @ 0.5 ** np.arange(len(Z))"),
    ],
    "log_buffet_prob": [
        Edit(" - math.lgamma(copies + 1)", "", named="equal columns"),
        Edit("-alpha * sum(1 / i for i in range(1, n + 1))", "0", named="exp(-alpha H_N)"),
        Edit("math.lgamma(m)", "math.lgamma(m + 1)"),
        Edit("range(1, n + 1)", "range(1, n)"),
        Edit("math.lgamma(n + 1)", "math.log(math.gamma(n + 1))"),
    ],
    "sample_buffet": [
        Edit("len(takers) / (i + 1)", "len(takers) / i"),
        Edit("len(takers) / (i + 1)", "len(takers) / (i + alpha)"),
        Edit("len(takers) / (i + 1)", "1 / (i + 1)"),
        Edit("alpha / (i + 1)", "alpha / n"),
        Edit("alpha / (i + 1)", "1 / (i + 1)", named="alpha is not used"),
        Edit("rng.poisson", "np.random.poisson", named="Draw everything from rng"),
    ],
    "weight_posterior": [
        Edit("    cov", "    sigma_x, sigma_a = sigma_a, sigma_x\n    cov", named="swapped"),
        Edit("    cov", "    sigma_x, sigma_a = sigma_x**0.5, sigma_a**0.5\n    cov", "Square"),
        Edit("(Z.T @ X) / sigma_x**2", "(Z.T @ X)"),
        Edit("np.eye(Z.shape[1])", "1"),
    ],
    "log_row_density": [
        Edit(" + n_own * sigma_a**2", "", named="Own features"),
        Edit(" + z @ covariance @ z", "", named="uncertainty"),
        Edit("z @ covariance @ z", "z @ np.diag(covariance)"),
        Edit("len(x) * ", ""),
        Edit("n_own * sigma_a**2", "(n_own * sigma_a) ** 2"),
    ],
    "gibbs_row": [
        Edit("[n - counts[k], counts[k]]", "[n, counts[k]]", named="Not having"),
        Edit("[n - counts[k], counts[k]]", "[n - counts[k] + 1, counts[k]]"),
        Edit(
            "[n - counts[k], counts[k]]",
            "[n - counts[k] - z[k] + 1e-99, counts[k] + z[k]]",
            named="Count only the others",
        ),
        Edit("    for k in order", "    z[counts == 0] = 0\n    for k in order", "must stay"),
        Edit("    z[counts == 0] = 0\n", ""),
        Edit("alpha / n", "alpha", named="Poisson(alpha / N)"),
        Edit(" - math.lgamma(j + 1)", ""),
        Edit("max_own + 1", "max(max_own, 1)"),
        Edit("X[others], Z[others]", "X, Z"),
        Edit("for k in order", "for k in sorted(order)", named="given order"),
        Edit("for k in order", "for k in dict.fromkeys(order)"),
        Edit("for k in order", "for k in []"),
    ],
}

ALSO_RIGHT = {
    "left_order": [
        Rewrite(
            """
            def left_order(Z):
                Z = Z[:, Z.any(axis=0)]
                return Z[:, np.lexsort(-Z[::-1])]
            """
        )
    ],
    "sample_buffet": [
        Rewrite(
            """
            def sample_buffet(n, alpha, rng):
                sizes = np.repeat(range(1, n + 1), rng.poisson(alpha / np.arange(1, n + 1)))
                return rng.permuted(np.arange(n)[:, None] < sizes, axis=0)
            """
        )
    ],
    "weight_posterior": [
        Rewrite(
            """
            def weight_posterior(X, Z, sigma_x, sigma_a):
                one = np.eye(Z.shape[1])
                ridge = Z.T @ Z + (sigma_x / sigma_a) ** 2 * one
                return np.linalg.solve(ridge, Z.T @ X), np.linalg.solve(ridge, sigma_x**2 * one)
            """
        )
    ],
    "gibbs_row": [
        Rewrite(
            """
            def gibbs_row(X, Z, i, order, alpha, sigma_x, sigma_a, max_own, rng):
                n, counts = len(Z), Z.sum(axis=0) - Z[i]

                def fit(Z):
                    joint = sigma_a**2 * Z @ Z.T + sigma_x**2 * np.eye(n)
                    squares = np.vdot(X, np.linalg.solve(joint, X))
                    return -(X.shape[1] * np.linalg.slogdet(joint)[1] + squares) / 2

                for k in order:
                    Z[i, k] = 0
                    without = fit(Z) + math.log(n / counts[k] - 1)
                    Z[i, k] = 1
                    Z[i, k] = rng.logistic() < fit(Z) - without
                options, logs = [Z[:, counts > 0]], [0]
                for j in range(1, max_own + 1):
                    options.append(np.column_stack([options[-1], np.arange(n) == i]))
                    logs.append(logs[-1] + math.log(alpha / n / j))
                noisy = rng.gumbel(size=len(logs)) + logs + [fit(Z) for Z in options]
                return options[noisy.argmax()]
            """
        )
    ],
}
