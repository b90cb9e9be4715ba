"""Measured scores beside the published ones, as Markdown, LaTeX and a data frame."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from hdatune.benchmarks.papers import Paper, published
from hdatune.models.candidate import SHUFFLED_SOURCE, TARGET_ONLY
from hdatune.utils.printable import printable

CONTROLS = {TARGET_ONLY: "best target-only", SHUFFLED_SOURCE: "shuffled source"}
_SPELT = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"} | {sign: f"\\text{name}{{}}" for sign, name in _SPELT.items()}
)


def test_scores(result: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """Yield a column's name and a score for each test fold of a run, for each method and control that was fitted."""
    methods = (best for best in result["best_by_method"] if best["role"] != SHUFFLED_SOURCE)
    scores = [(best["method"], score) for best in methods for score in best["held_out_by_fold"]]
    scores += [(name, fold[role]) for role, name in CONTROLS.items() for fold in result["folds"]]
    return ((name, score) for name, score in scores if score is not None)


@dataclass(frozen=True)
class Comparison:
    """``figures`` has a line for each task and column: the mean and deviation of so many ``tests``, and the paper's."""

    figures: pd.DataFrame
    caption: str

    @classmethod
    def of(cls, paper: Paper, scores: pd.DataFrame, methods: list[str], candidates: int) -> "Comparison":
        percent = 100 * (1 - scores["score"] if paper.reports_error else scores["score"])
        cells = pd.MultiIndex.from_product([scores["task"].unique(), [*methods, *CONTROLS.values()]])
        measured = percent.groupby([scores["task"], scores["method"]]).agg(mean="mean", deviation="std", tests="size")
        theirs = published().set_index(["task", "method"]).add_prefix("published_")
        figures = pd.concat([each.reindex(cells) for each in (measured.round(4), theirs)], axis=1)
        figures["tests"] = figures["tests"].fillna(0).astype(int)
        quantity, units = ("error", "test folds") if paper.reports_error else ("accuracy", "runs")
        caption = (
            f"Test {quantity} in percent: mean ± standard deviation. {units.capitalize()} for each task: "
            f"{figures['tests'].max()}. Each method had up to {candidates} candidates, chosen on validation data. "
            f"The shuffled source refits the best transfer candidate. {paper.caveat}"
        )
        return cls(figures.rename_axis(["task", "method"]).reset_index(), caption)

    def _grid(self) -> pd.DataFrame:
        """A row for each task and for the mean of several, each followed by the paper's row if it has one."""
        figures, rows = self.figures.set_index("method"), []
        parts = [(str(task), part) for task, part in figures.groupby("task", sort=False)]
        if len(parts) > 1:
            means = figures.groupby("method", sort=False)[["mean", "published_mean"]].mean(skipna=False)
            parts.append(("mean", means.reindex(columns=figures.columns)))
        for task, part in parts:
            for name, prefix in ((task, ""), ("published", "published_")):
                if not prefix or part["published_mean"].notna().any():
                    cells = part[f"{prefix}mean"].combine(part[f"{prefix}deviation"], _cell)
                    rows.append({"task": name, **cells})
        return pd.DataFrame(rows)

    def markdown(self) -> str:
        grid = self._grid()
        grid["task"] = [re.sub(r"([\\|`*_<>\[\]&])", r"\\\1", task) for task in grid["task"]]
        rows = [list(grid.columns), ["---", *["---:"] * (grid.shape[1] - 1)], *grid.to_numpy().tolist()]
        return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{self.caption}\n"

    def latex(self) -> str:
        """It needs the package booktabs."""
        grid = self._grid()
        # In braces, since after the last row's \\ LaTeX would take a [ or a * for an argument.
        grid["task"] = [f"{{{printable(task).translate(LATEX)}}}" for task in grid["task"]]
        text = grid.to_latex(index=False, caption=self.caption, column_format="l" + "r" * (grid.shape[1] - 1))
        return text.replace("±", r"$\pm$")


def _cell(mean: float, deviation: float) -> str:
    return "-" if pd.isna(mean) else f"{mean:.1f}" if pd.isna(deviation) else f"{mean:.1f} ± {deviation:.1f}"
