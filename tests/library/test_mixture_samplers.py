"""Chapter 7's samplers against posteriors over partitions, enumerated from separate formulas."""

import math
from collections import Counter
from functools import partial

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import gammaln, logsumexp

from npb_lib.components import as_documents, empty_components, widened
from npb_lib.mixtures import (
    DPGaussianMixture,
    DPMultinomialMixture,
    NormalInverseWishart,
    _base,
    _explicit_gaussian,
    auxiliary,
    auxiliary_sweep,
    collapsed,
    pseudocount,
    split_merge,
)
from npb_lib.mixtures import _gaussians as gaussians
from npb_lib.mixtures.collapsed import CollapsedChain
from npb_lib.mixtures.model import log_joint
from npb_lib.partitions import all_partitions, partition_of
from npb_lib.testing import assert_matches_exact, normalise_logs

ALPHA, ETA = 1.7, 0.6
POINTS = np.array([[-1.0, 0.3], [-0.4, -0.5], [0.9, 1.2], [1.6, 0.4]])
PRIOR = NormalInverseWishart(np.array([0.2, -0.1]), 0.5, 3.5, np.array([[1.5, 0.6], [0.6, 0.9]]))
COUNTS = np.array([[2, 0, 1], [3, 1, 0], [0, 2, 2], [0, 0, 1]])


def canonical(labels):
    return partition_of(labels.tolist())


def log_gaussian(points):
    """Bayes' rule, backwards: p(x) = p(x | phi) p(phi) / p(phi | x) at any phi."""
    mean, kappa, nu, scale = PRIOR
    n, origin, identity = len(points), np.zeros(2), np.eye(2)
    new_mean = (kappa * mean + points.sum(axis=0)) / (kappa + n)
    new_scale = scale + points.T @ points + kappa * np.outer(mean, mean)
    new_scale -= (kappa + n) * np.outer(new_mean, new_mean)

    def log_density(mean, kappa, nu, scale):
        of_mean = stats.multivariate_normal.logpdf(origin, mean, identity / kappa)
        return of_mean + stats.invwishart.logpdf(identity, nu, scale)

    after = log_density(new_mean, kappa + n, nu + n, new_scale)
    return stats.norm.logpdf(points).sum() + log_density(*PRIOR) - after


def log_multinomial(counts, eta=ETA):
    totals = counts.sum(axis=0)
    words = (gammaln(totals + eta) - gammaln(eta)).sum()
    return words + gammaln(3 * eta) - gammaln(3 * eta + totals.sum())


def log_joints(data, log_marginal, alpha=ALPHA):
    def of_members(members):
        return log_marginal(data[list(members)])

    return {labels: log_joint(labels, alpha, of_members) for labels in all_partitions(4)}


def chain_and_joints(family):
    if family == "gaussian":
        empty, data = partial(gaussians.empty_gaussians, PRIOR), POINTS
        joints = log_joints(POINTS, log_gaussian)
    else:
        data = as_documents(COUNTS)
        empty = partial(widened, empty_components(data, 0, ETA))
        joints = log_joints(COUNTS, log_multinomial)
    return CollapsedChain(empty, data, np.zeros(4, int), ALPHA), joints


FAMILIES = pytest.mark.parametrize("family", ["gaussian", "multinomial"])


@FAMILIES
def test_log_joint_is_exact(family):
    chain, joints = chain_and_joints(family)
    for labels, expected in joints.items():
        chain.relabel(np.array(labels))
        assert chain.log_joint() == pytest.approx(expected)


@FAMILIES
def test_gibbs_is_exact(rng, family, n_steps=12_000):
    chain, joints = chain_and_joints(family)

    def step():
        chain.gibbs_sweep(rng)
        return canonical(chain.labels)

    assert_matches_exact(step, normalise_logs(joints), n_steps)


def test_gibbs_is_exact_when_it_runs_out_of_empty_components(rng):
    chain, joints = chain_and_joints("gaussian")
    roomy = chain.empty
    chain.empty = lambda _: roomy(len(chain.sizes) + 1)

    def step():
        chain.gibbs_sweep(rng)
        return canonical(chain.labels)

    assert_matches_exact(step, normalise_logs(joints), 8000)


@FAMILIES
def test_split_merge_alone_is_exact(rng, family, n_steps=10_000):
    chain, joints = chain_and_joints(family)

    def step():
        chain.split_merge(3, rng)
        return canonical(chain.labels)

    assert_matches_exact(step, normalise_logs(joints), n_steps)


def assert_auxiliary_exact(component, data, joints, n_auxiliary, rng):
    labels, phi = np.zeros(4, int), component.draw_prior(1, rng)

    def step():
        nonlocal labels, phi
        labels, phi = auxiliary_sweep(component, data, labels, phi, ALPHA, rng, n_auxiliary)
        return canonical(labels)

    assert_matches_exact(step, normalise_logs(joints), 10_000)


def test_auxiliary_is_exact_for_gaussians(rng):
    joints = log_joints(POINTS, log_gaussian)
    assert_auxiliary_exact(_explicit_gaussian.ExplicitGaussian(PRIOR), POINTS, joints, 3, rng)


class Laplace:
    """A Laplace likelihood with a Gaussian prior on its centre, updated by Metropolis."""

    def draw_prior(self, n, rng):
        return rng.normal(0, 2, n)

    def log_likelihood(self, x, phi):
        return -2 * np.abs(x - phi)

    def update(self, phi, X, labels, rng):
        def log_posterior(centres):
            return np.bincount(labels, self.log_likelihood(X, centres[labels])) - centres**2 / 8

        proposed = phi + rng.normal(size=len(phi))
        gain = log_posterior(proposed) - log_posterior(phi)
        return np.where(gain > -rng.exponential(size=len(phi)), proposed, phi)


def test_auxiliary_is_exact_without_conjugacy(rng, n_auxiliary=2):
    grid, width = np.linspace(-12, 12, 4801, retstep=True)

    def log_marginal(x):
        log_terms = stats.laplace.logpdf(x[:, None], grid, 0.5).sum(axis=0)
        return logsumexp(log_terms + stats.norm.logpdf(grid, 0, 2), b=width)

    x = POINTS[:, 0]
    assert_auxiliary_exact(Laplace(), x, log_joints(x, log_marginal), n_auxiliary, rng)


def test_learning_alpha_is_exact(rng):
    """The whole estimator, on the number of clusters, with alpha integrated out."""

    def prior_ratio(alpha, n_clusters):
        return math.exp(-alpha) * alpha**n_clusters / math.prod(alpha + i for i in range(4))

    joints = {
        labels: joint + math.log(integrate.quad(prior_ratio, 0, 60, max(labels) + 1)[0])
        for labels, joint in log_joints(COUNTS, log_multinomial, alpha=1).items()
    }
    exact = Counter()
    for labels, probability in normalise_logs(joints).items():
        exact[max(labels) + 1] += probability
    model = DPMultinomialMixture("gibbs", alpha=4, eta=ETA, learn_alpha=True, n_sweeps=6200)
    trace = model.set_params(random_state=rng).fit(COUNTS).n_clusters_trace_
    assert_matches_exact(iter(trace.tolist()).__next__, exact, 6000)


def test_learning_eta_is_exact(rng):
    """The whole estimator, on the number of clusters and on whether eta is below 1."""
    exact, n = Counter(), 200
    for low, quantiles in [(True, (0, 1 - math.exp(-1))), (False, (1 - math.exp(-1), 1))]:
        start, width = quantiles[0], (quantiles[1] - quantiles[0]) / n
        for eta in stats.expon.ppf(start + width * (np.arange(n) + 0.5)):
            for labels, joint in log_joints(COUNTS, partial(log_multinomial, eta=eta)).items():
                exact[max(labels) + 1, low] += math.exp(joint) * width
    model = DPMultinomialMixture("gibbs", alpha=ALPHA, learn_eta=True, n_sweeps=3200)
    model.set_params(random_state=rng).fit(COUNTS)
    trace = zip(model.n_clusters_trace_.tolist(), (model.eta_trace_ < 1).tolist(), strict=True)
    exact = normalise_logs({state: math.log(value) for state, value in exact.items()})
    assert_matches_exact(trace.__next__, exact, 3000)
    joints = log_joints(COUNTS, partial(log_multinomial, eta=model.eta_trace_[-1]))
    assert model.log_joint_[-1] == pytest.approx(joints[canonical(model.samples_[-1])])


@pytest.mark.parametrize("inference", ["gibbs", "split-merge", "auxiliary"])
def test_the_estimator_reports_the_log_joint_in_the_units_of_the_data(rng, inference):
    model = DPGaussianMixture(inference, alpha=ALPHA, prior=PRIOR, n_sweeps=20, random_state=rng)
    joints = log_joints(POINTS, log_gaussian)
    expected = [joints[canonical(labels)] for labels in model.fit(POINTS).samples_]
    assert model.log_joint_[10:] == pytest.approx(expected)


def test_the_variational_bound_is_below_the_evidence(rng):
    evidence = logsumexp(list(log_joints(POINTS, log_gaussian).values()))
    model = DPGaussianMixture(alpha=ALPHA, prior=PRIOR, random_state=rng).fit(POINTS)
    all_on_the_first_stick = math.log(math.prod(n / (n + ALPHA) for n in range(1, 5)))
    assert log_gaussian(POINTS) + all_on_the_first_stick - 1e-6 < model.lower_bound_[-1] < evidence


GIBBS, SPLIT_MERGE = test_gibbs_is_exact, test_split_merge_alone_is_exact
AUXILIARY = test_auxiliary_is_exact_without_conjugacy
GAUSSIAN, MULTINOMIAL = {"family": "gaussian"}, {"family": "multinomial"}
BUGS = {
    "no alpha": (GIBBS, collapsed.reseat, "math.log(concentration)", "0.0", MULTINOMIAL),
    "no shrinkage": (GIBBS, gaussians.add_log_densities, " * kappa / (kappa + 1)", "", GAUSSIAN),
    "no proposal": (SPLIT_MERGE, split_merge.split_or_merge, " - log_q", "", MULTINOMIAL),
    "whole alpha": (AUXILIARY, auxiliary.choose_table, " - math.log(n_empty)", "", {}),
    "singleton lost": (AUXILIARY, auxiliary.choose_table, "if sizes[old] == 0", "if False", {}),
    "wide means": (
        test_auxiliary_is_exact_for_gaussians,
        _explicit_gaussian._draw,
        "/ np.sqrt(kappa)",
        "* np.sqrt(kappa + 4)",
        {},
    ),
    "no Jacobian": (
        test_learning_eta_is_exact,
        pseudocount.draw_eta,
        "math.log(proposal / eta)",
        "0.5 * math.log(proposal / eta)",
        {},
    ),
    "alpha unused": (
        test_learning_alpha_is_exact,
        _base.BaseDPMixture._sample,
        "chain.concentration = ",
        "",
        {},
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught(catches_bug, bug):
    *arguments, settings = BUGS[bug]
    catches_bug(*arguments, **settings)
