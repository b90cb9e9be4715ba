"""Putting what a model knows and tells in the household's database, from which alone the page is drawn."""

import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from casas import Home, TimeSlices
from hdatune.days.timeline import Told, cut_off
from hdatune.errors import InputError, listing
from hdatune.kinds import HOMES, load_data
from hdatune.kinds.homes import QUESTIONS
from hdatune.live.archive import Archive
from hdatune.live.household import Household
from hdatune.live.household.clock import DAY, MINUTE, Clock
from hdatune.live.household.days import Span
from hdatune.live.learning.files import archive_folder
from hdatune.live.learning.history import USED_DAYS, copy_of, forgotten_before, read_copy
from hdatune.live.learning.sensor_file import stated_rows
from hdatune.live.messages import SECOND
from hdatune.models.predictor import Model
from hdatune.runs.days import topics_in
from hdatune.runs.folder import RunFolder
from hdatune.runs.run import Run
from hdatune.studies.update import kept_contents, latest_options
from hdatune.tasks.homes.minutes import DAY_MINUTES
from hdatune.tasks.homes.roles import Survey
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.selection import REASONS
from hdatune.tasks.homes.simulation import habits_of


def describe_model(folder: RunFolder, household: Household, model: Model, schema: HomeSchema, is_live: bool) -> None:
    """Store its activities, its sensors, its questions, and the timeline of the home that it learnt from."""
    options, result = latest_options(folder, kept_contents(folder)), Run(folder.path).result
    loaded, classes, clock = load_data(options)[1], model.classes.tolist(), household.clock
    home: Home = loaded.parts["target"][0].content
    survey = Survey.of(home, Path(str(options.target)), options)
    table = survey.table(survey.roles(TimeSlices(survey.home, sensors=survey.selection.kept), options))
    stated = {row["sensor"] for row in stated_rows(options) if sum(map(bool, row.values())) > 1}
    sensors = {
        row["sensor"]: row
        | {
            "why": REASONS.get(survey.selection.left_out.get(row["sensor"], ""), ""),
            "is_stated": row["sensor"] in stated,
        }
        | {"numeric": bool(survey.home.sensors["numeric"].get(row["sensor"], False))}
        for row in table.to_dict("records")
    }
    slices = loaded.task.splits[-1].problem.features.slices
    if household.questions.are_wanted:
        asked = clock.rows(HOMES.questions(loaded, model, QUESTIONS, options.seed), "guess")
        household.questions.replace(
            [(start, end, guess, _busiest(slices, clock, start, end)) for start, end, guess in asked]
        )
    names = pd.DataFrame({"activity": [*classes, *household.activities.all()]})
    # The days of a live home are told once, and then only the latest again.
    spans = _timeline(household, model, schema, home, USED_DAYS if is_live and household.days.period() else None)
    common = Counter[str]()
    for span in spans:
        common[span.activity] += span.end - span.start
    with household.store.transaction():
        if not archive_folder(folder.path).exists():  # the run has all that there is to tell
            household.store.run("DELETE FROM spans")
        household.days.replace(spans)
        household.store.set(
            classes=classes,
            untold=result.get("untold", []),
            unfitting=[each["activity"] for each in result.get("ties", []) if each["activity"] not in classes],
            sensors=sensors,
            topics=topics_in(result, names),
            simulated=[each.name for each in habits_of(options).activities.values() if each.name],
            order=list(dict.fromkeys([*household.store.get("order", []), *dict(common.most_common()), *classes])),
            revision=result.get("update", {}).get("revision", 0),
            labelled_days=len(home.labelled_days),
            last_seen=_busiest(slices, clock, spans[-1].start, spans[-1].end),
        )


def _busiest(slices: TimeSlices, clock: Clock, start: int, end: int) -> list[str]:
    first, stop = np.searchsorted(clock.seconds(slices.starts), [start, end])
    signals = slices.signals(np.arange(min(first, stop - 1), stop))
    counts = (2 * signals.fired + signals.active).sum(axis=0)
    return [slices.sensors[each] for each in np.argsort(-counts, kind="stable")[:3] if counts[each]]


def tell_latest(
    household: Household, archive: Archive, scratch: Path, model: Model, schema: HomeSchema, reading: int
) -> None:
    """Carry the timeline on to the present, through all that the archive has gained since its end."""
    used = [*(each["name"] for each in schema.sensors), *schema.successors]
    if (archived := {each.name for each in archive.sensors()}) and archived.isdisjoint(used):
        raise InputError(f"Home Assistant has none of the model's sensors ({listing(used)}). Give a new RUN for it.")
    now, untold = int(time.time()) // MINUTE * MINUTE, household.days.untold_since
    told, span = untold or (household.days.period() or (0, 0))[1], archive.span()
    start = max(told, span[0] // SECOND if span else now, forgotten_before(archive)) // MINUTE * MINUTE
    # A silence is judged by up to three days before it.
    home = read_copy(copy_of(archive, scratch, start - 4 * DAY, used, with_others=False), schema.timezone, reading)
    spans = _timeline(household, model, schema, home, until=now) if home and start < now else []
    with household.store.transaction():
        if spans := [each.clipped(start, now) for each in spans if each.end > start]:
            household.days.record(spans)
        if household.days.untold_since in (untold, told):
            household.store.set(untold_since=None)


def _timeline(
    household: Household, model: Model, schema: HomeSchema, home: Home, days: int | None = None, until: int = 0
) -> list[Span]:
    """Tell the latest ``days`` of a home, or all of them, with its labels but without its answers."""
    minutes = schema.rows(home)
    end = pd.Timestamp(until, unit="s", tz="UTC").tz_convert(minutes.slices.starts.tz) if until else None
    minutes = minutes if end is None else minutes.until(end)
    rows = np.arange(len(minutes))[-days * DAY_MINUTES if days else 0 :]
    labels = np.asarray(minutes.slices.activities(home), dtype=object)[rows]
    timeline = Told.by(model, schema, minutes, rows).corrected(labels).timeline()
    timeline = timeline if end is None else cut_off(timeline, end)
    days_of = np.asarray(timeline["start"].dt.date, dtype="datetime64[D]")
    timeline["is_given"] = np.isin(days_of, home.labelled_days) & (timeline["confidence"] == 1)
    return [Span(*row) for row in household.clock.rows(timeline, "activity", "confidence", "is_given")]
