"""A result in words and rows, the same in the terminal and in the report."""

import json
from dataclasses import dataclass
from typing import Any

from hdatune.kinds import KINDS, Kind
from hdatune.metrics import METRIC_NAMES
from hdatune.models.registry import METHODS

ROLE_NAMES = {"transfer": "transfer", "target_only": "target-only", "shuffled_source": "shuffled source"}
BASIS_NAMES = {
    "test": "on the test part",
    "outer_split": "on the outer folds",
    "validation": "on validation, which is optimistic",
    "none": "not measured",
}


@dataclass(frozen=True)
class Table:
    """``columns`` gives each heading's kind: a number, a short word, a long text, or a name of the user's."""

    title: str
    columns: dict[str, str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Summary:
    kind: Kind
    methods: Table
    sources: Table
    classes: Table
    next_rows: Table
    model: str
    verdict: str
    label_next: str
    notes: list[str]


def percent(score: float | None) -> str:
    return "-" if score is None else f"{100 * score:.1f}"


def summarise(result: dict[str, Any]) -> Summary:
    kind, metric, n_folds = KINDS[result["kind"]], METRIC_NAMES[result["metric"]], len(result["folds"])
    held_out = "Test" if result["outer_split"] is None else "Held out"
    members = result["members"] or [result]
    rows = [
        [
            best["method"] + " *" * any(all(best[key] == each[key] for key in ("method", "role")) for each in members),
            ROLE_NAMES[best["role"]],
            percent(best["validation"]),
            percent(best["held_out"]),
            parameters(best),
        ]
        for best in sorted(result["best_by_method"], key=lambda best: list(ROLE_NAMES).index(best["role"]))
    ]
    names = ", ".join(dict.fromkeys(each["method"] for each in members))
    model = f"* The model is {f'the average of {len(members)} candidates of ' * (len(members) > 1)}{names}, " + (
        "with default parameters."
        if result["validation"] is None
        else "chosen on validation, whose best scores are optimistic."
    )
    if result["validation"] is not None and result["margin"] and METHODS[result["method"]].head_start:
        lead = f"{100 * result['margin']:.0f} points"
        model += (
            f" On so few days that is noisy, so the home model's defaults stay unless others lead by {lead} or more."
        )
    if result["test"] is not None:
        mean = f", the mean of {n_folds} folds that each chose their own model" if n_folds > 1 else ""
        model += f" Test {metric} is {percent(result['test'])}% and error {percent(result['test_error'])}%{mean}."
    elif result["outer_split"] is not None:
        model += f" On {n_folds} outer folds, which chose nothing, {metric} is {percent(result['outer_split'])}%."
    title = f"{result['task']}: the best candidate of each method ({metric}, %)"
    columns = {"Method": "short", "Role": "short", "Validation": "number", held_out: "number", "Parameters": "long"}
    tables = Table(title, columns, rows), _sources(result), _classes(result, kind), _next_rows(result["label_next"])
    advice = kind.advice(result["label_next"]) if result["label_next"] else ""
    return Summary(kind, *tables, model, result["summary"], advice, result["notes"])


def _next_rows(wanted: list[dict[str, Any]]) -> Table:
    columns = dict.fromkeys(wanted[0] if wanted else [], "name")
    return Table("To label next", columns, [[str(value) for value in each.values()] for each in wanted])


def _sources(result: dict[str, Any]) -> Table:
    def matched(matches: list[dict[str, Any]]) -> str:
        return f"{sum(match['strength'] is not None for match in matches)} of {len(matches)}"

    rows = [
        [
            f"{each['fit']:.2f}",
            f"{each['weight']:.2f}",
            matched(each["sensors"]),
            matched(each["activities"]),
            each["source"],
        ]
        for each in result["sources"]
    ]
    columns = dict.fromkeys(["Fit", "Weight", "Sensors matched", "Activities matched"], "number") | {"Source": "name"}
    return Table("The model's sources", columns, rows)


def _classes(result: dict[str, Any], kind: Kind) -> Table:
    rows = [
        [
            percent(each["precision"]),
            percent(each["recall"]),
            percent(each["f1"]),
            f"{each['rows']:,}",
            each["label"] + " (borrowed)" * (each["label"] in result["borrowed"]),
        ]
        for each in result["per_class"]
    ]
    columns = dict.fromkeys(["Precision", "Recall", "F1", kind.rows_noun], "number") | {kind.class_noun: "name"}
    return Table(f"Each {kind.class_noun.lower()} ({BASIS_NAMES[result['per_class_basis']]}, %)", columns, rows)


def parameters(best: dict[str, Any]) -> str:
    if best["role"] == "shuffled_source":
        return "those of the best transfer candidate"
    return " ".join(f"{name}={json.dumps(value).strip(chr(34))}" for name, value in best["params"].items())
