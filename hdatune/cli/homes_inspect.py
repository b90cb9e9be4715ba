"""hdatune homes inspect"""

import json
import warnings
from dataclasses import asdict
from datetime import date, datetime
from itertools import groupby
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from hdatune.cli.terminal import print_paragraph, print_table
from hdatune.errors import listing

if TYPE_CHECKING:
    from casas.inspection import Inspection, SensorSummary

OPTIONS = ("activities", "timezone", "sensors", "words", "ignore", "keep", "dates", "decimal", "encoding", "reading")
# What is wrong with a sensor that is left out for one of these reasons does not matter.
UNWATCHED = ("ignored", "device", "outside", "timer", "chance")


def inspect(
    context: Context,
    path: Annotated[Path, Argument(metavar="PATH", help="A log in any form, or a home folder.")],
    as_json: Annotated[bool, Option("--json", help="Print everything as one JSON object.")] = False,
) -> None:
    """Show a home's period, sensors and activities, which sensors a model leaves out, and what looks wrong.

    Example: hdatune homes inspect history.csv --activities diary.csv --timezone Europe/Amsterdam
    """
    from casas import inspect_home
    from hdatune.config import SearchOptions
    from hdatune.tasks.homes.opening import open_home
    from hdatune.tasks.homes.roles import Survey
    from hdatune.tasks.homes.selection import describe_left_out

    options = SearchOptions(target=path, **context.obj)
    survey = Survey.of(open_home(path, options.activities, options.timezone, options), path, options)
    inspection, selection = inspect_home(survey.home), survey.selection
    for note in selection.notes:
        warnings.warn(f"{path}: {note}.", stacklevel=1)
    if as_json:
        described = asdict(inspection) | {"left_out_sensors": describe_left_out(selection.left_out)}
        print(json.dumps(described, indent=2, default=datetime.isoformat))
        return
    _print_period(inspection)
    _print_sensors([each for each in inspection.sensors if each.sensor not in selection.left_out])
    _print_left_out(selection.by_reason())
    _print_activities(inspection)
    shown = [each for each in inspection.findings if selection.left_out.get(each.subject) not in UNWATCHED]
    findings = [f"{each.subject} {each.message}".lstrip() for each in shown]
    _print_list("What looks wrong", findings)
    _print_list("Repaired or skipped", inspection.faults)


def _print_period(home: "Inspection") -> None:
    days = (home.end - home.start).total_seconds() / 86_400
    gaps = [f"{gap.start:%Y-%m-%d %H:%M} to {gap.end:%Y-%m-%d %H:%M}" for gap in home.gaps]
    labelled = f"{len(home.labelled_days)} ({listing(_day_ranges(home.labelled_days))})"
    print_paragraph(f"Period: {home.start:%Y-%m-%d %H:%M} to {home.end:%Y-%m-%d %H:%M} ({days:.1f} days)")
    print_paragraph(f"Time zone: {home.timezone or 'none, times are as written'}")
    print_paragraph(f"Events: {home.events:,}")
    print_paragraph(f"Gaps of a day or more: {listing(gaps) or 'none'}")
    print_paragraph(f"Labelled days: {labelled if home.labelled_days else 'none'}")


def _day_ranges(days: list[str]) -> list[str]:
    runs = groupby(enumerate(days), key=lambda pair: date.fromisoformat(pair[1]).toordinal() - pair[0])
    consecutive = ([day for _, day in run] for _, run in runs)
    return [run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in consecutive]


def _print_sensors(sensors: list["SensorSummary"]) -> None:
    rows = [
        [
            f"{each.events:,}",
            f"{each.events_per_day:,.1f}",
            _when_active(each),
            each.kind,
            each.room,
            each.sensor,
        ]
        for each in sensors
    ]
    print()
    print_table(["Events", "A day", "Active", "Kind", "Room", "Sensor"], rows)


def _print_left_out(groups: dict[str, list[str]]) -> None:
    print()
    print_paragraph(f"Sensors that a model leaves out:{'' if groups else ' none'}", "bold")
    for why, names in groups.items():
        for line in wrap(
            f"- As {why}: {', '.join(names)}",
            100,
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        ):
            print_paragraph(line)


def _when_active(sensor: "SensorSummary") -> str:
    if (meaning := sensor.meaning) is None or meaning.rule in ("switch", "presence", "range"):
        return "numeric" if sensor.active_share is None else f"{sensor.active_share:.1%}"
    threshold = f"{float(f'{meaning.threshold:.2g}'):g}"
    return {"press": "a press", "total": "growing", "cycle": f"over {threshold}", "rise": f"up by {threshold}"}[
        meaning.rule
    ]


def _print_activities(home: "Inspection") -> None:
    rows = [
        [f"{each.spans:,}", f"{each.hours:,.2f}", f"{each.median_minutes:,.1f}", each.activity]
        for each in home.activities
    ]
    if rows:
        print()
        print_table(["Spans", "Hours", "Median minutes", "Activity"], rows)


def _print_list(title: str, sentences: list[str]) -> None:
    print()
    print_paragraph(f"{title}:{'' if sentences else ' nothing'}", "bold")
    for sentence in sentences:
        print_paragraph(f"- {sentence}")
