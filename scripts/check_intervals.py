"""Count how often the 95% interval of a default search with 20 labels holds the true gain, on simulated sites.

    python -m scripts.check_intervals [--seeds 40] [--labels 20]

The true gain is that of the run's best transfer candidate over its best target-only one, both fitted on all its labels,
on 4,000 new rows. The usual gain is the mean of that over the seeds of one metric; the seeds take the four metrics in
turn. Exit with 1 if an interval holds either under 90% of the time, or a useless source gets a verdict over 10% of it.
"""

import argparse
import sys
import tempfile
from typing import Any

import joblib
import numpy as np
import pandas as pd

import hdatune
from hdatune.config import FileOptions, SearchOptions
from hdatune.metrics import METRIC_NAMES, Probabilities, needs_probabilities, score
from hdatune.models.candidate import TARGET_ONLY, TRANSFER, Candidate
from hdatune.studies.study import create_study

WEIGHTS = np.array([1.2, -1.0, 0.8, -0.8, 0.6, 0.5, 0, 0])
SOURCE_ROWS, TARGET_ROWS, NEW_ROWS, GROUP_ROWS = 300, 150, 4000, 2
SOURCES = ("related", "partly shared", "useless", "related, in groups")


def site(random: np.random.Generator, n_rows: int, weights: np.ndarray, in_groups: bool = False) -> pd.DataFrame:
    """About 40% are ill, by a logistic model. A group's rows share most of their values and of their luck."""
    owners = np.arange(n_rows) // (GROUP_ROWS if in_groups else 1)
    X = 0.8 * random.normal(size=(n_rows, len(weights)))[owners] + 0.6 * random.normal(size=(n_rows, len(weights)))
    is_ill = X @ weights + random.logistic(size=n_rows)[owners] > 0.7
    names = ["age", "weight", "pulse", "sugar", "pressure", "height", "iron", "sleep"]
    table = pd.DataFrame((50 + 10 * X).round(2), columns=names).assign(label=np.where(is_ill, "ill", "well"))
    return table.assign(person=owners) if in_groups else table


def simulate(seed: int, kind: str, n_labels: int) -> tuple[dict[str, Any], pd.DataFrame]:
    """Return the options of a search, and new rows. Labels are drawn until each class has four."""
    random, in_groups = np.random.default_rng([seed, SOURCES.index(kind)]), "groups" in kind
    source = site(random, SOURCE_ROWS, (WEIGHTS + 0.25 * random.normal(size=len(WEIGHTS))) * (kind != "useless"))
    target = site(random, TARGET_ROWS + n_labels, WEIGHTS, in_groups)
    while not 4 <= (target["label"][:n_labels] == "ill").sum() <= n_labels - 4:
        target = site(random, TARGET_ROWS + n_labels, WEIGHTS, in_groups)
    target.loc[n_labels:, "label"] = None
    if kind == "partly shared":
        source, target = source.drop(columns=["age", "sugar", "iron"]), target.drop(columns=["pulse"])
    options = {"source": source, "target": target, "seed": seed, "metric": list(METRIC_NAMES)[seed % len(METRIC_NAMES)]}
    return options | {"group_column": "person" if in_groups else None}, site(random, NEW_ROWS, WEIGHTS)


def judge(seed: int, kind: str, n_labels: int) -> dict[str, Any]:
    options, new = simulate(seed, kind, n_labels)
    with tempfile.TemporaryDirectory() as run:
        result = hdatune.search(**options, out=run, executor="inline", progress=False).result
    study, metric = create_study(SearchOptions(**options, progress=False)), options["metric"]
    fitter, rows = study.fitter(), study.task.schema.read(new, FileOptions())

    def true_score(role: str) -> float:
        best = next(each for each in result["best_by_method"] if each["role"] == role)
        model = fitter.fit(Candidate(0, role, best["method"], best["params"]), len(fitter.problems) - 1)
        guess, _, chances = model.predict_with_probabilities(rows, np.arange(len(new)))
        truth = new["label"].to_numpy(dtype=object)
        return score(metric, truth, Probabilities(chances, model.classes) if needs_probabilities(metric) else guess)

    said = {"verdict": result["verdict"], "too few": "too few labels to tell" in result["summary"]}
    gain = true_score(TRANSFER) - true_score(TARGET_ONLY)
    return {"source": kind, "metric": metric, "true gain": gain, **result["gain_over"][TARGET_ONLY], **said}


def summarise(draws: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each kind of source and each metric, in percent or points."""
    usual = draws.groupby(["source", "metric"])["true gain"].transform("mean")
    measures = {
        "holds true": draws["true gain"].between(draws["low"], draws["high"]),
        "holds usual": usual.between(draws["low"], draws["high"]),
        **{verdict: draws["verdict"] == verdict for verdict in ("helped", "hurt")},
        "too few": draws["too few"],
        "true gain": draws["true gain"],
        "measured": draws["difference"],
        "margin": (draws["high"] - draws["low"]) / 2,
    }
    return pd.concat(
        [100 * pd.DataFrame(measures).groupby(draws[key], sort=False).mean() for key in ("source", "metric")]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--labels", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one for each core")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    jobs = (joblib.delayed(judge)(seed, kind, given.labels) for seed in seeds for kind in SOURCES)
    table = summarise(pd.DataFrame(joblib.Parallel(given.jobs)(jobs)))
    print(table.round(1).to_string())
    holds = table.loc[list(SOURCES), ["holds true", "holds usual"]].to_numpy().min()
    sys.exit(bool(holds < 90 or table.loc["useless", "helped"] + table.loc["useless", "hurt"] > 10))
