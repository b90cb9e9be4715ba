"""How every command that ends in a run prints it."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from hdatune.cli.terminal import print_paragraph, print_table

if TYPE_CHECKING:
    from hdatune.runs.run import Run


def print_run(run: "Run", as_json: bool) -> None:
    from hdatune.runs.layout import REPORT
    from hdatune.runs.summary import parameters, summarise

    if as_json:
        print(json.dumps(run.result, indent=2))
        return
    summary = summarise(run.result)
    for table in [summary.methods, *([summary.sources, summary.classes] if summary.kind.prints_classes else [])]:
        # Long texts are left to the report, so that the table fits any terminal.
        header = [name for name, kind in table.columns.items() if kind != "long"]
        if table.rows:
            print_paragraph(f"\n{table.title}\n", "bold")
            print_table(header, [row[: len(header)] for row in table.rows])
    print_paragraph(f"\n{summary.model}")
    for member in run.result["members"] or [run.result]:
        print_paragraph(f"  {member['method']}: {parameters(member)}")
    for note in summary.notes:
        print_paragraph(f"Note: {note}")
    if summary.label_next:
        print_paragraph(summary.label_next)
    folder = run.path.relative_to(Path.cwd()) if run.path.is_relative_to(Path.cwd()) else run.path
    print_paragraph(f"The run is in {folder}. Open {folder / REPORT} for its report.")
    print_paragraph(f"\n{summary.verdict}", "bold")


def print_job(run: "Run | None", folder: Path, as_json: bool) -> None:
    """Print the run, or if its job goes on, how to fetch it."""
    from hdatune.jobs.handle import Handle

    if run is not None:
        print_run(run, as_json)
    elif as_json:
        print(json.dumps({"id": Handle.of(folder).id, "status": "running"}, indent=2))
    else:
        print_paragraph(f"The job {Handle.of(folder).id} is running. Fetch it with `hdatune job collect {folder}`.")
