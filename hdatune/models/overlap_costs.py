"""Rough seconds for one fit of the methods for shared columns, as in `costs`. Fits share the source's own model."""

from hdatune.methods.overlap.pooling import MOST_ROWS
from hdatune.methods.overlap.site import MOST_FEATURES, STRENGTHS
from hdatune.models.costs import Size

MOST_LABELLED, MOST_UNLABELLED = 10_000, 3000


def _newton(size: Size, rows: int, copies: int = 1) -> float:
    width = copies * min(size.columns, MOST_FEATURES)
    rank = min(rows, width)
    return 1e-3 * size.classes + rows * (1e-9 * width * rank + 5e-7 * size.classes) + 2e-9 * rank**3


def _labelled(size: Size) -> int:
    return min(size.rows, MOST_LABELLED)


def _pooled_rows(size: Size) -> int:
    return _labelled(size) + min(size.source_rows, MOST_ROWS)


def source_only(size: Size) -> float:
    return 0.01 + 2e-5 * size.validation_rows


def bayes_logistic(size: Size) -> float:
    return len(STRENGTHS) * _newton(size, _labelled(size))


def source_prior(size: Size) -> float:
    return source_only(size) + 4 * bayes_logistic(size)


def teacher(size: Size) -> float:
    return source_only(size) + 2 * _newton(size, _labelled(size) + min(size.unlabelled_rows, MOST_UNLABELLED))


def pooled(size: Size) -> float:
    return 0.005 + _newton(size, _pooled_rows(size))


def pooled_trees(size: Size) -> float:
    return 0.1 + 1.5e-5 * _pooled_rows(size) * min(size.columns, MOST_FEATURES) ** 0.5


def feature_augmentation(size: Size) -> float:
    return 0.005 + _newton(size, _pooled_rows(size), copies=3)
