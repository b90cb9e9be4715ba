"""The homes of a task, read: the target, and each source with what ties it to the target."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from casas import OTHER_ACTIVITY, Home
from casas.cleaning import local_days
from casas.fileio import FIRST_READING, File, workbook_of
from casas.simulation import Role
from hdatune.config import SearchOptions
from hdatune.errors import InputError, listing
from hdatune.methods.domain import UNLABELLED
from hdatune.tasks import limits
from hdatune.tasks.homes.identity import check_homes_apart
from hdatune.tasks.homes.mapping_file import Mapping, read_mapping
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.homes.opening import open_home
from hdatune.tasks.homes.roles import Survey
from hdatune.tasks.homes.schema import HomeSchema
from hdatune.tasks.homes.sensor_names import role_similarity, sensor_similarity
from hdatune.tasks.homes.silences import Silences
from hdatune.tasks.mapping_file import by_source
from hdatune.tasks.task import Labels
from hdatune.utils.options import as_list
from hdatune.webdistance.encoder import Encoder

FEW_DAYS = 7


@dataclass(frozen=True)
class Log:
    name: str
    path: str
    schema: HomeSchema
    minutes: Minutes
    labels: Labels
    notes: list[str]
    roles: list[Role] = field(default_factory=list)

    @property
    def days(self) -> np.ndarray:
        return self.minutes.slices.days

    @property
    def annotated(self) -> np.ndarray:
        return np.flatnonzero(self.labels.codes != UNLABELLED)


@dataclass(frozen=True)
class SourceHome:
    """``sensor_names`` is the similarity of its sensors' roles or names (rows) to the target's, from −1 to 1.

    A mapping file has renamed its ``labels``; ``fixed_activities`` are the names that it gave. ``fixed_sensors``
    takes a sensor's number to one of the target's, or to None.
    """

    name: str
    minutes: Minutes
    labels: Labels
    sensor_names: np.ndarray
    fixed_sensors: dict[int, int | None] = field(default_factory=dict)
    fixed_activities: frozenset[str] = frozenset()
    roles: list[Role] = field(default_factory=list)

    @property
    def classes(self) -> np.ndarray:
        return self.labels.classes


def home_name(file: File) -> str:
    if (book := workbook_of(file)) and book != file:
        return f"{book.stem} {file.name}"
    return (file.resolve() if isinstance(file, Path) else file).name.partition(".")[0]


def read_log(file: File, options: SearchOptions, is_target: bool = True, mapped: Iterable[str] = ()) -> Log:
    """The sensors that a mapping file names are ``mapped``, and are kept whatever they seem to tell."""
    activities, timezone = (options.activities, options.timezone) if is_target else (None, options.source_timezone)
    return log_of(open_home(file, activities, timezone, options), file, options, is_target, mapped)


def log_of(home: Home, file: File, options: SearchOptions, is_target: bool = True, mapped: Iterable[str] = ()) -> Log:
    """``file`` names the home in messages. If it is a folder, its list of sensors corrects their roles."""
    activities, timezone = (options.activities, options.timezone) if is_target else (None, options.source_timezone)
    survey = Survey.of(home, file, options, is_target, mapped)
    home, selection = survey.home, survey.selection
    schema = HomeSchema.of(home, selection, timezone, options)
    if not schema.sensors:
        found = selection.summary() if selection.left_out else "All are unavailable"
        remedy = "Give a log of motion, doors or appliances" + ", or name sensors with --keep" * is_target
        raise InputError(f"{file} has no sensor that tells of people. {found}. {remedy}.")
    remedy = "Leave some out with --ignore, and check that the column of sensors is the right one."
    limits.check(file, len(schema.sensors), limits.SENSORS, "sensors that may tell of people", remedy)
    minutes = schema.rows(home)
    found = minutes.slices.activities(home).remove_unused_categories()
    found = found.reorder_categories(sorted(found.categories))
    labels = Labels(found.categories.to_numpy(dtype=object), found.codes.astype(np.int32))
    if len(home.spans) and not set(labels.classes) - {OTHER_ACTIVITY}:
        starts, spans = minutes.slices.starts, home.spans
        raise InputError(
            f"The activities of {file} ({spans['start'].min():%Y-%m-%d} to {spans['end'].max():%Y-%m-%d}) lie outside "
            f"its events ({starts[0]:%Y-%m-%d} to {starts[-1]:%Y-%m-%d}). Check their dates."
        )
    if len(labels.classes) > 1:
        labels.check(str(file))
    prefix = "" if activities else f"{file.name}: "  # of two files, each fault names its own
    notes = [f"{prefix}{each}." for each in (*home.faults, *_spill_notes(home))]
    advice = ". `hdatune homes inspect` lists them" + ", and --keep takes one back" * is_target
    notes += [
        f"{file.name}: {each}." for each in selection.notes + [selection.summary() + advice] * bool(schema.left_out)
    ]
    schema = schema.with_roles(survey.roles(minutes.slices, options), survey.corrections.latest())
    schema = replace(schema, silence_limit=Silences(minutes, schema.sensors).usual_limit())
    return Log(home_name(file), str(file), schema, minutes, labels, notes, schema.roles)


def spilt_days(home: Home) -> np.ndarray:
    """Return the days that count as labelled only because an activity runs past midnight."""
    starts, lasts = local_days(home.spans["start"]), local_days(home.spans["end"] - np.timedelta64(1, "us"))
    return np.setdiff1d(np.union1d(starts, lasts), starts[starts == lasts])


def _spill_notes(home: Home) -> list[str]:
    days = spilt_days(home)
    # Among many labelled days, one more does little harm.
    if not len(days) or len(home.labelled_days) > FEW_DAYS:
        return []
    return [
        f"Only an activity that crosses midnight touches {listing(days)}, so the rest of that day is learnt as "
        f"{OTHER_ACTIVITY}. If you did not label that day, cut the activity off at midnight"
    ]


def read_homes(
    sources: Sequence[File], target: File, options: SearchOptions
) -> tuple[list[SourceHome], Log, list[str]]:
    """Return the sources, the target, and notes on all their files."""
    encoder = None if options.encoder is None else Encoder(options.encoder, options.offline)
    mappings = by_source([read_mapping(Path(path)) for path in as_list(options.mapping)], [*map(home_name, sources)])
    log = read_log(
        target, options, mapped=[name for each in mappings.values() for name in each.sensors.values() if name]
    )
    homes, notes = [], []
    for number, file in enumerate(sources):
        source = read_log(file, options, is_target=False, mapped=mappings[number].sensors if number in mappings else ())
        if not len(source.labels.classes):
            raise InputError(f"The source {file} has no labels. Give a folder with events.csv and activities.csv.")
        homes.append(_tie(source, log, mappings.get(number), encoder))
        homes[-1].labels.check(f"The source {file}")
        notes += source.notes + check_homes_apart((source.minutes, source.labels), (log.minutes, log.labels))
    return homes, log, notes + log.notes


def _tie(source: Log, target: Log, mapping: Mapping | None, encoder: Encoder | None) -> SourceHome:
    names = sensor_similarity(source.schema.sensors, target.schema.sensors, encoder)
    if target.schema.reading > FIRST_READING:
        names = role_similarity(source.roles, target.roles, names)
    if mapping is None:
        return SourceHome(source.name, source.minutes, source.labels, names, roles=source.roles)
    ours, theirs = source.minutes.sensors, target.minutes.sensors
    mapping = mapping.spelt_as(ours, theirs, source.labels.classes.tolist())
    sensors = {ours.index(a): None if b is None else theirs.index(b) for a, b in mapping.sensors.items()}
    labels = source.labels.renamed([mapping.activities.get(name, name) for name in source.labels.classes])
    fixed = frozenset(filter(None, mapping.activities.values()))
    return SourceHome(source.name, source.minutes, labels, names, sensors, fixed, source.roles)
