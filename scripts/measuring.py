"""What the scripts that run many searches share."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

import hdatune

EDGES = [0, 0.5, 0.7, 0.9, 1]


def search(*task: str, **options: Any) -> tuple[dict[str, Any], pd.DataFrame]:
    """Return the result, and the predictions for the first held-out part."""
    with tempfile.TemporaryDirectory() as run:
        result = hdatune.search(*task, out=run, executor="inline", progress=False, **options).result
        return result, pd.read_csv(Path(run, "folds", "1", "predictions.csv"))


def calibration(is_right: pd.Series, confidence: pd.Series) -> str:
    """Show how well confidences foretell accuracy."""
    bands = pd.DataFrame({"right": is_right, "confidence": confidence}).groupby(pd.cut(confidence, EDGES))
    table = bands.agg(rows=("right", "size"), confidence=("confidence", "mean"), right=("right", "mean"))
    return table.round(3).to_string()
