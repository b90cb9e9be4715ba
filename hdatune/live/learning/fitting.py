"""Making a live home's first model, and fitting a run's model again on all that is new."""

import shutil
import time
from dataclasses import replace
from pathlib import Path

from casas import Home, read_home
from hdatune.config import SearchOptions
from hdatune.executors import make_executor
from hdatune.kinds import HOMES, load_data
from hdatune.live.archive import Archive
from hdatune.live.household import Household
from hdatune.live.household.clock import DAY
from hdatune.live.learning.files import TWIN, model_stamp, twin_folder
from hdatune.live.learning.history import USED_DAYS, copy_of, forgotten_before, learnt_home
from hdatune.live.learning.sensor_file import corrected_file, stated_rows
from hdatune.live.learning.young import expected_sensors
from hdatune.models.saving import SavedModel, save_model
from hdatune.runs import kept
from hdatune.runs.folder import RunFolder
from hdatune.runs.layout import DATA, FOLDS, PREDICTIONS, RESULT, live_folder
from hdatune.runs.run import Run
from hdatune.studies.optimize import optimize
from hdatune.studies.progress import ProgressReporter
from hdatune.studies.refit import refit
from hdatune.studies.study import create_study
from hdatune.studies.update import Additions, kept_contents, latest_options, refit_with
from hdatune.tasks.homes.opening import already_open
from hdatune.tasks.parts import Part
from hdatune.utils.options import as_list


def make_first_model(run: Path, archive: Archive, scratch: Path) -> None:
    target = copy_of(archive, scratch, time.time() - USED_DAYS * DAY)
    options = SearchOptions(target=target, causal=True, executor="inline", progress=False)
    home = HOMES.open_target(options)
    with already_open({target: home}):
        study = create_study(options.model_copy(update={"keep": expected_sensors(home, options)}))
    with RunFolder.create(run, True, study.task.name) as folder:
        folder.keep(study.parts, study.answers)
        optimize(study, folder, make_executor(options), ProgressReporter(False))


def fit_again(folder: RunFolder, household: Household, archive: Archive | None, scratch: Path) -> None:
    contents, store = kept_contents(folder), household.store
    options, result = latest_options(folder, contents), Run(folder.path).result
    with store.transaction():
        changes, answers, corrections = store.get("changes", 0), household.answers.all(), household.sensors.waiting()
        household.answers.note_handed(each[1:] for each in answers)
    parts, lasting, target = dict[str, list[Part]](), dict[str, object](), Path(str(options.target))
    if archive is None:
        home = HOMES.open_target(options)
    else:
        known = SavedModel(folder.path).load()[1]
        ignored = [each["sensor"] for each in result["left_out_sensors"] if each["reason"] == "ignored"]
        used = {*(each["name"] for each in known.sensors), *known.successors, *ignored, *corrections}  # type: ignore[attr-defined]
        home = learnt_home(archive, scratch, target, used, [each.start for each in answers], options.reading)
        parts["target"], lasting["timezone"] = [Part.of(target.name, home, target)], home.timezone
    if corrections or (options.sensors and archive):
        parts["sensors"] = [corrected_file(options, corrections, home.sensors.index[0])]
    lasting |= _patterns(options, corrections, home if store.get("is_from_archive") else None)
    is_outdated = archive is not None and _outdated(folder.path, household, forgotten_before(archive))
    if is_outdated:
        contents = replace(contents, search=contents.search | {"target": [f"{kept.UPDATED}/target-1/{target.name}"]})
    frame = household.clock.frame(answers)
    if home.timezone is None:
        frame = frame.assign(**{side: frame[side].dt.tz_localize(None) for side in ("start", "end")})
    refit_with(folder, contents, Additions(parts, lasting, frame))
    with store.transaction():
        household.answers.note_handed(household.clock.rows(kept.kept_answers(folder.path), "activity"), is_all=True)
        household.sensors.note_handed(corrections)
        store.set(learnt=changes, fitted_at=time.time())
    if is_outdated:
        _drop_search_data(folder.path)


def _patterns(options: SearchOptions, corrections: dict[str, dict[str, str]], own: Home | None) -> dict[str, list[str]]:
    """Return --ignore and --keep, which overrule the file of sensors. In a run of its ``own``, `serve` sets them."""
    wishes = {name: cells.get("use") for name, cells in corrections.items() if "use" in cells or not cells}
    if own is not None:
        wishes = {row["sensor"]: row["use"] for row in stated_rows(options) if row.get("use")} | wishes
        return {"keep": [name for name in expected_sensors(own, options) if not wishes.get(name)]}
    if not (options.ignore or options.keep):
        return {}
    # Of those that match, the longest decides, which is the sensor's whole name.
    return {
        option: [each for each in as_list(getattr(options, option)) if each not in wishes]
        + [name for name in wishes if wishes[name] == wish]
        for option, wish in (("ignore", "no"), ("keep", "yes"))
    }


def _outdated(run: Path, household: Household, before: int) -> bool:
    """Whether the search's own copy of the home has what is to be forgotten."""
    searched = run / DATA / kept.SEARCH / "target-1"
    if not before or not searched.is_dir():
        return False
    first = read_home(next(searched.iterdir())).reports()["timestamp"].iloc[:1]
    return household.clock.seconds(first)[0] < before


def _drop_search_data(run: Path) -> None:
    for file in [run / DATA / kept.SEARCH / kept.ANSWERS, *run.glob(f"{FOLDS}/*/{PREDICTIONS}")]:
        file.unlink(missing_ok=True)
    shutil.rmtree(run / DATA / kept.SEARCH / "target-1")


def make_twin(folder: RunFolder, scratch: Path) -> None:
    """Fit the run's model again to predict from the past alone. The run keeps its own, which tells the past better."""
    run, result, twin = folder.path, Run(folder.path).result, scratch / TWIN
    options = latest_options(folder, kept_contents(folder))
    task = load_data(options)[1].task
    members = [each | {"params": each["params"] | {"look_ahead": False}} for each in result["members"] or [result]]
    final = refit(run, result | {"members": members}, SavedModel(run).load()[0], HOMES, task, options)
    save_model(twin, final.model, task)
    shutil.copy(run / RESULT, twin)
    remove_twins(run)
    twin.rename(twin_folder(run, model_stamp(run)))


def remove_twins(run: Path) -> None:
    for old in live_folder(run).glob(f"{TWIN}-*"):
        shutil.rmtree(old)
