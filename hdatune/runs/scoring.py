"""A run's scores on labelled data that it has not seen."""

import hashlib
import warnings
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from casas import OTHER_ACTIVITY
from casas.fileio import loose_name
from hdatune.config import FileOptions
from hdatune.days.timeline import Told
from hdatune.errors import InputError, excerpt, listing
from hdatune.evaluation.learnt import was_learnt
from hdatune.evaluation.reliability import probability_losses, reliability
from hdatune.evaluation.verdict import interval
from hdatune.metrics import (
    METRIC_NAMES,
    Guess,
    Probabilities,
    class_scores,
    episode_f1,
    is_defined,
    needs_probabilities,
    score,
)
from hdatune.models.predictor import Model
from hdatune.runs import layout
from hdatune.runs.known_people import without_known_people
from hdatune.tasks.datasets.review_schema import SENTIMENT
from hdatune.tasks.homes.logs import spilt_days
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.opening import open_home
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.silences import NO_EVIDENCE
from hdatune.tasks.homes.splits import DAYS_AS_UNITS, blocks
from hdatune.tasks.reading import read_text, reading_files
from hdatune.tasks.tables.labels import open_scored, read_labels
from hdatune.tasks.tables.matching.labels import match_labels
from hdatune.tasks.tables.matching.matches import RENUMBERED
from hdatune.tasks.tables.schema import TableSchema
from hdatune.tasks.tables.table import Table
from hdatune.tasks.task import HeldOut, Rows, Schema
from hdatune.utils.options import as_list
from hdatune.utils.storage import read_versioned


def score_run(
    run: Path, result: dict[str, Any], model: Model, schema: Schema, data: Any, activities: Any, given: dict[str, Any]
) -> dict[str, Any]:
    """``given`` are options for reading the data, whose labels are otherwise found as the target's were."""
    if isinstance(schema, HomeSchema) and "label_column" in given:
        raise InputError("--label-column goes with tables, not with homes. Leave it out.")
    settings = read_versioned(run / layout.SETTINGS, layout.FORMAT_VERSION)
    usual = {"label_column": as_list(settings["label_column"])[-1], "unlabelled": settings.get("unlabelled")}
    options = FileOptions(**usual | given)
    with reading_files(options.encoding):
        rows = schema.read(data, options)
        table = open_scored(data, schema, options) if isinstance(schema, TableSchema) else None
        truth = _true_labels(schema, rows, data, table, activities, options)
    if "learnt_from" in result:
        is_learnt, notes = was_learnt(result["learnt_from"], rows), list[str]()
    else:
        is_learnt, notes = _learnt_by_release(run, result, settings, rows, data)
    if isinstance(schema, TableSchema):
        truth, of_labels = _in_the_models_words(truth, model.classes.tolist(), result.get("borrowed", []))
        notes += of_labels
    groups, column = None, settings.get("group_column")
    if table and "learnt_from" in result and (column or getattr(schema, "id_columns", None)):
        truth, groups, of_people = without_known_people(run, column, result["learnt_from"], table, truth, is_learnt)
        notes += of_people
    scores = _measure(model, schema, rows, truth, is_learnt, groups, result["metric"])
    return scores | {"notes": notes + scores["notes"]}


def _true_labels(
    schema: Schema, rows: Rows, data: Any, table: Table | None, activities: Any, options: FileOptions
) -> np.ndarray:
    """Return the label of each of the ``rows``, which were read from ``data``, or None."""
    if isinstance(schema, HomeSchema):
        assert isinstance(rows, Minutes)
        given = {name: value for name in ("dates", "decimal", "encoding") if (value := getattr(options, name))}
        home = open_home(data, activities, schema.timezone, replace(schema, **given))
        for fault in (each for each in home.faults if not any(known in each for known in rows.home.faults)):
            warnings.warn(f"{fault}.", stacklevel=3)
        found = rows.slices.activities(home)
        if not (found.notna() & (found != OTHER_ACTIVITY)).any():
            if home.spans.empty:
                raise InputError("The log has no labels to score against. Give them with --activities.")
            raise InputError("The labelled activities lie outside the log's events. Check their dates.")
        is_unsaid = np.isin(rows.slices.days, spilt_days(home)) & (found == OTHER_ACTIVITY)
        return np.array([*found.categories, None], dtype=object)[np.where(is_unsaid, -1, found.codes)]
    if activities:
        raise InputError("--activities goes with homes, not with tables. Leave it out.")
    if isinstance(schema, TableSchema):
        return read_labels(data, table, options)
    lines = (line for line in read_text(data).split("\n") if line.strip(" \t\r"))
    return np.array([next(iter(line.partition(SENTIMENT)[2].split()), None) for line in lines], dtype=object)


def _in_the_models_words(truth: np.ndarray, classes: list[str], borrowed: list[str]) -> tuple[np.ndarray, list[str]]:
    """Match the labels to the model's ``classes`` as a search does. Only a source has shown the ``borrowed`` ones."""
    written = sorted(set(truth[pd.notna(truth)]))
    matches = match_labels(classes, written)
    found = [match for match in matches if not match.is_open]
    both = f"The input's labels ({listing(written)}) and the model's ({listing(classes)})"
    if any(match.evidence == RENUMBERED for match in matches) and set(written) & set(classes):
        # Where the user's own rows taught the numbers, another is more likely a new class.
        if borrowed:
            raise InputError(f"{both} seem to be numbered differently. Write them as the model does.")
        return truth, [f"{both} may be numbered differently. If so, these scores are wrong."]
    if written and not found:
        raise InputError(f"{both} have none in common. Write them as the model does, or check --label-column.")
    names = {match.target: match.source for match in found if match.target != match.source}
    changes = listing(f"{old} as {new}" for old, new in names.items())
    doubts = "".join(dict.fromkeys(f" Check that: {match.doubt}." for match in found if match.doubt))
    note = f"The input's labels are taken to be the model's: {changes}.{doubts}"
    return np.array([names.get(name, name) for name in truth], dtype=object), [note] * bool(names)


def _learnt_by_release(
    run: Path, result: dict[str, Any], settings: dict[str, Any], rows: Rows, data: Any
) -> tuple[np.ndarray, list[str]]:
    """A run of the first release knows only its labelled days and its files' checksums. Return a mask and notes."""
    if isinstance(rows, Minutes):
        days = {day for fold in result["folds"][-1:] for day in fold["labelled_days"]}
        if result["test"] is None:
            days |= {day for fold in result["folds"] for day in fold["test_days"]}
            days |= {day["day"] for day in layout.read_output(run / layout.DETAILS)["days"] if day["labelled"]}
        return np.isin(rows.slices.days, np.array(sorted(days), dtype="datetime64[D]")), []
    checksum = isinstance(data, Path) and data.is_file() and hashlib.sha256(data.read_bytes()).hexdigest()
    note = "This run is too old to know the rows that it learnt from. If any are among these, the scores are too high."
    return np.full(len(rows), checksum in settings["files"].values()), [note]


def _measure(
    model: Model,
    schema: Schema,
    rows: Rows,
    truth: np.ndarray,
    is_learnt: np.ndarray,
    groups: np.ndarray | None,
    metric: str,
) -> dict[str, Any]:
    noun, is_labelled = "minutes" if isinstance(rows, Minutes) else "rows", pd.notna(truth)
    which, left_out = np.flatnonzero(is_labelled & ~is_learnt), int((is_labelled & is_learnt).sum())
    if not left_out + len(which):
        raise InputError("No row has a label to score against. Fill in the labels, or name them with --label-column.")
    if not len(which):
        raise InputError(
            f"The model learnt from all {left_out:,} labelled {noun} of this input, so a score on them would say "
            "nothing. Give labelled data that the run has not had."
        )
    notes = [f"The model learnt from {left_out:,} of the labelled {noun}, so those are left out."] * bool(left_out)
    truth, of_homes = truth[which], dict[str, Any]()
    if isinstance(rows, Minutes):
        assert isinstance(schema, HomeSchema)
        # The minutes around the scored ones are predicted too, as they are for a timeline.
        told, days = Told.by(model, schema, rows, probabilities=True), rows.slices.days[which]
        assert told.probabilities is not None
        guess, chances = told.names[which], np.nan_to_num(told.probabilities.to_numpy()[which])
        units = days.astype(int) if len(np.unique(days)) >= DAYS_AS_UNITS else blocks(which)
        by_activity = episode_f1(truth, guess, rows.slices.numbers[which])
        named = [value for name, value in by_activity.items() if name != OTHER_ACTIVITY]
        of_homes["episode_f1"] = round(float(np.mean(named)), 12) if named else None
        if silent := int((guess == NO_EVIDENCE).sum()):
            notes.append(f"The sensors give no evidence in {silent:,} of the scored minutes, which count as errors.")
    else:
        guess, _, chances = model.predict_with_probabilities(rows, which)
        units = which if groups is None else groups[which]
    guesses: dict[str, Guess] = {
        name: Probabilities(chances, model.classes) if needs_probabilities(name) else guess
        for name in METRIC_NAMES
        if is_defined(name, truth)
    }
    if undefined := [METRIC_NAMES[name] for name in METRIC_NAMES if name not in guesses]:
        notes.append(f"The scored {noun} have only one class, so they have no {listing(undefined)}.")
    scores = dict.fromkeys(METRIC_NAMES) | {name: round(score(name, truth, own), 12) for name, own in guesses.items()}
    part = HeldOut(which, truth, units)
    unknown = sorted(set(truth) - set(model.classes))
    return {
        "metric": metric,
        "score": scores[metric],
        **scores,
        **of_homes,
        "intervals": {name: interval(name, [part], [own], 0)._asdict() for name, own in guesses.items()},
        "reliability": _reliability(truth, guess, Probabilities(chances, model.classes), units),
        "rows": len(which),
        "left_out": left_out,
        "per_class": class_scores(truth, guess, model.classes),
        "unknown_labels": unknown,
        "notes": notes + _unknown_notes(unknown, model.classes.tolist()),
    }


def _reliability(truth: np.ndarray, guess: np.ndarray, chances: Probabilities, units: np.ndarray) -> dict[str, Any]:
    confidence = (chances.values * (guess[:, None] == chances.classes)).sum(axis=1)
    return reliability(truth == guess, confidence, units) | probability_losses(truth, chances)


def _unknown_notes(unknown: list[str], classes: list[str]) -> list[str]:
    if not unknown:
        return []
    known = {loose_name(name): name for name in classes}
    slips = [
        f"'{excerpt(name)}' as '{excerpt(known[near])}'"
        for name in unknown[:12]
        for near in get_close_matches(loose_name(name), known, 1, 0.8)
    ]
    hint = f" If only the spelling differs, write {', '.join(slips)}." * bool(slips)
    return [f"The model does not know these labels, so they count as errors: {listing(unknown, 20)}.{hint}"]
