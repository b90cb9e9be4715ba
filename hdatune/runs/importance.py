"""Which parameters matter, whether their ranges were wide enough, and whether the best candidate has a real lead."""

import statistics
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from hdatune.models.candidate import OK, PRUNED, SHUFFLED_SOURCE, Trial, ranked, standard_error
from hdatune.runs.parameters import TrialSample, position, spaces_of
from searchspaces import Choice, MethodSpace, Range

# The most candidates of a method that its ranking rests on, and the fewest: in all, and for each parameter that varied.
SAMPLE, FEWEST, FEWEST_EACH = 400, 6, 2
TREES, DEPTH = 8, 6
# The share of a range, at either end, that is its edge.
EDGE = 0.1
CHANCE, SHUFFLES, SPANS = 0.05, 1000, 8
TOO_FEW, SAME_SCORE, NOT_VARIED = "too_few", "same_score", "not_varied"


class MethodTrials:
    """What is needed of one method's trials: its best, every score, and a sample."""

    def __init__(self, space: MethodSpace) -> None:
        self.space, self.scores = space, array("d")
        self.best: Trial | None = None
        # The ends of its range near which each parameter lay, among the trials that have the best score.
        self._ends: dict[str, set[str | None]] = {}
        self._sample = TrialSample(SAMPLE)

    def add(self, trial: Trial) -> None:
        self._sample.add(trial)
        if trial.score is None:
            return
        self.scores.append(trial.score)
        lead = 1 if self.best is None else trial.score - (self.best.score or 0)
        if lead > 0:
            self._ends = {name: set() for name in self.space.dimensions}
        if lead >= 0:
            self.best = ranked([self.best or trial, trial])[0]
            for name, ends in self._ends.items():
                if None not in ends:
                    ends.add(
                        _end(self.space.dimensions[name].values, trial.params[name]) if name in trial.params else None
                    )

    def describe(self, seed: int) -> dict[str, Any]:
        trials = sorted(self._sample, key=lambda trial: trial.id)
        varied = [name for name in self.space.dimensions if len(set(_values(trials, name))) > 1]
        scores, shares = _comparable_scores(trials), {}
        if len(trials) > 1 and not varied:
            unranked = NOT_VARIED
        elif len(trials) < max(FEWEST, FEWEST_EACH * len(varied)):
            unranked = TOO_FEW
        else:
            shares = _shares(self.space, varied, trials, scores, seed)
            unranked = "" if shares else SAME_SCORE
        first = next(iter(shares), None)
        is_clear = first is not None and _chance(self.space, first, trials, scores, seed) * len(shares) < CHANCE
        # The best value of a parameter that matters little is an accident.
        telling = [name for name in varied if not shares or shares[name] >= 1 / (len(shares) + 1)]
        edges = [
            {"parameter": name, "value": self.best.params[name], "end": end}
            for name in telling
            for end in ("lower", "upper")
            if self.best and self._ends[name] == {end} and unranked != SAME_SCORE
        ]
        ranking = {"shares": shares, "is_clear": bool(is_clear), "unranked": unranked or None}
        return {"candidates": len(trials), **ranking, "edges": edges}


def describe_parameters(plan: list[dict[str, Any]], trials: Iterable[Trial], seed: int) -> dict[str, Any]:
    """Return the result's ``importance`` and ``leaders``, which do not depend on the order of the trials."""
    methods = {method: MethodTrials(space) for method, space in spaces_of(plan).items()}
    for trial in trials:
        if trial.role != SHUFFLED_SOURCE and trial.status in (OK, PRUNED) and trial.fold_scores:
            methods[trial.method].add(trial)
    return {
        "importance": {method: own.describe(seed) for method, own in methods.items() if own.best},
        "leaders": _leaders({each["method"]: methods[each["method"]] for each in plan if each["eligible"]}),
    }


def _leaders(methods: dict[str, MethodTrials]) -> dict[str, Any] | None:
    """Count the candidates that tie with the best, and those within a standard error of it. Both counts include it."""
    best = next(iter(ranked(own.best for own in methods.values() if own.best)), None)
    if best is None or best.score is None:
        return None
    error = standard_error(best.fold_scores)
    gaps = {method: best.score - np.asarray(own.scores) for method, own in methods.items()}
    close = {method: int((own <= error + 1e-12).sum()) for method, own in gaps.items()}
    return {
        "score": best.score,
        "standard_error": round(error, 6),
        "tied": sum(int((own == 0).sum()) for own in gaps.values()),
        "close": sum(close.values()),
        "methods": [method for method, count in Counter(close).most_common() if count],
        "tie_broken": best.finer_score > 0,
    }


def _values(trials: list[Trial], name: str) -> list[Any]:
    return [trial.params[name] for trial in trials if name in trial.params]


def _end(values: Choice | Range, value: Any) -> str | None:
    """A lower end of 0, or of 1 for a count, has nothing beyond it, and so is no edge."""
    if (place := position(values, value)) is None:
        return None
    margin = EDGE if isinstance(values, Range) else 0
    is_count = values.integer if isinstance(values, Range) else all(type(each) is int for each in values.values)
    has_room = min(values.extremes()) not in (0, int(is_count))
    return "upper" if place >= 1 - margin else "lower" if place <= margin and has_room else None


def _comparable_scores(trials: list[Trial]) -> np.ndarray:
    """Pruned trials show what does not work, so they count: with their folds' mean, corrected for those folds' ease."""
    finished = [trial.fold_scores for trial in trials if trial.status == OK]
    usual = np.mean(finished, axis=0) if finished else np.zeros(max(len(trial.fold_scores) for trial in trials))
    ease = {done: usual[:done].mean() - usual.mean() for done in range(1, len(usual) + 1)}
    return np.round([statistics.fmean(trial.fold_scores) - ease[len(trial.fold_scores)] for trial in trials], 9)


def _shares(
    space: MethodSpace, names: list[str], trials: list[Trial], scores: np.ndarray, seed: int
) -> dict[str, float]:
    """Rank by Optuna's fANOVA: each parameter's share of the variance that single parameters explain in a forest.

    fANOVA averages over a box, so it is given positions, which weigh a logarithmic range as the search did. It needs
    each parameter in each trial. Where one does not apply, any value would have scored the same, so one is drawn.
    """
    if np.ptp(scores) == 0:
        return {}
    if len(names) == 1:
        return {names[0]: 1.0}
    # Late, as a run is opened without Optuna.
    from optuna.distributions import CategoricalDistribution, FloatDistribution
    from optuna.importance import FanovaImportanceEvaluator, get_param_importances
    from optuna.trial import create_trial

    from hdatune.runs.optuna_study import new_study

    random = np.random.default_rng(seed)
    columns: dict[str, list[Any]] = {}
    distributions: dict[str, Any] = {}
    for name in names:
        values, tried = space.dimensions[name].values, _values(trials, name)
        filled = [
            trial.params[name] if name in trial.params else tried[random.integers(len(tried))] for trial in trials
        ]
        if position(values, tried[0]) is None:
            columns[name], distributions[name] = filled, CategoricalDistribution(list(dict.fromkeys(tried)))
        else:
            columns[name], distributions[name] = [position(values, each) for each in filled], FloatDistribution(0, 1)
    study = new_study()
    study.add_trials(
        create_trial(params=dict(zip(names, row, strict=True)), distributions=distributions, value=float(score))
        for score, *row in zip(scores, *columns.values(), strict=True)
    )
    try:
        evaluator = FanovaImportanceEvaluator(n_trees=TREES, max_depth=DEPTH, seed=seed)
        shares = get_param_importances(study, evaluator=evaluator, params=names)
    except RuntimeError:  # no tree was shown a score that differs
        return {}
    rounded = {name: round(float(shares[name]), 3) for name in names}
    return dict(sorted(rounded.items(), key=lambda each: -each[1]))


def _chance(space: MethodSpace, name: str, trials: list[Trial], scores: np.ndarray, seed: int) -> float:
    """Return how often shuffled scores set some of a parameter's values apart as far as the real ones do.

    Shares add up to 1 even if no parameter matters, and this permutation test tells that case apart. A group is one
    choice, or a span between quantiles. With k of n scores, whose deviations from the mean sum to s, it explains
    s² n / (k (n − k)) of their sum of squares. The statistic is the most that any group explains.
    """
    values, tried = space.dimensions[name].values, _values(trials, name)
    if position(values, tried[0]) is None:
        groups = np.array([[each == value for each in tried] for value in dict.fromkeys(tried)])
    else:
        cuts = np.unique(np.quantile(tried, np.linspace(0, 1, SPANS + 1), method="lower"))
        groups = np.array([(low <= tried) & (tried <= high) for low, high in combinations_with_replacement(cuts, 2)])
    groups = groups[~groups.all(axis=1)]
    sizes, scores = groups.sum(axis=1), scores[[name in trial.params for trial in trials]]
    orders = np.tile(scores - scores.mean(), (1 + SHUFFLES, 1))
    orders[1:] = np.random.default_rng(seed).permuted(orders[1:], axis=1)
    explained = ((orders @ groups.T) ** 2 / (sizes * (len(scores) - sizes))).max(axis=1).round(12)
    return float(np.mean(explained >= explained[0]))
