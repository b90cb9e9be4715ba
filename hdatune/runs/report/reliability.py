"""How often a model was right against its confidence, with an interval for each band."""

from typing import Any

from hdatune.runs.report.axes import Axis
from hdatune.runs.report.candidates import Chart, Series


def diagram(result: dict[str, Any]) -> Chart | None:
    """No line joins the bands, since it would suggest a curve that few rows cannot show."""
    if not (found := result.get("reliability")):
        return None
    lowest = min(min(band["confidence"], band["low"]) for band in found["bands"])
    axis = Axis(0, 100, step=20) if lowest < 0.5 else Axis(50, 100, step=10)
    bands = [
        (
            axis.place(100 * band["confidence"]),
            *(100 - axis.place(100 * band[key]) for key in ("accuracy", "low", "high")),
        )
        for band in found["bands"]
    ]
    series = [
        Series("ideal", "M0 100L100 0"),
        Series("line", "".join(f"M{x:g} {low:.1f}V{high:.1f}" for x, _, low, high in bands)),
        Series("spots", "".join(f"M{x:g} {y:.1f}h0" for x, y, *_ in bands)),
    ]
    return Chart("Confidence", axis.ticks(), axis.ticks(), series)
