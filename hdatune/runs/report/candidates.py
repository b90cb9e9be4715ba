"""The candidates' scores, over time and against their parameters. However many there are, a chart draws a sample."""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hdatune.models.candidate import PRUNED, SHUFFLED_SOURCE, TARGET_ONLY, TRANSFER, Trial, ranked
from hdatune.runs.parameters import TrialSample, is_number, scrambled
from hdatune.runs.report.axes import Axis, Tick

SAMPLE = 1000
# Failures would otherwise press all the rest against the top. So the axis of scores leaves out their lowest tenth, and
# any that are both 5 points behind the best and 4 times as far behind as the median.
LOWEST_QUANTILE, NEAR_POINTS, FAR_BEHIND = 0.1, 5, 4
LEAST_POINTS = 2
FEW_VALUES = 5
LOG_RATIO = 20
# The share of an axis that numbers get, if a word such as null needs room beside them.
BESIDE_WORDS = 78
# Each shade but the best's begins at one of these quantiles of the lower scores. They are closer where it matters.
SHADE_QUANTILES = (0, 0.3, 0.6, 0.85)


class Series(NamedTuple):
    """An SVG ``path`` in a square of 100, whose ``style`` names classes of the style sheet."""

    style: str
    path: str


class Chart(NamedTuple):
    title: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    series: list[Series]


class Plane(NamedTuple):
    """Candidates placed by two parameters. The ``legend`` gives the scores for which each style of dots stands."""

    chart: Chart
    y_title: str
    legend: dict[str, str]


class MethodCharts(NamedTuple):
    best: Trial
    scored: int
    drawn: int
    charts: list[Chart]


class Tried:
    """Keeps each method's best candidate, and a sample that depends on the ids alone."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self._samples: dict[str, TrialSample] = defaultdict(lambda: TrialSample(SAMPLE))
        self._pruned: dict[str, TrialSample] = defaultdict(lambda: TrialSample(SAMPLE))
        self._best: dict[str, Trial] = {}
        self._counts: Counter[str] = Counter()
        self._timed = {role: array("d") for role in (TARGET_ONLY, TRANSFER)}
        for trial in trials:
            if trial.score is not None and trial.role != SHUFFLED_SOURCE:
                self._counts[trial.method] += 1
                self._best[trial.method] = ranked([self._best.get(trial.method, trial), trial])[0]
                self._timed[trial.role].extend((trial.elapsed_seconds, trial.score))
                self._samples[trial.method].add(trial)
            elif trial.status == PRUNED:
                self._pruned[trial.method].add(trial)

    def _drawn(self, method: str) -> list[Trial]:
        """The best comes last."""
        best = self._best[method]
        return [*(trial for trial in self._samples[method] if trial.id != best.id), best]

    def over_time(self) -> Chart | None:
        timed = {role: np.unique(np.reshape(own, (-1, 2)), axis=0) for role, own in self._timed.items() if own}
        if not timed:
            return None
        times, scores = np.concatenate(list(timed.values())).T
        x, y = Axis(0, max(times.max(), 0.1)), _score_axis(scores)
        dots, lines = [], []
        for role, points in timed.items():
            sample = points[:: 1 + len(points) // (2 * SAMPLE)]
            dots.append(Series(f"dots {role}", _dots(x.place(sample[:, 0]), y.place(100 * sample[:, 1]))))
            # Of a batch, whose candidates end together, only the best moves the line.
            ends = points[np.append(np.diff(points[:, 0]) > 0, True)]
            heights, firsts = np.unique(y.place(100 * np.maximum.accumulate(ends[:, 1])), return_index=True)
            corners = zip(x.place(ends[firsts, 0]), 100 - heights, strict=True)
            steps = [f"{left:g}V{top:.1f}" for left, top in corners]
            lines.append(Series(f"line {role}", f"M{'H'.join(steps).replace('V', ' ', 1)}H100"))
        return Chart("Seconds of searching", x.ticks(), _score_ticks(y, 100 * scores), dots + lines)

    def by_parameter(self) -> list[MethodCharts]:
        methods = []
        for best in ranked(self._best.values()):
            trials = self._drawn(best.method)
            y = _score_axis(np.array([trial.score for trial in trials]))
            names = dict.fromkeys(name for trial in reversed(trials) for name in trial.params)
            charts = [chart for name in names if (chart := _against(name, trials, y))]
            methods.append(MethodCharts(best, self._counts[best.method], len(trials), charts))
        return [each for each in methods if each.charts]

    def plane(self, method: str, across: str, up: str) -> Plane | None:
        """Draw those of a method's candidates that have both parameters."""
        trials = [*self._pruned[method], *self._drawn(method)]
        trials = [trial for trial in trials if across in trial.params and up in trial.params]
        scores = np.array([np.nan if trial.score is None else 100 * trial.score for trial in trials])
        if np.isnan(scores).all():
            return None
        x, x_ticks = _places([trial.params[across] for trial in trials], _jitter(trial.id for trial in trials))
        y, y_ticks = _places([trial.params[up] for trial in trials], _jitter(-1 - trial.id for trial in trials))
        shades = [each for each in [("pruned", "pruned", np.isnan(scores)), *_shades(scores)] if each[2].any()]
        series = [Series(f"spots {style}", _dots(x[has], y[has])) for style, _, has in shades]
        if trials[-1] is self._best[method]:
            series += [Series(f"spots {style}", _dots(x[-1:], y[-1:])) for style in ("ring", shades[-1][0])]
        legend = {style: text for style, text, _ in reversed(shades)}
        return Plane(Chart(across, x_ticks, y_ticks, series), up, legend)


def _jitter(ids: Iterable[int]) -> np.ndarray:
    return np.array([scrambled(each) / 2**32 - 0.5 for each in ids])


def _shades(scores: np.ndarray) -> list[tuple[str, str, np.ndarray]]:
    """Shades go by rank, so they differ among the leaders however far behind the worst are. The best comes last."""
    best = np.nanmax(scores)
    lower = scores[scores < best]
    starts = [*np.unique(np.quantile(lower, SHADE_QUANTILES, method="lower") if len(lower) else []), best]
    shades = []
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], np.inf], strict=True)):
        has = (start <= scores) & (scores < end)
        text = "–".join(dict.fromkeys(f"{score:.1f}" for score in (start, scores[has].max())))
        shades.append((f"rank{len(starts) - number}", text, has))
    return shades


def _score_axis(scores: np.ndarray) -> Axis:
    lowest, median, best = 100 * np.quantile(scores, [LOWEST_QUANTILE, 0.5, 1], method="lower")
    return Axis.around(max(lowest, best - max(NEAR_POINTS, FAR_BEHIND * (best - median))), best, LEAST_POINTS)


def _score_ticks(axis: Axis, scores: np.ndarray) -> list[Tick]:
    lowest, *others = axis.ticks()
    return [Tick(lowest.place, "≤" * bool(scores.min() < axis.low - 1e-9) + lowest.label), *others]


def _dots(x: np.ndarray, y: np.ndarray) -> str:
    return "".join(dict.fromkeys(f"M{left:g} {100 - height:.0f}h.01" for left, height in zip(x, y, strict=True)))


def _against(name: str, trials: list[Trial], y: Axis) -> Chart | None:
    """Return None for a parameter that is the same in all candidates."""
    having = [trial for trial in trials if name in trial.params]
    values = [trial.params[name] for trial in having]
    if len(having) == len(trials) and len(set(values)) == 1:
        return None
    x, ticks = _places(values, _jitter(trial.id for trial in having))
    scores = 100 * np.array([trial.score for trial in having])
    heights = y.place(scores)
    series = [Series(f"dots {having[0].role}", _dots(x, heights))]
    if having[-1] is trials[-1]:
        series.append(Series("dots best", _dots(x[-1:], heights[-1:])))
    return Chart(name + " (code length, in bits)" * (name == "code_length"), ticks, _score_ticks(y, scores), series)


def _places(values: list[Any], jitter: np.ndarray) -> tuple[np.ndarray, list[Tick]]:
    """Many numbers get an axis. Anything else gets a band for each value, across which its dots are spread."""
    numbers = sorted({value for value in values if is_number(value)})
    words = sorted({value for value in values if not is_number(value)}, key=str)
    banded, start, ticks, axis = [*numbers, *words], 0.0, [], None
    if len(numbers) > FEW_VALUES:
        axis = Axis(numbers[0], numbers[-1], log=0 < LOG_RATIO * numbers[0] <= numbers[-1])
        axis = replace(axis, length=BESIDE_WORDS) if words else axis
        banded, start, ticks = words, axis.length + 5, axis.ticks()
    width = (100 - start) / max(len(banded), 1)
    centres = {value: start + width * (number + 0.5) for number, value in enumerate(banded)}
    ticks += [Tick(round(centre, 1), json.dumps(value).strip('"')) for value, centre in centres.items()]
    places = [
        centres[value] + shift * min(width / 2, 15) if value in centres or not axis else axis.place(value)
        for value, shift in zip(values, jitter, strict=True)
    ]
    return np.round(places, 1), ticks
