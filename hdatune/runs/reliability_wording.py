"""The reliability of a model's confidence in words and rows, the same in `score` and in the report."""

from typing import Any

from hdatune.kinds import Kind
from hdatune.runs.summary import Table, percent

# Only an interval narrower than this can vouch for the confidence.
WIDEST_INTERVAL = 0.2


def reliability_sentence(found: dict[str, Any]) -> str:
    confidence, low, high = (found[key] for key in ("confidence", "low", "high"))
    if confidence > high:
        outcome = "so it is too sure of itself"
    elif confidence < low:
        outcome = "so it is right more often than it says"
    elif high - low > WIDEST_INTERVAL:
        outcome = "but that is too little evidence to check its probabilities"
    else:
        outcome = "so on the whole the two agree"
    return (
        f"The model's mean confidence is {percent(confidence)}%, and it is right {percent(found['accuracy'])}% of the "
        f"time (95% interval {percent(low)} to {percent(high)}), {outcome}."
    )


def reliability_table(found: dict[str, Any], kind: Kind) -> Table:
    rows = [
        [
            percent(band["confidence"]),
            percent(band["accuracy"]),
            f"{percent(band['low'])} to {percent(band['high'])}",
            f"{band['rows']:,}",
        ]
        for band in found["bands"]
    ]
    columns = dict.fromkeys(["Confidence", "Right", "95% interval", kind.rows_noun], "number")
    return Table("How often it is right, from its least sure predictions to its surest (%)", columns, rows)
