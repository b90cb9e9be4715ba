"""Adding answers, events or corrections to a finished run, from what its folder keeps."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from hdatune.config import ResumeOptions, SearchOptions
from hdatune.errors import InputError, listing
from hdatune.kinds import KINDS, TABLES, Kind, load_data
from hdatune.models.predictor import Model
from hdatune.models.saving import SavedModel
from hdatune.runs import kept
from hdatune.runs.folder import RunFolder, awaits_job
from hdatune.runs.kept import Contents
from hdatune.runs.layout import DATA, SETTINGS
from hdatune.runs.outputs import write_model_outputs
from hdatune.runs.run import Run
from hdatune.studies.refit import describe_refit, refit
from hdatune.studies.study import Study, load_study
from hdatune.tasks.answers import filled, joined_answers, lacking, name_of
from hdatune.tasks.parts import Part, without_pipes
from hdatune.tasks.reading import existing_file, reading_files
from hdatune.tasks.task import Task
from hdatune.utils.options import as_list

CHANGES = {"target": "later events", "sensors": "corrected sensors", "recognise": "other activities to recognise"}


def check_updatable(folder: RunFolder) -> None:
    if folder.work != folder.path or awaits_job(folder.path):
        raise InputError(f"A search in {folder.path} has not ended. Finish it with `hdatune resume` or `job collect`.")
    Run(folder.path)
    if task := (folder.read(SETTINGS) or {}).get("task"):
        raise InputError(f"{folder.path} is a run of the built-in task {task}, which takes no answers or new data.")


def original_study(folder: RunFolder, source: Any, target: Any) -> Study:
    """Read the data of a run that keeps none, as `resume` does."""
    try:
        return load_study(folder, ResumeOptions(run=folder.path, source=source, target=target, progress=False), True)
    except InputError as error:
        raise InputError(
            f"{folder.path} keeps no data, so the search's is needed; --source and --target say where it is. {error}"
        ) from None


def latest_options(folder: RunFolder, contents: Contents) -> SearchOptions:
    if (settings := folder.read(SETTINGS)) is None:
        raise InputError(f"{folder.path} has lost {SETTINGS}, which a refit needs. Restore it, or search again.")
    return SearchOptions(**SearchOptions.in_settings(settings) | contents.latest(folder.path), progress=False)


def update_run(folder: RunFolder, given: dict[str, Any], trust: bool = False) -> None:
    """``given`` has the arguments of `hdatune.update`."""
    check_updatable(folder)
    if not any(as_list(given[name]) for name in ("answers", "events", "sensors", "recognise")):
        raise InputError("Give something to add: --answers, --events, --sensors or --recognise.")
    kept_contents(folder, given["source"], given["target"])
    _revise(folder, {name: value for name, value in given.items() if as_list(value)}, trust)


def kept_contents(folder: RunFolder, source: Any = None, target: Any = None) -> Contents:
    """A run that keeps no data takes the search's in first."""
    if Contents.of(folder.path) is None:
        folder.keep((study := original_study(folder, source, target)).parts, study.answers)
    contents = Contents.of(folder.path)
    assert contents is not None
    return contents


def catch_up(folder: RunFolder, trust: bool = False) -> None:
    """A search that is resumed writes its own model. Refit that on the updates that the run has had."""
    if folder.work == folder.path and _is_behind(folder, Contents.of(folder.path)):
        _revise(folder, {}, trust)


def _is_behind(folder: RunFolder, contents: Contents | None) -> bool:
    if contents is None or not contents.revision:
        return False
    return Run(folder.path).result.get("update", {}).get("revision") != contents.revision


class Additions(NamedTuple):
    """The ``parts`` and the ``options`` that replace the run's, and all its ``answers``, the earlier ones too."""

    parts: dict[str, list[Part]]
    options: dict[str, Any]
    answers: pd.DataFrame | None


def _read_additions(given: dict[str, Any], kind: Kind, options: SearchOptions, classes: list[str]) -> Additions:
    changes = {name: given[name] for name in ("sensors", "recognise", "dates", "decimal", "encoding") if name in given}
    reading, parts, lasting = SearchOptions(**dict(options) | changes), dict[str, list[Part]](), dict[str, Any]()
    if as_list(reading.recognise) != as_list(options.recognise):
        lasting["recognise"] = as_list(reading.recognise)
    with reading_files(reading.encoding):
        target, answers = kind.open_target(options), options.answers
        if "events" in given and (joined := kind.with_events(target, given["events"], reading)):
            target, parts["target"] = joined, [Part.of(Path(str(options.target)).name, joined, options.target)]
        if "answers" in given:
            new = kind.read_answers(given["answers"], target, reading, [*classes, *_labels_of(answers)])
            answers = _with_new(answers, new, name_of(given["answers"]))
        if "sensors" in given:
            with without_pipes(reading) as spooled:
                parts["sensors"] = [Part.copy_of(existing_file(Path(str(spooled.sensors)), "file of sensors"))]
            lasting["encoding"] = reading.encoding  # each later update reads that file again
    return Additions(parts, lasting, answers)


def _revise(folder: RunFolder, given: dict[str, Any], trust: bool) -> None:
    result, before = Run(folder.path).result, Contents.of(folder.path)
    assert before is not None
    old_model, options = SavedModel(folder.path).load(trust)[0], latest_options(folder, before)
    kind, classes = KINDS[result["kind"]], old_model.classes.tolist()
    # A table's class that only a source has shown takes the user's spelling, so that all its labels are written alike.
    borrowed = result.get("borrowed", []) if kind is TABLES else []
    additions = _read_additions(given, kind, options, [name for name in classes if name not in borrowed])
    if additions.parts or additions.options or additions.answers is not options.answers or _is_behind(folder, before):
        task = refit_with(folder, before, additions, old_model)
        known = {*classes, *_labels_of(options.answers), *(name for each in task.sources for name in each.classes)}
        if unknown := sorted(set(_labels_of(additions.answers)) - known):
            warnings.warn(f"New to the model: {listing(unknown)}. If one is misspelt, answer again.", stacklevel=2)


def _labels_of(answers: pd.DataFrame | None) -> list[str]:
    return [] if answers is None else filled(answers).iloc[:, -1].tolist()


def refit_with(folder: RunFolder, before: Contents, additions: Additions, old_model: Model | None = None) -> Task:
    """Put the ``additions`` in the place of what the run has, fit its model again, and return its new task."""
    run, result, (parts, lasting, answers) = folder.path, Run(folder.path).result, additions
    kind, options = KINDS[result["kind"]], latest_options(folder, before)
    old_model = old_model or SavedModel(run).load()[0]
    with folder.updating() as stage:
        written = kept.write_parts(stage / DATA, kept.UPDATED, parts)
        contents = replace(
            before, updated=before.updated | written, options=before.options | lasting, revision=before.revision + 1
        )
        contents.write(stage / DATA)
        options = options.model_copy(update=kept.as_options(written, stage / DATA) | lasting | {"answers": answers})
        loaded, searched = load_data(options)[1], before.of_search(run)["answers"]
        if loaded.answers is not None:
            loaded.answers.to_parquet(stage / DATA / kept.ANSWERS, index=False)
        final = refit(run, result, old_model, kind, loaded.task, options)
        update = {
            "revision": contents.revision,
            "answers": 0 if loaded.answers is None else len(lacking(loaded.answers, searched)),
            "changed": [words for name, words in CHANGES.items() if name in contents.updated | contents.options],
        }
        result, details = describe_refit(run, result, kind, loaded, final, options.seed, update)
        write_model_outputs(stage, run, loaded.task, final.model, result, details)
    return loaded.task


def _with_new(earlier: pd.DataFrame | None, new: pd.DataFrame, name: str) -> pd.DataFrame | None:
    """Return the ``earlier`` answers themselves if nothing is added."""
    if filled(new).empty:
        warnings.warn(f"{name} has no answer filled in, so it changes nothing.", stacklevel=2)
        return earlier
    joined = joined_answers(earlier, new)
    if earlier is not None and joined.equals(earlier):
        warnings.warn(f"{name} has only answers that the run has already, so it changes nothing.", stacklevel=2)
        return earlier
    return joined
