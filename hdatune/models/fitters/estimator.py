"""Fitting a candidate whose method takes a table of features."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from hdatune.methods.base import SubsampleWarning, TransferClassifier
from hdatune.methods.domain import UNLABELLED, Domain, Matrix
from hdatune.metrics import needs_probabilities
from hdatune.models.candidate import TARGET_ONLY, Candidate
from hdatune.models.fitters.base import Fitter
from hdatune.models.heads import Head
from hdatune.models.heads.extraction import check_head, extract_head
from hdatune.models.own.method import OwnMethod
from hdatune.models.predictor import Predictor
from hdatune.models.scaling import Scaler
from hdatune.models.self_training import self_train


@dataclass(frozen=True)
class ScaledDomain:
    """A domain's scaled training rows, and the ``validation`` rows of its fold, if any."""

    scaler: Scaler
    domain: Domain
    validation: Matrix | None

    @classmethod
    def of(
        cls, scaling: str, features: Matrix, classes: np.ndarray, codes: np.ndarray, validation: Matrix | None = None
    ) -> "ScaledDomain":
        scaler = Scaler.fit(scaling, features)
        domain = Domain.from_codes(scaler.transform(features), classes, codes)
        return cls(scaler, domain, None if validation is None else scaler.transform(validation))


def shuffled(codes: np.ndarray, seed: int) -> np.ndarray:
    labelled, mixed = codes != UNLABELLED, codes.copy()
    mixed[labelled] = np.random.default_rng(seed).permutation(codes[labelled])
    return mixed


def fit_estimator(
    fitter: Fitter, candidate: Candidate, target: ScaledDomain, source: Callable[[], Domain], is_final: bool
) -> Predictor:
    """Build the method's estimator, and fit it. The head of a fit that may be saved is checked against it."""
    method = fitter.method(candidate.method)
    params = method.own(candidate.params)
    if method.compares_labels:
        params["similarity"] = fitter.similarities.get(params.pop("conversion", "linear"))

    # One estimator serves all rounds of self-training, so that it may start from its last solution.
    build = cache(lambda: method.build(fitter.seed, **params))

    def fit(domain: Domain) -> Head:
        if isinstance(method, OwnMethod):
            fitted = method.fit(fitter.seed, params, domain, None if candidate.role == TARGET_ONLY else source())
            return replace(fitted, only_ranks=needs_probabilities(fitter.metric))
        estimator = build()
        if isinstance(estimator, TransferClassifier):
            estimator.fit_domains(domain, None if candidate.role == TARGET_ONLY else source(), calibrate=False)
        else:
            estimator.fit(domain.X[domain.labelled], domain.codes[domain.labelled])
        head = extract_head(estimator)
        if is_final:
            check_head(head, estimator, domain.X)
        return head

    rounds, priors = candidate.params.get("self_training", 0), candidate.params.get("priors")
    # Validation judges a fit that warned, as of stopping early, like any other.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SubsampleWarning)
        head, offsets = self_train(fit, target.domain, rounds, priors)
    remarks = {f"{candidate.method}: {each.message}": None for each in caught if each.category is SubsampleWarning}
    return Predictor(target.scaler, head, offsets, target.domain.classes, remarks=tuple(remarks))
