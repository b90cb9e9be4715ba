"""The sources' rows as if they were the target's, for the methods that fit one model on them all."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from hdatune.methods.domain import Domain
from hdatune.methods.overlap.base import Setting
from hdatune.methods.overlap.blend import Curves
from hdatune.methods.overlap.site import Site, fit_curves, sample_rows, with_ones
from hdatune.methods.overlap.source import Overlap

MOST_ROWS = 2000

# It takes a source's shared columns in two views, on its own scale and on the target's, and the target's scaled ones.
Alignment = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Pool(NamedTuple):
    """Labelled rows of the site's ``design``, and their weight in each class. The target's have the ``origin`` 0."""

    design: np.ndarray
    counts: np.ndarray
    origin: np.ndarray


def halfway(views: np.ndarray, target: np.ndarray) -> np.ndarray:
    return views.mean(axis=0)


def pool(setting: Setting, source_rows: float, align: Alignment = halfway) -> Pool:
    """Join the labelled rows. The sources' together weigh as ``source_rows`` of the target's, or as many as they are.

    A source's rows get the target's own columns as a regression on the shared ones expects them.
    """
    designs, counts = [setting.site.design[setting.target.labelled]], [setting.counts]
    for source in setting.sources:
        own = setting.counts_of(source.domain, source.domain.shared(_sample))
        is_ours = own.any(axis=1)
        designs.append(setting.remembered((source, align), partial(_completed, setting.site, source, align))[is_ours])
        counts.append(own[is_ours] * min(source_rows / len(setting.sources) / is_ours.sum(), 1))
    return Pool(np.vstack(designs), np.vstack(counts), np.repeat(np.arange(len(counts)), list(map(len, counts))))


def _sample(source: Domain) -> np.ndarray:
    return source.labelled[sample_rows(source.codes[source.labelled], MOST_ROWS)]


def _completed(site: Site, source: Overlap, align: Alignment) -> np.ndarray:
    X, is_shared = source.domain.X[source.domain.shared(_sample)], np.isin(site.curves.columns, source.columns)
    if not is_shared.any():
        return with_ones(np.zeros((X.shape[0], len(is_shared))))
    own = fit_curves(X, np.flatnonzero(np.isin(source.columns, site.curves.columns)))
    both = own.beside(Curves(own.columns, site.curves.knots[:, is_shared], site.curves.levels[:, is_shared]))
    return with_ones(align(both.views(X), site.scaled[:, is_shared]) @ site.completion(is_shared))
