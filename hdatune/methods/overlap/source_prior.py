"""The source as a prior for the target's weights, trusted as far as the target's labels bear it out."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.linalg import block_diag

from hdatune.methods.constraints import SHARE, Constraint
from hdatune.methods.matrices import softmax
from hdatune.methods.overlap.base import METRIC, Fitted, OverlapClassifier, Setting, probes
from hdatune.methods.overlap.posterior import Prior, average, contrasts, square_root
from hdatune.methods.overlap.site import INTERCEPT_DEVIATION, STRENGTHS, Site

# Deviations under a source that is trusted: of the factor of its logits, and of the intercept about its own.
FACTOR_DEVIATION, SHIFT_DEVIATION = 0.2, 0.45
# How far the classes are expected to be arranged as the source's are, such as in a row from poor to good.
SAME_ARRANGEMENT = 0.5
# More steps drift to clusters that are not the classes. The logits that result have at most the deviation SHARPEST.
SETTLING_STEPS, SHARPEST = 3, 8.0


class Advice(NamedTuple):
    """What some sources say of the weights of the design, which has the site's features, a 1, and all sources' logits.

    ``slopes`` give logits of mean 0, and ``level`` is their intercept, of the deviation ``doubt``. The ``credence``
    is the `Lesson`'s.
    """

    slopes: np.ndarray
    level: np.ndarray
    doubt: float
    is_shared: np.ndarray
    credence: float


class SourcePrior(OverlapClassifier):
    """Bayesian logistic regression on all the target's columns, whose prior is centred on the source's model.

    The source's model (`SourceOnly`) reads the shared columns alone. Let the weights w of all the target's columns
    have the prior covariance Σ of `BayesLogistic`, and let M regress all columns on the shared ones, which takes no
    label. A model of the shared columns then has the weights β = M w. Knowing β moves the mean of w to

        Σ Mᵀ (M Σ Mᵀ)⁻¹ β,

    so a column that only the target has starts with a weight if it goes with shared ones that matter. It also takes
    away the share ``correlation``² of the variance in the directions that β fixes, which leaves the few labels to
    learn what the source could not see.

    That is one hypothesis. Under a second, the source is right once its classes have settled into the clusters of the
    target's rows. Under a third, its logits are useful features but may belong to other classes, as when its labels
    are reversed. Under a fourth it is useless. Each is fitted at four strengths, and their weights are averaged by the
    marginal likelihood of the target's labels, which wastes no row on validation. Of several sources, each may be the
    one to trust, and so may their mean. A source whose model cannot foretell its own held-out labels is hardly trusted.

    Parameters
    ----------
    trust : float, default=0.8
        The chance that a source is right, before any target label is seen, above 0 and at most 1. The last two
        hypotheses share the rest.
    correlation : float, default=0.88
        How closely the target's weights follow those of a source that is right, above 0 and at most 1.
    metric : {"accuracy", "macro_f1", "balanced_accuracy", "roc_auc"}, default="accuracy"
        The score that the predictions should suit. Macro-F1 and balanced accuracy favour the rare classes.
    random_state : int, RandomState instance or None, default=0
        The seed of the forest.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels of the labelled target rows, sorted, with those of the sources that so few labels may have missed.
    blend_ : object
        The fitted model: how each column is scaled, and the weights and forests that read them.
    trust_ : float
        The chance that a source is right, once the target's labels are seen. It is 0 without a source.

    Examples
    --------
    >>> from hdatune import Domain
    >>> source = Domain([[age] for age in range(20, 80)], ["well"] * 30 + ["ill"] * 30)
    >>> SourcePrior().fit([[25], [40], [60], [75]], [-1] * 4, source=source).predict([[30], [70]]).tolist()
    ['well', 'ill']
    """

    constraints: ClassVar[dict[str, Constraint]] = {"trust": SHARE, "correlation": SHARE, "metric": METRIC}

    def __init__(
        self, *, trust: float = 0.8, correlation: float = 0.88, metric: str = "accuracy", random_state: Any = 0
    ) -> None:
        self.trust = trust
        self.correlation = correlation
        self.metric = metric
        self.random_state = random_state

    def _learn_alone(self, setting: Setting) -> Fitted:
        self.trust_ = 0.0
        return setting.alone()

    def _learn(self, setting: Setting) -> Fitted:
        key = (setting.sources, tuple(setting.classes), setting.seed, self.trust, self.correlation)
        design, trusting, doubting = setting.remembered(key, lambda: self._hypotheses(setting))
        # Without labels, nothing could tell which way a doubtful source errs.
        priors = trusting + doubting if len(setting.target.labelled) else trusting
        weights, chances = average(priors, design[setting.target.labelled], setting.counts, probes(design))
        self.trust_ = float(chances[: len(trusting)].sum())
        width = setting.site.design.shape[1]
        terms, intercept, _ = setting.linear(weights[:width])
        for source, own in zip(setting.sources, np.split(weights[width:], len(setting.sources)), strict=True):
            lesson = setting.lesson(source).times(own)
            terms, intercept = terms + lesson.terms, intercept + lesson.intercept - lesson.logits.mean(axis=0)
        return Fitted(terms, intercept, design @ weights)

    def _hypotheses(self, setting: Setting) -> tuple[np.ndarray, list[Prior], list[Prior]]:
        """Return the design, and the priors for its weights that trust a source and that do not."""
        site, logits = setting.site, [setting.lesson(source).logits for source in setting.sources]
        design = np.hstack([site.design, *(each - each.mean(axis=0) for each in logits)])
        advice = [_advice(setting, number) for number in range(len(logits))]
        trusted = [_mean(advice), _settled(site, design, _mean(advice)), *(advice if len(advice) > 1 else [])]
        trusting = [prior for each in trusted for prior in self._trusting(site, design, each, len(trusted))]
        return design, trusting, [*self._doubting(site, advice)] if self.trust < 1 else []

    def _trusting(self, site: Site, design: np.ndarray, advice: Advice, rivals: int) -> Iterator[Prior]:
        basis, mean = contrasts(len(advice.level)), advice.slopes.copy()
        mean[site.scaled.shape[1]] = advice.level
        logits = design @ advice.slopes @ basis
        arrangement = logits.T @ logits + 1e-9 * np.eye(basis.shape[1])
        arrangement *= SAME_ARRANGEMENT / arrangement.diagonal().mean()
        class_root = basis @ square_root(arrangement + (1 - SAME_ARRANGEMENT) * np.eye(basis.shape[1]))
        left, factor = self._root_left(site, advice.is_shared), FACTOR_DEVIATION * _directions(advice)
        for strength, share in STRENGTHS.items():
            root = _joined(block_diag(strength * left, advice.doubt), factor)
            yield Prior(mean, root, class_root, self.trust * advice.credence / rivals * share)

    def _doubting(self, site: Site, advice: Sequence[Advice]) -> Iterator[Prior]:
        zero, basis, chance = np.zeros_like(advice[0].slopes), contrasts(len(advice[0].level)), (1 - self.trust) / 2
        mean = _mean(advice)
        left = self._root_left(site, mean.is_shared)
        directions = np.hstack([_directions(each) for each in advice]) / len(advice) ** 0.5
        for strength, share in STRENGTHS.items():
            relabelled = _joined(block_diag(strength * left, INTERCEPT_DEVIATION), directions)
            yield Prior(zero, relabelled, basis, chance * mean.credence * share)
            yield Prior(zero, _joined(site.root(strength), directions[:, :0]), basis, chance * share)

    def _root_left(self, site: Site, is_shared: np.ndarray) -> np.ndarray:
        """Return the root of the weights' covariance, once a source has spoken of the shared columns."""
        completion = site.completion(is_shared)
        explained = _gain(site, completion) @ completion @ site.weight_covariance
        return square_root(site.weight_covariance - self.correlation**2 * explained)


def _gain(site: Site, completion: np.ndarray) -> np.ndarray:
    """Return Σ Mᵀ (M Σ Mᵀ)⁻¹."""
    joint = completion @ site.weight_covariance
    return np.linalg.solve(joint @ completion.T, joint).T


def _advice(setting: Setting, number: int) -> Advice:
    """Take a source's logits as they are, and add what the target's own columns say beyond the shared ones."""
    site, source, n_classes = setting.site, setting.sources[number], len(setting.classes)
    lesson, is_shared = setting.lesson(source), setting.is_shared(source)
    completion = site.completion(is_shared)
    weights = _gain(site, completion) @ site.regress(lesson.logits, is_shared)
    # The source's logits have whatever the shared columns foretell of the others.
    weights[is_shared] = -completion[:, ~is_shared] @ weights[~is_shared]
    chosen = np.eye(len(setting.sources))[:, [number]]
    slopes = np.vstack([weights, np.zeros(n_classes), np.kron(chosen, np.eye(n_classes))])
    least = SHIFT_DEVIATION if set(setting.classes) <= set(source.domain.classes) else INTERCEPT_DEVIATION
    doubt = np.sqrt(least**2 + (lesson.doubt**2).sum() / 4 / (n_classes - 1))
    return Advice(slopes, lesson.logits.mean(axis=0), doubt, is_shared, lesson.credence)


def _mean(advice: Sequence[Advice]) -> Advice:
    *fields, credences = zip(*advice, strict=True)
    slopes, level, doubt, is_shared = (np.average(values, axis=0, weights=credences) for values in fields)
    return Advice(slopes, level, float(doubt), is_shared > 0, max(credences))


def _settled(site: Site, design: np.ndarray, advice: Advice) -> Advice:
    """Let the classes settle into the target's own clusters, by a few steps of EM on a linear discriminant."""
    shares = softmax(design @ advice.slopes + advice.level)
    expected, (n_rows, width) = shares.mean(axis=0), site.scaled.shape
    for _ in range(SETTLING_STEPS):
        sizes = shares.mean(axis=0) + np.finfo(float).eps
        means = site.scaled.T @ shares / (n_rows * sizes)
        within = site.covariance - (means * sizes) @ means.T + site.ridge(width)
        weights = np.linalg.solve(within, means)
        level = np.log((sizes + expected) / 2) - (means * weights).sum(axis=0) / 2
        shares = softmax(site.scaled @ weights + level)
    slopes = np.zeros_like(advice.slopes)
    slopes[:width] = weights - weights.mean(axis=1, keepdims=True)
    deviation = np.linalg.norm(design @ slopes) / np.sqrt(n_rows * (len(level) - 1))
    factor = SHARPEST / max(deviation, SHARPEST)
    return advice._replace(slopes=factor * slopes, level=factor * (level - level.mean()))


def _directions(advice: Advice) -> np.ndarray:
    """Return a root under which each class's logit is a random mixture of the source's, of the same size."""
    return advice.slopes @ contrasts(len(advice.level)) / (len(advice.level) - 1) ** 0.5


def _joined(root: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Extend a root for the site's design to the sources' logits, and add further directions."""
    return np.hstack([np.pad(root, [(0, len(directions) - len(root)), (0, 0)]), directions])
