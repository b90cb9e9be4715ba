"""A result in words and rows, the same in the terminal and in the report."""

import json
from dataclasses import dataclass
from typing import Any

from hdatune.models.metrics import METRIC_NAMES

ROLE_NAMES = {"transfer": "transfer", "target_only": "target-only", "shuffled_source": "shuffled source"}


@dataclass(frozen=True)
class Summary:
    title: str
    header: list[str]
    rows: list[list[str]]
    model: str
    verdict: str
    notes: list[str]


def percent(score: float | None) -> str:
    return "-" if score is None else f"{100 * score:.1f}"


def summarise(result: dict[str, Any]) -> Summary:
    metric, n_folds = METRIC_NAMES[result["metric"]], len(result["folds"])
    held_out = "Test" if result["outer_split"] is None else "Held out"
    rows = [
        [
            best["method"] + " *" * (best["method"] == result["method"] and best["role"] == result["role"]),
            ROLE_NAMES[best["role"]],
            percent(best["validation"]),
            percent(best["held_out"]),
            _parameters(best),
        ]
        for best in sorted(result["best_by_method"], key=lambda best: list(ROLE_NAMES).index(best["role"]))
    ]
    model = f"* The model is {result['method']}, " + (
        "with default parameters."
        if result["validation"] is None
        else "chosen on validation, whose best scores are optimistic."
    )
    if result["test"] is not None:
        mean = f", the mean of {n_folds} folds that each chose their own model" if n_folds > 1 else ""
        model += f" Test {metric} is {percent(result['test'])}% and error {percent(result['test_error'])}%{mean}."
    elif result["outer_split"] is not None:
        model += f" Repeated on {n_folds} outer folds, the search has {percent(result['outer_split'])}% {metric}."
    title = f"{result['task']}: the best candidate of each method ({metric}, %)"
    return Summary(
        title, ["Method", "Role", "Validation", held_out, "Parameters"], rows, model, result["summary"], result["notes"]
    )


def _parameters(best: dict[str, Any]) -> str:
    if best["role"] == "shuffled_source":
        return "those of the best transfer candidate"
    return " ".join(f"{name}={json.dumps(value).strip(chr(34))}" for name, value in best["params"].items())
