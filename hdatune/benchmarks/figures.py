"""Drawing the SCP paper's two figures, with a panel for each task."""

from io import BytesIO
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hdatune.benchmarks.sweeps import FIXED_CODES, PARAMETERS
from hdatune.utils.storage import write_bytes

SYMBOLS = {"eta": "η", "beta": "β", "gamma": "γ", "alpha_s": "α_s", "alpha_t": "α_t"}


def draw_parameters(curves: pd.DataFrame, path: Path) -> None:
    tasks = curves.groupby("task", sort=False)
    figure = Figure((11, 2.3 * len(tasks)), layout="constrained")
    rows = figure.subplots(len(tasks), len(PARAMETERS), sharey="row", squeeze=False)
    for row, (task, points) in zip(rows, tasks, strict=True):
        row[0].set_ylabel(f"{task}: test accuracy, %")
        for axes, name in zip(row, PARAMETERS, strict=True):
            _curve(axes, points, name)
    _save(figure, path)


def draw_code_lengths(curves: pd.DataFrame, path: Path) -> None:
    tasks = curves.groupby("task", sort=False)
    figure = Figure((4.2 * len(tasks), 3), layout="constrained")
    for axes, (task, points) in zip(figure.subplots(1, len(tasks), squeeze=False)[0], tasks, strict=True):
        _curve(axes, points, "code_length", "random")
        _curve(axes, points, "code_length_same_gamma", "random, γ not scaled to K")
        for code, style in zip(FIXED_CODES, ("C2:", "C3--"), strict=True):
            level = points.loc[points["varied"] == code, "mean"].item()
            axes.plot(axes.get_xticks()[[0, -1]], [level, level], style, label=code)
        axes.set(title=task, ylabel="Test accuracy, %")
        axes.legend(loc="lower right")
    _save(figure, path)


def _curve(axes: Axes, points: pd.DataFrame, varied: str, label: str | None = None) -> None:
    points = points[points["varied"] == varied]
    axes.errorbar(points["value"], points["mean"], points["deviation"].fillna(0), fmt="o-", capsize=3, label=label)
    axes.set(xscale="log", xlabel=SYMBOLS.get(varied, "Code length K"))
    axes.set_xticks(points["value"], [f"{value:g}" for value in points["value"]])
    axes.minorticks_off()


def _save(figure: Figure, path: Path) -> None:
    content = BytesIO()
    # Without a date or random ids, the same points give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "hdatune", "svg.fonttype": "none"}):
        figure.savefig(content, format="svg", metadata={"Date": None})
    write_bytes(path, content.getvalue())
