"""Compare labelling what hdatune names with labelling as much at random, by the score on other data, in percent.

    python -m scripts.benchmark_next_labels homes SOURCE:TARGET ... [--draws 8]
    python -m scripts.benchmark_next_labels tables TABLE ... [--draws 8] [--labelled 60]

A home starts with one labelled day and gains one of up to eight others, whose mean stands for a random choice. The
home model is fitted at its defaults. A table starts with random labels in half of its rows, at most 1,500, and gains
20 more; each model comes from a default search without a source.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import hdatune
from hdatune.config import SearchOptions
from hdatune.evaluation.next_labels import ROWS, next_days
from hdatune.metrics import score
from hdatune.models.candidate import TRANSFER, Candidate
from hdatune.tasks.homes.logs import read_homes
from hdatune.tasks.label_similarity import LabelComparer
from hdatune.tasks.tables.labelled import read_labelled
from scripts.benchmark_home_variants import fitter_for, whole_days
from searchspaces import load_space

POOL_DAYS, TEST_DAYS, TRAINING_ROWS = 8, 9, 1500


def home_draws(pair: str, draws: int) -> Iterator[tuple[float, float, float]]:
    source, target = map(Path, pair.split(":"))
    comparer = LabelComparer(SearchOptions(target=target))
    sources, log, _ = read_homes([source], target, comparer.options)
    days, candidate = whole_days(log), Candidate(0, TRANSFER, "home", load_space("default").methods["home"].defaults())
    for seed in range(draws):
        first, *others = (
            days[number] for number in np.random.default_rng([seed, *pair.encode()]).permutation(len(days))
        )
        size = min(POOL_DAYS, len(others) // 2)
        pool, test = sorted(others[:size], key=min), np.sort(np.concatenate(others[size:][:TEST_DAYS]))
        fitter = fitter_for(sources, log, [np.union1d(first, day) for day in (first, *pool)], comparer, seed)
        models = [fitter.fit(candidate, split) for split in range(1 + len(pool))]
        before, *after = (
            score("macro_f1", log.labels.names(test), each.predict(log.minutes, test)[0]) for each in models
        )
        rows = np.concatenate(pool)
        named = next_days(log.minutes, first, rows, models[0].predict(log.minutes, rows)[1])[0]["day"]
        yield before, np.mean(after), after[[str(log.days[day[0]]) for day in pool].index(named)]


def table_draws(path: str, draws: int, n_labelled: int) -> Iterator[tuple[float, float, float]]:
    table = read_labelled(Path(path), "target")
    X, y = table.features, table.labels.codes

    def search(training: np.ndarray, labelled: np.ndarray, test: np.ndarray, seed: int) -> tuple[float, np.ndarray]:
        target = hdatune.Domain(X[training], np.where(np.isin(training, labelled), y[training], -1))
        with tempfile.TemporaryDirectory() as folder:
            run = hdatune.search(target=target, seed=seed, out=folder, executor="inline", progress=False)
            named = training[[each["row"] - 1 for each in run.result["label_next"]]]
            return np.mean(run.predict(X[test])["prediction"] == y[test]), named

    for seed in range(draws):
        training, test = np.split(np.random.default_rng(seed).permutation(len(y)), [min(len(y) // 2, TRAINING_ROWS)])
        before, named = search(training, training[:n_labelled], test, seed)
        choices = training[: n_labelled + ROWS], np.append(training[:n_labelled], named)
        yield before, *(search(training, labelled, test, seed)[0] for labelled in choices)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["homes", "tables"])
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--draws", type=int, default=8)
    parser.add_argument("--labelled", type=int, default=60)
    options, rows = parser.parse_args(), []
    with threadpool_limits(1):
        for name in options.inputs:
            is_home = options.kind == "homes"
            draws = home_draws(name, options.draws) if is_home else table_draws(name, options.draws, options.labelled)
            rows += [(name, *(100 * value for value in draw)) for draw in draws]
    scores = pd.DataFrame(rows, columns=["data", "before", "random", "named"]).eval("lead = named - random")
    scores = pd.concat([scores, scores.assign(data="all")]).groupby("data", sort=False)
    wins = scores["lead"].agg(lambda lead: f"{(lead > 0).sum()} of {len(lead)}")
    print(scores.mean().assign(standard_error=scores["lead"].sem(), wins=wins).round(2).to_string())


if __name__ == "__main__":
    main()
