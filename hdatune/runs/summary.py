"""A result in words and rows, the same in the terminal and in the report."""

import json
from dataclasses import dataclass
from typing import Any

from hdatune.errors import excerpt, listing
from hdatune.kinds import KINDS, Kind
from hdatune.metrics import METRIC_NAMES
from hdatune.models.registry import head_start

ROLE_NAMES = {"transfer": "transfer", "target_only": "target-only", "shuffled_source": "shuffled source"}
BASIS_NAMES = {
    "test": "on the test part",
    "outer_split": "on the outer folds",
    "validation": "on validation, which is optimistic",
    "none": "not measured",
}
LEADING_COLUMNS, LEADING_SHARE = 5, 0.05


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
    warnings: list[str]
    notes: list[str]
    # Only a home has the rest. It is unchecked if it has too few labels for any score.
    ties: Table
    sensor_roles: Table
    blind_spots: list[str]
    is_unchecked: bool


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
    if result["validation"] is not None and result["margin"] >= 0.01 and head_start(result["method"]):
        lead = f"{100 * result['margin'] * head_start(result['method']):.0f} points"
        few, kept = ("days", "the home model") if result["kind"] == "homes" else ("labels", result["method"])
        model += f" On so few {few} that is noisy, so {kept} has a head start of {lead}."
    if result["test"] is not None:
        mean = f", the mean of {n_folds} folds that each chose their own model" if n_folds > 1 else ""
        model += f" Test {metric} is {percent(result['test'])}% and error {percent(result['test_error'])}%{mean}."
    elif result["outer_split"] is not None:
        model += f" On {n_folds} outer folds, which chose nothing, {metric} is {percent(result['outer_split'])}%."
    title = f"{result['task']}: the best candidate of each method ({metric}, %)"
    columns = {"Method": "short", "Role": "short", "Validation": "number", held_out: "number", "Parameters": "long"}
    tables = Table(title, columns, rows), _sources(result), _classes(result, kind), _next_rows(result["label_next"])
    advice = kind.advice(result["label_next"]) if result["label_next"] else ""
    if is_unchecked := result["kind"] == "homes" and result["per_class_basis"] == "none":
        model = f"The model is {names}, with default parameters."
    home = _ties(result.get("ties") or []), _roles(result.get("sensor_roles") or []), _blind_spots(result)
    warnings = result.get("warnings", [])
    notes = [note for note in result["notes"] if note not in warnings]
    return Summary(kind, *tables, model, result["summary"], advice, warnings, notes, *home, is_unchecked)


def leading_columns(result: dict[str, Any]) -> list[str]:
    """Return a sentence on the columns that matter most, unless the model has none or rests on many alike."""
    leading = [each for each in result.get("columns") or [] if each["share"] >= LEADING_SHARE][:LEADING_COLUMNS]
    named = ", ".join(f"{excerpt(each['column'])} ({each['share']:.0%})" for each in leading)
    return [f"The columns that matter most to it: {named}."] * bool(leading)


def score_basis(result: dict[str, Any]) -> str:
    """Name the most trustworthy of the scores that a result has."""
    return next(key for key in ("test", "outer_split", "validation") if result[key] is not None)


def standing(result: dict[str, Any]) -> str:
    """Say in a sentence how far a home's timeline can be trusted."""
    if result["per_class_basis"] == "none":
        return "This model is unchecked: it has not been measured against any labels, so take its days as guesses."
    score = result[score_basis(result)]
    basis = BASIS_NAMES[result["per_class_basis"]]
    when = "Before it was updated" if "update" in result else "Against your labels"
    return f"{when}, this model's {METRIC_NAMES[result['metric']]} was {percent(score)}% {basis}."


def _ties(ties: list[dict[str, Any]]) -> Table:
    rows = [[each["activity"], ", ".join(each["simulated"]) or "nothing fits, so it needs answers"] for each in ties]
    return Table("Your activities", {"Activity": "name", "What the simulated residents do": "name"}, rows)


def _roles(roles: list[dict[str, Any]]) -> Table:
    rows = [
        [each["sensor"], *(each[key].replace("_", " ") for key in ("room", "object", "way")), each["evidence"]]
        for each in roles
    ]
    columns = {"Sensor": "name", **dict.fromkeys(["Room", "Object", "Senses"], "short"), "Evidence": "long"}
    return Table("What each sensor watches", columns, rows)


def _blind_spots(result: dict[str, Any]) -> list[str]:
    pairs = "; ".join(" and ".join(each["activities"]) for each in result.get("alike") or [])
    said = [f"This home's sensors can hardly tell these apart: {pairs}."] * bool(pairs)
    if untold := result.get("untold"):
        said.append(
            f"The sensors show too little of these, so they are left out: {listing(untold, 20)}. "
            "To have one guessed all the same, list your activities with --recognise."
        )
    if wanted := result.get("next_sensor"):
        helps = f", for {listing(wanted['helps'])}" * bool(wanted["helps"])
        said.append(f"The one further sensor that would help most is {wanted['sensor']}{helps}.")
    return said


def _next_rows(wanted: list[dict[str, Any]]) -> Table:
    columns = dict.fromkeys(wanted[0] if wanted else [], "name")
    return Table("To label next", columns, [[str(value) for value in each.values()] for each in wanted])


def _sources(result: dict[str, Any]) -> Table:
    def matched(matches: list[dict[str, Any]]) -> str:
        return f"{sum(match['strength'] is not None for match in matches)} of {len(matches)}" if matches else ""

    rows = [
        [
            "" if each["fit"] is None else f"{each['fit']:.2f}",
            f"{each['weight']:.2f}",
            matched(each["sensors"]),
            matched(each["activities"]),
            each["source"],
        ]
        for each in result["sources"]
    ]
    columns = dict.fromkeys(["Fit", "Weight", "Sensors matched", "Activities matched"], "number") | {"Source": "name"}
    # Simulated residents have nothing to match, and without labels no fit.
    used = [at for at in range(len(columns)) if any(row[at] for row in rows)]
    headings = {name: kind for at, (name, kind) in enumerate(columns.items()) if at in used}
    return Table("The model's sources", headings, [[row[at] for at in used] for row in rows])


def _classes(result: dict[str, Any], kind: Kind) -> Table:
    return class_table(result["per_class"], kind, BASIS_NAMES[result["per_class_basis"]], result["borrowed"])


def class_table(per_class: list[dict[str, Any]], kind: Kind, basis: str, borrowed: list[str]) -> Table:
    rows = [
        [
            percent(each["precision"]),
            percent(each["recall"]),
            percent(each["f1"]),
            f"{each['rows']:,}",
            each["label"] + " (borrowed)" * (each["label"] in borrowed),
        ]
        for each in per_class
    ]
    columns = dict.fromkeys(["Precision", "Recall", "F1", kind.rows_noun], "number") | {kind.class_noun: "name"}
    return Table(f"Each {kind.class_noun.lower()} ({basis}, %)", columns, rows)


def parameters(best: dict[str, Any]) -> str:
    if best["role"] == "shuffled_source":
        return "those of the best transfer candidate"
    return " ".join(f"{name}={json.dumps(value).strip(chr(34))}" for name, value in best["params"].items())
