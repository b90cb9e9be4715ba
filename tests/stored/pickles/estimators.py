"""Pickle every public estimator with what it predicts, so that later versions can be held to it.

Run it with the release to be kept on the path: python estimators.py estimators-v1.pickle.gz
"""

import gzip
import io
import pickle
import sys
from pathlib import Path

import joblib
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hdatune

OUTPUTS = ("predict", "predict_proba", "decision_function")
SMALL = {"trees": 3, "pivot_trees": 3, "pivot_leaf": 1}


def rows(random, count, width):
    y = np.arange(count) % 3
    return random.normal(size=(count, width)) + 2 * np.eye(3, width)[y], y


def contents():
    random = np.random.default_rng(0)
    source, (X, y), (new, _) = hdatune.Domain(*rows(random, 24, 5)), rows(random, 18, 4), rows(random, 12, 4)
    y[-3:] = -1
    public = {name: getattr(hdatune, name) for name in hdatune.__all__}
    classes = {
        name: each for name, each in public.items() if isinstance(each, type) and issubclass(each, BaseEstimator)
    }

    def small(cls):
        return cls(**{name: value for name, value in SMALL.items() if name in cls.constraints})

    fitted = {name: small(cls).fit(X, y, source=source) for name, cls in classes.items()}
    pipeline = make_pipeline(StandardScaler(), hdatune.LSDHTLWIA())
    grid = GridSearchCV(pipeline, {"lsdhtlwia__beta": [1, 5]}, cv=hdatune.LabelledKFold(2))
    fitted["grid"] = grid.fit(X, y, lsdhtlwia__source=source)
    joblib.dump(grid, by_joblib := io.BytesIO())
    return {
        "fitted": fitted,
        "unfitted": {name: small(cls) for name, cls in classes.items()},
        "grid_by_joblib": by_joblib.getvalue(),
        "training": (X, y, source),
        "new": new,
        "outputs": {
            name: {method: getattr(model, method)(new) for method in OUTPUTS if hasattr(model, method)}
            for name, model in fitted.items()
        },
    }


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(gzip.compress(pickle.dumps(contents()), mtime=0))
