"""From scores to means, ranks and paired tests."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from hdatune.comparisons.statistics import corrected_t_test, holm, signed_rank_test

ALL_TASKS = "all tasks"
CELL = ["task", "method"]
RUN = ["split", "seed"]
SUMMARY = [*CELL, "metric", "is_control", "runs", "failed", "mean", "deviation", "deviation_over", "rank"]
TESTS = [*CELL, "against", "difference", "pairs", "test", "p", "p_holm"]
T_TEST, SIGNED_RANK_TEST = "corrected resampled t-test", "Wilcoxon signed-rank test"


def counted_once(scores: pd.DataFrame) -> pd.DataFrame:
    """Merge the repeats of a method, split and seed. A method that failed in one fold of a run has no score in it."""
    has_failed = scores["score"].isna().groupby([scores[name] for name in ("run", "method")]).transform("any")
    repeats = scores.assign(score=scores["score"].mask(has_failed)).groupby([*CELL, *RUN, "fold"], sort=False)
    return repeats.first().assign(score=repeats["score"].mean()).reset_index()[scores.columns]


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each task and method, and if there are several tasks, one more for each method."""
    methods = scores.sort_values("is_control", kind="stable")["method"].unique().tolist()
    cells = dict(iter(scores.groupby(CELL)))
    keys = [(task, method) for task in scores["task"].unique() for method in methods if (task, method) in cells]
    summary = pd.DataFrame([_describe(cells[key]) for key in keys], columns=SUMMARY)
    rivals = summary[~summary["is_control"]]
    # A method that always failed comes last.
    summary["rank"] = rivals["mean"].round(10).groupby(rivals["task"]).rank(ascending=False, na_option="bottom")
    if summary["task"].nunique() == 1:
        return summary
    overall = _over_tasks(summary, methods).reindex(columns=SUMMARY)
    is_empty = overall[["mean", "rank"]].isna().all(axis=None)
    return summary if is_empty else pd.concat([summary, overall], ignore_index=True)


def _describe(cell: pd.DataFrame) -> dict[str, Any]:
    """The deviation is over seeds, unless they all had the same folds, among which a score then varies far more."""
    by_run, scored = cell.groupby(RUN)["score"].mean(), cell.dropna(subset="score")
    over_folds = scored["split"].nunique() == 1 and scored["fold"].nunique() > 1
    deviation = (scored.groupby("fold")["score"].mean() if over_folds else by_run).std()
    return {
        **cell.iloc[0][[*CELL, "metric", "is_control"]],
        "runs": by_run.count(),
        "failed": by_run.isna().sum(),
        "mean": by_run.mean(),
        "deviation": deviation,
        "deviation_over": None if np.isnan(deviation) else "folds" if over_folds else "seeds",
    }


def _over_tasks(summary: pd.DataFrame, methods: list[str]) -> pd.DataFrame:
    """A mean needs one metric and a score on every task. Ranks are averaged over the tasks that have every method."""
    by_method, has_one_metric = summary.groupby("method"), summary["metric"].nunique() == 1
    ranks = summary[~summary["is_control"]].pivot(index="task", columns="method", values="rank").dropna()
    means = summary.pivot(index="task", columns="method", values="mean").mean(skipna=False)
    rows = by_method.agg({"is_control": "first", "runs": "sum", "failed": "sum"}).assign(task=ALL_TASKS)
    if has_one_metric:
        rows = rows.assign(metric=summary["metric"].iloc[0], mean=means)
    return rows.assign(rank=ranks.mean()).loc[methods].reset_index()


def tasks_lacking_a_method(summary: pd.DataFrame) -> list[str]:
    """The mean ranks leave these out."""
    rivals = summary[~summary["is_control"] & (summary["task"] != ALL_TASKS)]
    counts = rivals.groupby("task", sort=False).size()
    return counts.index[counts < rivals["method"].nunique()].tolist()


def paired_tests(scores: pd.DataFrame, against: str | None) -> pd.DataFrame:
    """Test every pair of methods, or each ``against`` one, within each task and then over the tasks' targets.

    Each task's tests are one family for Holm's correction, and those over all tasks are another.
    """
    rivals = scores[~scores["is_control"]]
    methods = rivals["method"].unique().tolist()
    pairs = [(each, against) for each in methods if each != against] if against else list(combinations(methods, 2))
    rows = [row for _, task in rivals.groupby("task", sort=False) for row in _within_task(task, pairs)]
    if rows and rivals["task"].nunique() > 1 and rivals["metric"].nunique() == 1:
        rows += _over_targets(pd.DataFrame(rows))
    tests = pd.DataFrame(rows, columns=TESTS).astype({"difference": float, "pairs": int, "p": float})
    return tests.assign(p_holm=tests.groupby("task")["p"].transform(lambda family: holm(family.to_numpy())))


def _within_task(task: pd.DataFrame, pairs: list[tuple[str, str]]) -> Iterator[dict[str, Any]]:
    """Seeds that leave the split as it is, as a home's do, are averaged: they bring no new test rows."""
    by_split, first = task.groupby(["split", "fold", "method"])["score"].mean().unstack(), task.iloc[0]
    for method, against in (pair for pair in pairs if {*pair} <= {*by_split.dropna(axis=1, how="all")}):
        differences = (by_split[method] - by_split[against]).dropna()
        p = corrected_t_test(differences.to_numpy(), first["test_share"], task["test_rows"].mean())
        named = {"task": first["task"], "method": method, "against": against, "target": first["target"]}
        yield named | {"difference": differences.mean(), "pairs": len(differences), "test": T_TEST, "p": p}


def _over_targets(within: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Tasks with one target are scored on the same rows, so together they count as one data set."""
    for (method, against), tasks in within.groupby(["method", "against"], sort=False):
        differences = tasks.groupby("target")["difference"].mean().dropna()
        named = {"task": ALL_TASKS, "method": method, "against": against, "test": SIGNED_RANK_TEST}
        p = signed_rank_test(differences.to_numpy())
        yield named | {"difference": differences.mean(), "pairs": len(differences), "p": p}


def with_tests(summary: pd.DataFrame, tests: pd.DataFrame, against: str | None) -> pd.DataFrame:
    """Give each method its test ``against`` one, or else against the one that ranks first in its task."""
    leaders = summary.dropna(subset="rank").sort_values("rank", kind="stable").groupby("task")["method"].first()
    turned = tests.assign(method=tests["against"], against=tests["method"], difference=0 - tests["difference"])
    both_ways = pd.concat([tests, turned]).astype({"task": object})
    wanted = both_ways[both_ways["against"] == (against or both_ways["task"].map(leaders.to_dict()))]
    return summary.merge(wanted.astype(dict.fromkeys(CELL, "str")), how="left", on=CELL).astype({"pairs": "Int64"})
