"""Simulated sites that measure the same things."""

import numpy as np
import pandas as pd

COLUMNS = ["age", "weight", "pulse", "sugar", "pressure", "height"]
WEIGHTS = np.array([1.5, -1.5, 1.0, -1.0, 1.0, 0.0])


def site(seed, rows, labelled=None, classes=("ill", "well"), without=(), cuts=None):
    """The classes are stretches of one noisy risk, between the ``cuts``. Pressure goes with age."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, len(COLUMNS)))
    X[:, 4] = 0.7 * X[:, 0] + 0.7 * X[:, 4]
    risk = X @ WEIGHTS + random.logistic(size=rows)
    cuts = np.quantile(risk, np.arange(1, len(classes)) / len(classes)) if cuts is None else cuts
    frame = pd.DataFrame((50 + 10 * X).round(2), columns=COLUMNS).drop(columns=list(without))
    frame["label"] = np.array(classes, dtype=object)[np.digitize(risk, cuts)]
    if labelled is not None:
        frame.loc[labelled:, "label"] = None
    return frame
