"""An activity that the user has named does happen, so a model that hardly ever tells it is too shy of it."""

from dataclasses import replace

import numpy as np

from hdatune.models.home.predictor import HomePredictor
from hdatune.models.home.sample import Sample

# Only brief activities are helped, to at least this part of their usual time, and by at most this factor.
BRIEF, LEAST_OF_USUAL, MOST_FACTOR = 0.03, 0.3, 5
MOST_ROWS = 6000


def with_overlooked_raised(predictor: HomePredictor, target: Sample, usual: np.ndarray) -> HomePredictor:
    """``usual`` is each class's share of the simulated minutes, or 0 if the user has not named it.

    With g the lead of the best other class in each of the target's minutes, a class's scores rise by the quantile of g
    at 0.3 times its usual share, if that is positive.
    """
    rows = target.profiled[:: -(-len(target.profiled) // MOST_ROWS)]
    least, rises = LEAST_OF_USUAL * usual * (usual < BRIEF), np.zeros(len(usual))
    if not len(columns := np.flatnonzero(least * len(rows) >= 1)):
        return predictor
    scores = replace(predictor, smoothing=0).own_scores(target.minutes, rows)
    for column in columns:
        rises[column] = np.quantile(np.delete(scores, column, axis=1).max(axis=1) - scores[:, column], least[column])
    return replace(predictor, bias=predictor.bias + rises.clip(0, np.log(MOST_FACTOR)))
