"""A comparison's summary, laid out: for a page in two grids, and for a terminal task by task."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from hdatune.comparisons.markup import Bold, Table
from hdatune.comparisons.statistics import LEVEL
from hdatune.comparisons.summary import ALL_TASKS, SIGNED_RANK_TEST, T_TEST, tasks_lacking_a_method
from hdatune.metrics import METRIC_NAMES

MISSING, DAGGER = "-", "†"
CONTROLS_EXPLAINED = (
    "The chosen target-only is whichever of several models without the source won validation, so on held-out rows it "
    "may fall below one that lost. The shuffled source is the transfer candidate that won validation, fitted with the "
    "source's labels shuffled."
)


def mean_and_deviation(mean: float, deviation: float) -> str:
    return MISSING if pd.isna(mean) else f"{mean:.1f}" if pd.isna(deviation) else f"{mean:.1f} ± {deviation:.1f}"


def _score(row: Any) -> str:
    return mean_and_deviation(100 * row.mean, 100 * row.deviation) if row.runs else "failed"


def _rank(row: Any) -> str:
    return "" if pd.isna(row.rank) else f"{row.rank:.2f}" if row.task == ALL_TASKS else f"{row.rank:g}"


def _difference(row: Any) -> str:
    return "" if pd.isna(row.difference) else f"{100 * row.difference:+.1f}"


def _p(row: Any) -> str:
    if pd.isna(row.p_holm):
        return "" if pd.isna(row.against) else "no test"
    return ("<0.001" if row.p_holm < 0.001 else f"{row.p_holm:.3f}") + DAGGER * (row.p_holm < LEVEL)


def _metrics(rows: pd.DataFrame) -> str:
    return " or ".join(METRIC_NAMES.get(name, name) for name in rows["metric"].dropna().unique())


def _quantity(rows: pd.DataFrame) -> str:
    spread = " or ".join(rows["deviation_over"].dropna().unique())
    return f"held-out {_metrics(rows)} in percent" + f", mean ± standard deviation over {spread}" * bool(spread)


def tests_explained(summary: pd.DataFrame, against: str | None) -> str:
    made = summary.loc[summary["p"].notna(), "test"].unique()
    ways = {
        T_TEST: "within a task by Nadeau and Bengio's corrected resampled t-test on the splits that both have",
        SIGNED_RANK_TEST: "over all tasks by Wilcoxon's signed-rank test on the targets",
    }
    family = "a task's tests" if against else "all pairs of a task's methods"
    return (
        f"Each method is tested against {against or 'the one that ranks first'}, "
        f"{', and '.join(ways[test] for test in made)}. The p-values are two-sided, with Holm's correction over "
        f"{family}, and {DAGGER} marks those below {LEVEL}."
        if len(made)
        else ""
    )


def task_by_task(summary: pd.DataFrame) -> list[Table]:
    tables = []
    for task, rows in summary.groupby("task", sort=False):
        overall, rival = task == ALL_TASKS, next(iter(rows["against"].dropna()), None)
        columns: dict[str, Callable[[Any], str]] = {
            "method": lambda row: row.method,
            "mean" if overall else _metrics(rows): _score,
            "runs": lambda row: f"{row.runs}" + f" ({row.failed} failed)" * bool(row.failed),
            "mean rank" if overall else "rank": _rank,
        }
        if rival:
            columns[f"against {rival}"] = _difference
            columns["targets" if overall else "splits"] = lambda row: "" if pd.isna(row.pairs) else str(row.pairs)
            columns["p (Holm)"] = _p
        cells = [
            [cell(row) for cell in columns.values()] for row in rows.sort_values("rank", kind="stable").itertuples()
        ]
        tables.append(Table([list(columns), *cells], "All tasks" if overall else f"{task}: {_quantity(rows)}"))
    return tables


def grids(summary: pd.DataFrame, against: str | None) -> list[Table]:
    """Return the scores with their ranks, and if any test was made, the differences with their p-values."""
    cells = summary[summary["task"] != ALL_TASKS]
    most_runs, best_rank = cells.groupby("task")["runs"].max(), summary.groupby("task")["rank"].min()

    def score(row: Any) -> str:
        text = _score(row) + f" ({_rank(row)})" * bool(_rank(row)) + DAGGER * (row.p_holm < LEVEL)
        if 0 < row.runs < most_runs.get(row.task, 0):
            text += f" [{row.runs} of {most_runs[row.task]} runs]"
        return Bold(text) if row.rank == best_rank[row.task] else text

    def test(row: Any) -> str:
        return f"{_difference(row)} ({_p(row)})".strip() if _p(row) else MISSING

    tested, runs = tests_explained(summary, against), " to ".join(map(str, sorted({most_runs.min(), most_runs.max()})))
    of_some = ", the latter over the tasks that have every method" if tasks_lacking_a_method(summary) else ""
    caption = [
        f"The {_quantity(cells)}, with the rank in brackets. Runs for each task: {runs}.",
        f"Under {ALL_TASKS} stand the mean score and the mean rank{of_some}." * (len(cells) < len(summary)),
        f"{DAGGER} marks a difference from {against or 'the first'} with p < {LEVEL}, after Holm's correction."
        if tested
        else "There are too few runs or methods for a paired test.",
        CONTROLS_EXPLAINED * bool(summary["is_control"].any()),
    ]
    tables = [_grid(summary, score, " ".join(caption))]
    if tested:
        rivals = summary[~summary["is_control"]]
        tables.append(_grid(rivals, test, f"Paired differences in points, with p-values in brackets. {tested}"))
    is_wide = summary["method"].nunique() > summary["task"].nunique()
    return [table.transposed("method") if is_wide else table for table in tables]


def _grid(summary: pd.DataFrame, cell: Callable[[Any], str], caption: str) -> Table:
    """Where the metrics differ, each task names its own."""
    cells = {(row.task, row.method): cell(row) for row in summary.itertuples()}
    methods = summary.drop_duplicates("method", keep="last")["method"].tolist()
    rows, is_mixed = [["task", *methods]], summary["metric"].nunique() > 1
    for task, metric in summary.groupby("task", sort=False)["metric"].first().items():
        name = f"{task} ({metric})" if is_mixed and isinstance(metric, str) and metric not in str(task) else str(task)
        rows.append([name, *(cells.get((task, method), MISSING) for method in methods)])
    return Table(rows, caption)
