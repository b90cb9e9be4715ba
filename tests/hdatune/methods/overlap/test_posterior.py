import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp

from hdatune.methods.overlap.posterior import Prior, average, contrasts, posterior


def problem(n_rows, width, n_classes):
    random = np.random.default_rng(0)
    X, counts = random.normal(size=(n_rows, width)), random.dirichlet(np.full(n_classes, 0.2), n_rows)
    class_root = contrasts(n_classes) * np.arange(1, n_classes) ** 0.5
    return Prior(random.normal(size=(width, n_classes)), random.normal(size=(width, width)) / 2, class_root), X, counts


def log_likelihood(prior, X, counts, theta):
    logits = X @ (prior.mean + prior.root @ theta @ prior.class_root.T)
    return (counts * log_softmax(logits, axis=-1)).sum(axis=(-2, -1))


@pytest.mark.parametrize(("n_rows", "width", "n_classes"), [(40, 3, 2), (40, 3, 4), (4, 7, 3)])
def test_the_weights_are_those_that_a_general_optimiser_finds(n_rows, width, n_classes):
    prior, X, counts = problem(n_rows, width, n_classes)

    def loss(flat):
        return flat @ flat / 2 - log_likelihood(prior, X, counts, flat.reshape(width, -1))

    theta = minimize(loss, np.zeros(width * (n_classes - 1))).x.reshape(width, -1)
    expected = prior.mean + prior.root @ theta @ prior.class_root.T
    assert posterior(prior, X, counts).weights == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_evidence_is_near_the_integral_over_the_prior(n_classes):
    prior, X, counts = problem(10, 2, n_classes)
    draws = np.random.default_rng(1).normal(size=(30_000, 2, n_classes - 1))
    integral = logsumexp(log_likelihood(prior, X, counts, draws)) - np.log(len(draws))
    assert posterior(prior, X, counts).evidence == pytest.approx(integral, abs=0.25)


def test_without_labels_the_priors_keep_their_chances():
    prior, X, counts = problem(5, 2, 2)
    weights, chances = average([prior._replace(chance=3), prior._replace(mean=-prior.mean)], X[:0], counts[:0])
    assert chances == pytest.approx([0.75, 0.25])
    assert weights == pytest.approx(prior.mean / 2)


def test_few_labels_shrink_the_weights_more_than_many():
    def kept(n_rows):
        prior, X, counts = problem(n_rows, 6, 2)
        return np.mean(posterior(prior, X, counts, np.eye(6) * 6**0.5).weights / posterior(prior, X, counts).weights)

    assert kept(3) < 0.85 < 0.98 < kept(500) < 1
