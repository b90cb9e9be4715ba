"""How well confidences foretell accuracy."""

import pandas as pd

EDGES = [0, 0.5, 0.7, 0.9, 1]


def calibration(is_right: pd.Series, confidence: pd.Series) -> str:
    bands = pd.DataFrame({"right": is_right, "confidence": confidence}).groupby(pd.cut(confidence, EDGES))
    table = bands.agg(rows=("right", "size"), confidence=("confidence", "mean"), right=("right", "mean"))
    return table.round(3).to_string()
