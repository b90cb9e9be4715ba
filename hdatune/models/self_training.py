"""What any method can learn from the target's unlabelled rows: labels for them, and the classes' shares."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn import config_context
from sklearn.neighbors import kneighbors_graph

from hdatune.methods.domain import UNLABELLED, WIDE, Domain, Matrix
from hdatune.methods.shared.pseudo_labels import most_confident
from hdatune.models.heads import Head

PRIORS = ("estimated", "labelled", "uniform")
MOST_ROWS = 10_000
FIRST_SHARE, LAST_SHARE = 0.5, 0.95
NEIGHBOURS, NEIGHBOURS_WEIGHT, SPREADING_STEPS = 10, 0.6, 10
# Scores are scaled to this deviation across the classes, since methods differ in their units.
SHARPNESS = 3.0
BALANCING_STEPS, LARGEST_SHIFT = 30, 3.0
CHANCE_FACTOR = 1.5


def natural_temperature(scores: np.ndarray) -> float:
    return float(scores.std(axis=1).mean()) / SHARPNESS or 1.0


def self_train(
    fit: Callable[[Domain], Head], target: Domain, rounds: int, priors: str | None
) -> tuple[Head, np.ndarray]:
    """Return the last head, and an offset for each class's score that makes its predictions meet the ``priors``.

    A round takes the head's probabilities, spreads them over near rows, shifts them to the priors, labels the most
    confident rows of each class, and fits again. The share that is labelled rises to LAST_SHARE.
    """
    head, offsets = fit(target), np.zeros(len(target.classes))
    if not rounds and priors is None:
        return head, offsets
    rows, X = target.shared(_pool)
    known, counts = target.codes[rows], np.bincount(target.codes[target.labelled])
    is_open = known == UNLABELLED
    if is_open.sum() < len(counts):
        return head, _without_rows(head.scores(X), counts) if priors == "uniform" else offsets
    for number in range(1, rounds + 1):
        scores = _by_column(head.scores(X))
        shares = softmax(scores / natural_temperature(_by_column(scores[is_open])), axis=1)
        # In thousands of dimensions, neighbours say too little to be worth finding.
        if X.shape[1] <= WIDE:
            shares = _spread(shares, known, target.shared(_neighbours))
        shares = _by_column(shares[is_open])
        shares = _shifted(shares, shift(shares, counts, priors))
        codes = target.codes.copy()
        codes[rows[is_open]] = most_confident(shares, FIRST_SHARE + (LAST_SHARE - FIRST_SHARE) * number / rounds)
        head = fit(target.relabelled(codes))
    scores = _by_column(head.scores(X)[is_open])
    temperature = natural_temperature(scores)
    return head, temperature * shift(softmax(scores / temperature, axis=1), counts, priors)


def _by_column(values: np.ndarray) -> np.ndarray:
    """Stored so, the few classes of many rows are summed and compared several times as fast."""
    return np.asfortranarray(values)


def shift(shares: np.ndarray, counts: np.ndarray, priors: str | None) -> np.ndarray:
    """Find the b for which the rows' softmax(log shares + b) average to the priors, by Sinkhorn's iteration.

    ``counts`` are the labelled rows'. People often label classes equally that are not equally common, and forcing
    such shares on the other rows is ruinous. So `estimated` gives way to the predicted shares once those are further
    off than errors would explain: wholly at twice a total variation of max(0.1, 0.3 / √(rows a class)).
    Rows that were labelled at random have unequal counts by chance alone, so it first shrinks those to their mean.
    """
    offsets = np.zeros(len(counts))
    if priors is None:
        return offsets
    counts = _shrunk(counts) if priors == "estimated" else counts
    wanted = np.full(len(counts), 1 / len(counts)) if priors == "uniform" else counts / counts.sum()
    if priors == "estimated":
        predicted = np.bincount(shares.argmax(axis=1), minlength=len(counts)) / len(shares)
        doubt = np.abs(predicted - wanted).sum() / 2 / max(0.1, 0.3 / counts.mean() ** 0.5) - 1
        wanted = wanted + np.clip(doubt, 0, 1) * (shares.mean(axis=0) - wanted)
    tiny = np.finfo(float).eps * len(shares)
    wanted = wanted * len(shares) + tiny
    for _ in range(BALANCING_STEPS):
        weights = np.exp(offsets)
        totals = weights * (1 / shares.dot(weights)).dot(shares)  # of `_shifted`, which need not be formed
        offsets += np.log(wanted / (totals + tiny))
        offsets = np.minimum(np.maximum(offsets - offsets.sum() / len(offsets), -LARGEST_SHIFT), LARGEST_SHIFT)
    return offsets


def _shrunk(counts: np.ndarray) -> np.ndarray:
    """Keep the share 1 − 1.5 (L − 1) / χ² of each count's deviation, after James and Stein. By chance, χ² ≈ L − 1."""
    deviations = counts - counts.mean()
    chi_squared, by_chance = deviations @ deviations / counts.mean(), CHANCE_FACTOR * (len(counts) - 1)
    return counts - deviations * by_chance / max(chi_squared, by_chance)


def _shifted(shares: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    weights = np.exp(offsets)
    return shares * weights / (shares @ weights)[:, None]


def _without_rows(scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """With nothing to count predictions on, divide the labelled shares out, by Bayes' rule."""
    return -natural_temperature(scores) * np.log(counts / counts.mean())


def _pool(domain: Domain) -> tuple[np.ndarray, Matrix]:
    """Return the rows that take part, and their features: at most MOST_ROWS labelled ones, and as many others."""
    order = np.random.default_rng(0).permutation(len(domain.codes))
    is_open = domain.codes[order] == UNLABELLED
    rows = np.union1d(order[is_open][:MOST_ROWS], order[~is_open][:MOST_ROWS])
    return rows, domain.X if len(rows) == len(order) else domain.X[rows]


def _neighbours(domain: Domain) -> sparse.csr_array:
    """A matrix that averages over each unlabelled row's nearest rows, and over those to which it is near."""
    rows, X = domain.shared(_pool)
    with config_context(working_memory=64):
        links = sparse.csr_array(kneighbors_graph(X, min(NEIGHBOURS, X.shape[0] - 1)))
    links = links + links.T
    return sparse.diags_array((domain.codes[rows] == UNLABELLED) / links.sum(axis=1)) @ links


def _spread(shares: np.ndarray, known: np.ndarray, neighbours: sparse.csr_array) -> np.ndarray:
    """Iterate Q ← a · neighbours Q + (1 − a) P, with the labelled rows held at their labels."""
    is_known = known != UNLABELLED
    shares[is_known] = np.eye(shares.shape[1])[known[is_known]]
    spread = np.ascontiguousarray(shares)
    own = spread * np.where(is_known, 1, 1 - NEIGHBOURS_WEIGHT)[:, None]
    for _ in range(SPREADING_STEPS):
        spread = neighbours @ spread
        spread *= NEIGHBOURS_WEIGHT
        spread += own
    return spread
