"""Self-training, class priors, and the LDA that borrows from a source."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn import covariance, kernel_ridge

from hdatune import Domain
from hdatune.methods.baselines.kernel_ridge import KernelRidge
from hdatune.methods.baselines.lda import ShrinkageLDA, class_means, ledoit_wolf_shrinkage
from hdatune.methods.transfer.guided_lda import GuidedLDA
from hdatune.models.heads.extraction import extract_head
from hdatune.models.self_training import self_train, shift
from scripts.check_verdict import CLASSES, simulate


def blobs(seed, sizes, labelled, width=30):
    random = np.random.default_rng(seed)
    y = np.r_[np.repeat(np.arange(len(sizes)), labelled), np.repeat(np.arange(len(sizes)), sizes)]
    X = 0.6 * random.normal(size=(len(sizes), width))[y] + random.normal(size=(len(y), width))
    return Domain(X, np.where(np.arange(len(y)) < labelled * len(sizes), y, -1)), y


def lda(domain):
    return extract_head(ShrinkageLDA().fit_domains(domain, None))


def accuracy(sizes, labelled, rounds, priors):
    scores = []
    for seed in range(5):
        target, y = blobs(seed, sizes, labelled)
        head, offsets = self_train(lda, target, rounds, priors)
        scores.append(np.mean((head.scores(target.X) + offsets).argmax(axis=1) == y))
    return np.mean(scores)


def test_unlabelled_rows_teach_a_model_that_has_few_labels():
    assert accuracy([80] * 4, 2, 2, "estimated") > accuracy([80] * 4, 2, 0, None) + 0.1


def test_classes_that_were_labelled_equally_are_not_forced_to_be_equally_common():
    skewed = [300, 30, 10]
    assert accuracy(skewed, 10, 2, "estimated") > max(0.93, accuracy(skewed, 10, 2, "labelled") + 0.05)


def test_rounds_label_more_and_more_and_keep_the_given_labels():
    (target, _), seen = blobs(0, [50, 50], 3), []
    self_train(lambda domain: seen.append(domain.codes) or lda(domain), target, 3, "labelled")
    assert [(codes >= 0).sum() - 6 for codes in seen] == pytest.approx([0, 65, 80, 95], abs=1)
    assert all((codes[:6] == [0, 0, 0, 1, 1, 1]).all() for codes in seen)
    assert (target.codes[6:] == -1).all()


@pytest.mark.parametrize(("priors", "expected"), [("labelled", [0.5, 0.3, 0.2]), ("uniform", [1 / 3] * 3)])
def test_shifted_probabilities_meet_the_priors(priors, expected):
    scores = np.random.default_rng(0).normal([0, 1, 0], size=(200, 3))
    offsets = shift(softmax(scores, axis=1), np.array([5, 3, 2]), priors)
    np.testing.assert_allclose(softmax(scores + offsets, axis=1).mean(axis=0), expected, atol=1e-4)


def test_without_unlabelled_rows_only_uniform_priors_change_a_model():
    target = Domain([[0], [1], [2], [3], [5]], [0, 0, 0, 0, 1])
    assert not self_train(lda, target, 2, "estimated")[1].any()
    common, rare = self_train(lda, target, 2, "uniform")[1]
    assert rare > common


def test_kernel_ridge_is_scikit_learns_on_centred_labels():
    target, y = blobs(0, [0] * 3, 8, width=4)
    model, labels = KernelRidge(alpha=0.2).fit_domains(target, None), np.eye(3)[y]
    theirs = kernel_ridge.KernelRidge(alpha=0.2, kernel="rbf", gamma=model.gamma_).fit(target.X, labels - 1 / 3)
    np.testing.assert_allclose(model.decision_function(target.X + 1), theirs.predict(target.X + 1) + 1 / 3, atol=1e-9)


def test_lda_on_wide_data_is_lda_on_its_leading_directions():
    target, y = blobs(0, [0] * 3, 20, width=4)
    wide = sparse.hstack([target.X, sparse.csr_array((60, 3000))], format="csr")
    expected = ShrinkageLDA(shrinkage=0.3).fit(target.X, y).predict_proba(target.X)
    np.testing.assert_allclose(ShrinkageLDA(shrinkage=0.3, max_rank=4).fit(wide, y).predict_proba(wide), expected)


@pytest.mark.parametrize("shape", [(40, 6), (6, 40), (9, 1)])
def test_the_shrinkage_is_scikit_learns(shape):
    X = np.random.default_rng(0).normal(size=shape) * np.arange(1, shape[1] + 1)
    assert ledoit_wolf_shrinkage(X) == pytest.approx(covariance.ledoit_wolf_shrinkage(X, assume_centered=True))


def few_labels(target):
    shown = np.arange(len(target.codes)) % 40 < 2
    return (target.X[shown], target.codes[shown]), (target.X[~shown], target.codes[~shown])


def test_guided_ldas_agreement_maximises_the_stated_likelihood():
    source, target = simulate(0, is_noise=False)
    training, _ = few_labels(target)
    contrasts = np.linalg.qr(np.eye(CLASSES) - 1 / CLASSES)[0][:, :-1]
    pattern, means = contrasts.T @ class_means(source), contrasts.T @ class_means(Domain(*training))
    gram = pattern @ pattern.T / (pattern**2).sum() * (CLASSES - 1)

    def loss(point):
        size, agreement = point
        covariance = size * (agreement * gram + (1 - agreement) * np.eye(CLASSES - 1))
        return -multivariate_normal(cov=covariance).logpdf(means.T).sum()

    best = minimize(loss, [1, 0.5], bounds=[(0.01, 10), (0, 0.99)]).x[1]
    assert GuidedLDA().fit(*training, source=source).agreement_ == pytest.approx(best, abs=1e-3)


def test_guided_lda_gains_from_a_related_source_alone():
    (related, target), (noise, _) = simulate(0, is_noise=False), simulate(0, is_noise=True)
    training, test = few_labels(target)
    alone = ShrinkageLDA().fit(*training).score(*test)
    assert GuidedLDA().fit(*training).score(*test) == alone
    assert GuidedLDA().fit(*training, source=related).score(*test) > alone + 0.15
    assert GuidedLDA().fit(*training, source=noise).score(*test) == pytest.approx(alone, abs=0.05)


def test_counts_that_differ_by_chance_are_not_taken_for_the_classes_shares():
    scores = np.random.default_rng(0).normal(size=(4000, 4))

    def shares(counts):
        return softmax(scores + shift(softmax(scores, axis=1), np.array(counts), "estimated"), axis=1).mean(axis=0)

    assert shares([7, 4, 5, 4]) == pytest.approx([0.25] * 4, abs=1e-3)
    assert shares([3000, 2400, 2300, 2300]) == pytest.approx([0.3, 0.24, 0.23, 0.23], abs=2e-3)
