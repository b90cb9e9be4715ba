"""Transfer beside its two controls, as points with their intervals."""

from typing import Any, NamedTuple

from hdatune.runs.report.axes import Axis, Tick
from hdatune.runs.summary import ROLE_NAMES

LEAST_POINTS = 2


class Whisker(NamedTuple):
    """``places`` are those of the interval's start, the value and the interval's end."""

    role: str
    name: str
    text: str
    places: list[float]


class Whiskers(NamedTuple):
    rows: list[Whisker]
    ticks: list[Tick]


def scores(result: dict[str, Any]) -> Whiskers | None:
    return _whiskers({role: (each, result[role]) for role, each in result["intervals"].items()}, "{}", "")


def gains(result: dict[str, Any]) -> Whiskers | None:
    measured = {role: (each, each["difference"]) for role, each in (result["gain_over"] or {}).items()}
    return _whiskers(measured, "over {}", "+")


def _whiskers(measured: dict[str, tuple[dict[str, float], float]], name: str, sign: str) -> Whiskers | None:
    if not measured:
        return None
    points = {role: [100 * ends["low"], 100 * value, 100 * ends["high"]] for role, (ends, value) in measured.items()}
    everything = [value for each in points.values() for value in each] + [0] * bool(sign)
    axis = Axis.around(min(everything), max(everything), LEAST_POINTS)
    rows = []
    for role, (low, value, high) in points.items():
        text = f"{value:{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})".replace("-", "−")
        rows.append(Whisker(role, name.format(ROLE_NAMES[role]), text, [float(axis.place(x)) for x in points[role]]))
    return Whiskers(rows, axis.ticks())
