"""Compare variants of the models for a new home, each at its default parameters, by macro-F1 in percent.

    python -m scripts.benchmark_home_variants SOURCE:TARGET ... [--draws 3] [--encoder NAME]

SOURCE and TARGET are labelled homes. Each draw shows one whole day of the target's labels, and scores every minute
of its other whole days. A day counts if it has at least four activities.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hdatune.config import SearchOptions
from hdatune.metrics import score
from hdatune.models.candidate import TARGET_ONLY, TRANSFER, Candidate
from hdatune.models.fitters.homes import HomeFitter
from hdatune.models.registry import METHODS
from hdatune.tasks.homes.logs import Log, read_homes
from hdatune.tasks.homes.minutes import DAY_MINUTES
from hdatune.tasks.homes.splits import Part, split_of
from hdatune.tasks.label_similarity import LabelComparer
from hdatune.tasks.task import Task
from scripts.measuring import calibration
from searchspaces import load_space

LEAST_ACTIVITIES = 4


class Variant(NamedTuple):
    method: str
    params: dict[str, Any]
    labelled: bool = True


BY_COUNTS = {
    "home-alone": Variant("home-alone", {}),
    "home": Variant("home", {}),
    "home, equal names": Variant("home", {"conversion": "equal"}),
    "home, causal": Variant("home", {"look_ahead": False}),
    "home, no labels": Variant("home", {}, labelled=False),
    "lsdhtl-wia": Variant("lsdhtl-wia", {"classifier": "extra-trees"}),
    "lsdhtl-wia, equal names": Variant("lsdhtl-wia", {"classifier": "extra-trees", "conversion": "equal"}),
}
BY_ENCODER = {f"{name}, encoder": BY_COUNTS[name] for name in ("home", "lsdhtl-wia")}


def whole_days(log: Log) -> list[np.ndarray]:
    days = (log.annotated[log.days[log.annotated] == day] for day in np.unique(log.days))
    return [day for day in days if len(day) == DAY_MINUTES and len(set(log.labels.codes[day])) >= LEAST_ACTIVITIES]


def fitter_for(sources: list[Any], log: Log, shown: list[np.ndarray], comparer: LabelComparer, seed: int) -> HomeFitter:
    """It has a split for each set of minutes whose labels are ``shown``."""
    splits = [split_of(log, Part(labelled, tuned=False)) for labelled in shown]
    labels = comparer.compare(Task(log.name, "macro_f1", "none", sources, splits, log.minutes, log.schema, []))
    return HomeFitter([each.problem for each in splits], sources, "macro_f1", seed, labels.matrices if labels else {})


def predictions(pair: str, draws: int, encoder: str | None) -> Iterator[pd.DataFrame]:
    """Yield the scored minutes of each draw and variant."""
    source, target = map(Path, pair.split(":"))
    comparer = LabelComparer(SearchOptions(target=target, encoder=encoder))
    sources, log, _ = read_homes([source], target, comparer.options)
    days, spaces = whole_days(log), load_space("default").methods
    for seed, number in enumerate(np.random.default_rng(0).permutation(len(days))[:draws]):
        test = np.concatenate(days[:number] + days[number + 1 :])
        fitter = fitter_for(sources, log, [test[:0], days[number]], comparer, seed)
        for name, (method, params, labelled) in (BY_COUNTS if encoder is None else BY_ENCODER).items():
            role = TRANSFER if METHODS[method].transfers else TARGET_ONLY
            model = fitter.fit(Candidate(0, role, method, spaces[method].defaults() | params), int(labelled))
            guess, confidence = model.predict(log.minutes, test)
            columns = {"truth": log.labels.names(test), "guess": guess, "confidence": confidence}
            yield pd.DataFrame({"pair": f"{source.name} → {target.name}", "variant": name, "draw": seed, **columns})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", nargs="+", metavar="SOURCE:TARGET")
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--encoder", help="also compare names by this sentence encoder")
    options = parser.parse_args()
    encoders = dict.fromkeys([None, options.encoder])
    with threadpool_limits(1):
        minutes = pd.concat(
            part for pair in options.pairs for name in encoders for part in predictions(pair, options.draws, name)
        )

    scores = minutes.groupby(["pair", "variant", "draw"], sort=False).apply(
        lambda own: 100 * score("macro_f1", own["truth"].to_numpy(), own["guess"].to_numpy())
    )
    table = scores.groupby(["variant", "pair"], sort=False).mean().unstack(sort=False)
    print(table.assign(mean=table.mean(axis=1)).round(1).T.to_string())
    for variant in ("home", "home, no labels"):
        own = minutes[minutes["variant"] == variant]
        print(f"\nConfidence of {variant}", calibration(own["truth"] == own["guess"], own["confidence"]), sep="\n")


if __name__ == "__main__":
    main()
