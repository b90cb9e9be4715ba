"""Score the default search on pairs of tables that share most of their columns, in macro-F1.

python -m scripts.benchmark_sites SOURCE.csv:TARGET.csv ... [--labels 20] [--draws 6] [--mislead shuffled] [--rivals]

Both files are fully labelled, in the column `label`. In each draw, each loses another quarter of the common columns,
and the source's headers are spelt otherwise and one of its units is changed. Half of the target is the test part, and
the other half keeps only so many labels. The baseline is a balanced logistic model of those labels.

With --rivals, methods of the packages skada and adapt are scored in place of the search. They are given the shared
columns under their true names, each table standardised by itself. Install both first, and adapt's TensorFlow.
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import hdatune
from hdatune.metrics import score

OTHER_UNIT = 2.54


class Draw(NamedTuple):
    """Only the labels of ``known`` and of the ``source`` may be learnt from."""

    source: pd.DataFrame
    known: pd.DataFrame
    blank: pd.DataFrame
    test: pd.DataFrame

    @classmethod
    def of(cls, source: pd.DataFrame, target: pd.DataFrame, labels: int, seed: int) -> "Draw":
        random = np.random.default_rng(seed)
        lost = random.permutation([name for name in target if name in source and name != "label"])
        quarter, n_classes = len(lost) // 4, target["label"].nunique()
        source, target = source.drop(columns=lost[:quarter]), target.drop(columns=lost[quarter : 2 * quarter])
        while True:
            target = target.iloc[random.permutation(len(target))]
            if not labels or target["label"][:labels].value_counts().ge(2).sum() == n_classes:
                break
        half = len(target) // 2
        return cls(source[random.permutation(source.columns)], target[:labels], target[labels:half], target[half:])

    def misled(self, how: str | None, seed: int) -> "Draw":
        labels, names = self.source["label"], sorted(set(self.source["label"]))
        if how == "shuffled":
            labels = np.random.default_rng(seed).permutation(labels)
        elif how == "reversed":
            labels = labels.map(dict(zip(names, names[::-1], strict=True)))
        return self._replace(source=self.source.assign(label=labels))

    def f1(self, guess: Any) -> float:
        return 100 * score("macro_f1", self.test["label"].to_numpy(), np.asarray(guess))


def standardised(rows: pd.DataFrame, fitted_on: int) -> np.ndarray:
    return np.nan_to_num(StandardScaler().fit(rows.to_numpy()[:fitted_on]).transform(rows.to_numpy()))


def features(*tables: pd.DataFrame) -> pd.DataFrame:
    return pd.get_dummies(pd.concat(tables).drop(columns="label"), dtype=float)


def logistic() -> LogisticRegression:
    return LogisticRegression(C=0.3, class_weight="balanced")


def baseline(draw: Draw) -> float:
    if draw.known.empty:
        return np.nan
    X = standardised(features(*draw[1:]), -len(draw.test))
    return draw.f1(logistic().fit(X[: len(draw.known)], draw.known["label"]).predict(X[-len(draw.test) :]))


def searched(draw: Draw, seed: int, method: list[str]) -> dict[str, float]:
    """``overconfidence`` is the mean confidence less the accuracy, and ``seconds`` are the processor's."""
    varied = draw.source.select_dtypes("number").nunique().idxmax()
    source = draw.source.assign(**{varied: (draw.source[varied] * OTHER_UNIT).round(6)})
    source = source.rename(columns=lambda name: name if name == "label" else name.replace("_", " ").title())
    target = pd.concat([draw.known, draw.blank.assign(label=None)], ignore_index=True)
    options: dict[str, Any] = {"metric": "macro_f1", "seed": seed, "executor": "inline", "progress": False}
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        run = hdatune.search(source=source, target=target, out=Path(folder, "run"), method=method, **options)
        seconds, guess = time.process_time() - started, run.predict(draw.test.drop(columns="label"))
        verdict = run.result["verdict"]
    overconfidence = 100 * (guess["confidence"].mean() - (guess["prediction"] == draw.test["label"]).mean())
    verdicts = {name: float(verdict == name) for name in ("helped", "hurt")}
    return {"hdatune": draw.f1(guess["prediction"]), "overconfidence": overconfidence, "seconds": seconds, **verdicts}


def rivals(draw: Draw, seed: int) -> dict[str, float]:
    shared = [name for name in draw.known if name in draw.source]
    rows, n_source = features(*(part[shared] for part in draw)), len(draw.source)
    X_s, X_t = standardised(rows[:n_source], n_source), standardised(rows[n_source:], -len(draw.test))
    classes, y = np.unique(pd.concat([draw.source["label"], draw.known["label"]]), return_inverse=True)
    X_t, X_test = np.split(X_t, [-len(draw.test)])
    methods = _rival_methods(X_s, y[:n_source], X_t, y[n_source:], seed)
    return {name: draw.f1(classes[np.ravel(predict(X_test)).astype(int)]) for name, predict in methods}


def _rival_methods(
    X_s: np.ndarray, y_s: np.ndarray, X_t: np.ndarray, y_t: np.ndarray, seed: int
) -> Iterator[tuple[str, Callable[[np.ndarray], Any]]]:
    """The first rows of ``X_t`` have the labels ``y_t``. skada's methods read none of those."""
    import skada
    from adapt import feature_based, instance_based, parameter_based

    X, domains = np.vstack([X_s, X_t]), np.repeat([1, -2], [len(X_s), len(X_t)])
    y = np.append(y_s, np.full(len(X_t), -1))
    for name in ("CORAL", "LinearOTMapping", "SubspaceAlignment", "DiscriminatorReweight"):
        base = logistic().set_fit_request(sample_weight=True) if "Reweight" in name else logistic()
        model = getattr(skada, name)(base_estimator=base).fit(X, y, sample_domain=domains)
        yield f"skada {name}", model.predict
    labelled = {"Xt": X_t[: len(y_t)], "yt": y_t, "verbose": 0, "random_state": seed}
    on_source = logistic().fit(X_s, y_s)
    for kind, build in [
        (feature_based.FA, logistic),
        (feature_based.PRED, logistic),
        (instance_based.BalancedWeighting, logistic),
        (instance_based.TrAdaBoost, logistic),
    ]:
        yield f"adapt {kind.__name__}", kind(build(), **labelled).fit(X_s, y_s).predict
    regular = partial(parameter_based.RegularTransferLC, on_source, verbose=0, random_state=seed)
    yield "adapt RegularTransferLC", regular().fit(labelled["Xt"], y_t).predict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", nargs="+", metavar="SOURCE:TARGET")
    parser.add_argument("--labels", type=int, default=20)
    parser.add_argument("--draws", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--mislead", choices=["shuffled", "reversed"], help="what to do to the source's labels")
    parser.add_argument("--method", action="append", default=[], help="search this, and not the default methods")
    parser.add_argument("--rivals", action="store_true")
    options, scores = parser.parse_args(), []
    warnings.simplefilter("ignore")
    for pair in options.pairs:
        paths = [Path(name) for name in pair.split(":")]
        source, target = map(pd.read_csv, paths)
        for seed in range(options.first_seed, options.first_seed + options.draws):
            draw = Draw.of(source, target, options.labels, seed).misled(options.mislead, seed)
            found = rivals(draw, seed) if options.rivals else searched(draw, seed, options.method)
            scores.append({"pair": ":".join(path.stem for path in paths), "baseline": baseline(draw), **found})
    means = pd.DataFrame(scores).groupby("pair", sort=False).mean()
    means.loc["mean"] = means.mean()
    print((means.T if options.rivals else means).round(2).to_string())


if __name__ == "__main__":
    main()
