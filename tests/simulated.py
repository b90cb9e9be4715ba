"""Simulated tables and homes."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

ANIMALS = ("ant", "bee", "cat")
ROUTINE = {"Sleep": 0, "Bathe": 1, "Cook": 2, "Work": 3}


@st.composite
def domains(draw, n_classes):
    """Rows and labels: wide or tall, with unequal classes, and with or without unlabelled rows and constant columns."""
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    counts = [draw(st.integers(1, 7)) for _ in range(n_classes)]
    hidden = random.integers(0, n_classes, draw(st.sampled_from([0, 9])))
    width = draw(st.sampled_from([1, 3, 6, 30]))
    y = np.r_[np.repeat(np.arange(n_classes), counts), hidden]
    X = (
        2 * random.normal(size=(n_classes, width))[y]
        + random.normal(size=(len(y), width))
        + draw(st.sampled_from([0, 3]))
    )
    if width > 1 and draw(st.booleans()):
        X[:, 0] = draw(st.sampled_from([0, 5]))
    y[sum(counts) :] = -1
    order = random.permutation(len(y))
    return X[order], y[order]


def table(seed, per_class, width, labelled=None, classes=ANIMALS, noise=1.0):
    """Gaussian classes. Tables of one width share their class means."""
    means = 2 * np.random.default_rng(width).normal(size=(len(classes), width))
    codes = np.tile(np.arange(len(classes)), per_class)
    values = means[codes] + noise * np.random.default_rng(seed).normal(size=(len(codes), width))
    frame = pd.DataFrame(values.round(3), columns=[f"x{column}" for column in range(width)])
    frame["label"] = pd.Series([classes[code] for code in codes], dtype=object)
    if labelled is not None:
        frame.loc[labelled * len(classes) :, "label"] = None
    return frame


def home_log(seed, days=6, prefix="M"):
    """A log with a label on every event. Each activity has two sensors of its own, and comes round twice a day."""
    random = np.random.default_rng(seed)
    lines = []
    for day in pd.date_range("2020-03-02", periods=days):
        for slot, (activity, place) in enumerate([*ROUTINE.items()] * 2):
            for second in np.sort(random.choice(9000, 45, replace=False)):
                sensor = 2 * place + random.integers(2) if random.random() < 0.9 else random.integers(8)
                time = day + pd.Timedelta(hours=3 * slot, seconds=int(second))
                lines.append(f"{time},{prefix}{sensor:03},{random.choice(['ON', 'OFF'])},{activity}\n")
    return "".join(lines)
