"""Measured scores beside the published ones, as Markdown, LaTeX and a data frame."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from hdatune.benchmarks.papers import Paper, published
from hdatune.comparisons.markup import Table
from hdatune.comparisons.notes import notes_on_controls
from hdatune.comparisons.tables import CONTROLS_EXPLAINED, mean_and_deviation


@dataclass(frozen=True)
class PaperTable:
    """``figures`` has a line for each task and column: the mean and deviation of so many ``tests``, and the paper's."""

    figures: pd.DataFrame
    caption: str

    @classmethod
    def of(cls, paper: Paper, scores: pd.DataFrame, candidates: int) -> Self:
        """``scores`` are those of a `Comparison`."""
        percent = 100 * (1 - scores["score"] if paper.reports_error else scores["score"])
        methods = scores.sort_values("is_control", kind="stable")["method"].unique()
        cells = pd.MultiIndex.from_product([scores["task"].unique(), methods])
        measured = percent.groupby([scores["task"], scores["method"]]).agg(mean="mean", deviation="std", tests="count")
        theirs = published().set_index(["task", "method"]).add_prefix("published_")
        figures = pd.concat([each.reindex(cells) for each in (measured.round(4), theirs)], axis=1)
        figures["tests"] = figures["tests"].fillna(0).astype(int)
        quantity, units = ("error", "test folds") if paper.reports_error else ("accuracy", "runs")
        caption = [
            f"Test {quantity} in percent: mean ± standard deviation. {units.capitalize()} for each task: "
            f"{figures['tests'].max()}. Each method had up to {candidates} candidates, chosen on validation data.",
            *[CONTROLS_EXPLAINED] * bool(scores["is_control"].any()),
            *notes_on_controls(scores),
            paper.caveat,
        ]
        return cls(figures.rename_axis(["task", "method"]).reset_index(), " ".join(caption))

    def _grid(self) -> Table:
        """A row for each task and for the mean of several, each followed by the paper's row if it has one."""
        figures, rows = self.figures.set_index("method"), []
        parts = [(str(task), part) for task, part in figures.groupby("task", sort=False)]
        if len(parts) > 1:
            means = figures.groupby("method", sort=False)[["mean", "published_mean"]].mean(skipna=False)
            parts.append(("mean", means.reindex(columns=figures.columns)))
        for task, part in parts:
            for name, prefix in ((task, ""), ("published", "published_")):
                if not prefix or part["published_mean"].notna().any():
                    cells = part[f"{prefix}mean"].combine(part[f"{prefix}deviation"], mean_and_deviation)
                    rows.append([name, *cells])
        return Table([["task", *figures.index.unique()], *rows], self.caption)

    def markdown(self) -> str:
        return self._grid().markdown()

    def latex(self) -> str:
        return self._grid().latex()
