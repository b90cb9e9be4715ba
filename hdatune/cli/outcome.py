"""How every command that ends in a run prints it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hdatune.cli.summary import print_days
from hdatune.cli.terminal import print_paragraph, print_table

if TYPE_CHECKING:
    from hdatune.runs.run import Run
    from hdatune.runs.summary import Table

LAST_DAYS, MOST_SENSORS = 2, 20


def print_run(run: "Run", as_json: bool) -> None:
    from hdatune.days.wording import DISCLAIMER
    from hdatune.runs.days import summary_of
    from hdatune.runs.importance_wording import remarks
    from hdatune.runs.layout import DETAILS, REPORT, read_output
    from hdatune.runs.summary import leading_columns, parameters, standing, summarise

    if as_json:
        print(json.dumps(run.result, indent=2))
        return
    summary = summarise(run.result)
    if summary.is_unchecked:
        if days := read_output(run.path / DETAILS)["days"]:
            print_days(summary_of(run.result, days).to_dict()["days"][-LAST_DAYS:])
            print_paragraph(f"\n{DISCLAIMER}")
        tables = [summary.ties, summary.sources] if len(summary.sources.rows) > 1 else [summary.ties]
    else:
        tables = [summary.methods, *([summary.sources, summary.ties, summary.classes] * summary.kind.prints_classes)]
    roles = summary.sensor_roles
    print_tables([replace(roles, rows=roles.rows[:MOST_SENSORS]), *tables])
    if len(roles.rows) > MOST_SENSORS:
        print_paragraph(f"\nThe report says what all {len(roles.rows)} sensors watch.")
    print_paragraph(f"\n{summary.model}")
    for member in [] if summary.is_unchecked else run.result["members"] or [run.result]:
        print_paragraph(f"  {member['method']}: {parameters(member)}")
    for sentence in [*leading_columns(run.result), *remarks(run.result), *summary.blind_spots]:
        print_paragraph(sentence)
    for note in summary.notes:
        print_paragraph(f"Note: {note}")
    if summary.label_next:
        print_paragraph(summary.label_next)
    folder = run.path.relative_to(Path.cwd()) if run.path.is_relative_to(Path.cwd()) else run.path
    print_paragraph(f"The run is in {folder}. Open {folder / REPORT} for its report.")
    for warning in summary.warnings:
        print_paragraph(f"\nWarning: {warning}", "bold")
    if summary.is_unchecked:
        print_paragraph(f"\n{standing(run.result)}", "bold")
    print_paragraph("\n" * (not summary.is_unchecked) + summary.verdict, "bold")


def print_tables(tables: list["Table"]) -> None:
    """Long texts are left to the report, so that a table fits any terminal."""
    for table in tables:
        header = [name for name, kind in table.columns.items() if kind != "long"]
        if table.rows:
            print_paragraph(f"\n{table.title}\n", "bold")
            print_table(header, [row[: len(header)] for row in table.rows])


def print_job(run: "Run | None", folder: Path, as_json: bool) -> None:
    """Print the run, or if its job goes on, how to fetch it."""
    from hdatune.jobs.handle import Handle

    if run is not None:
        print_run(run, as_json)
    elif as_json:
        print(json.dumps({"id": Handle.of(folder).id, "status": "running"}, indent=2))
    else:
        print_paragraph(f"The job {Handle.of(folder).id} is running. Fetch it with `hdatune job collect {folder}`.")
