"""hdatune summary"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from hdatune.cli.options import Trust
from hdatune.cli.output import is_standard_output, write_standard_output
from hdatune.cli.run_outputs import Until, check_csv
from hdatune.cli.terminal import print_paragraph, print_table
from hdatune.errors import InputError

OPTIONS = ("dates", "decimal", "encoding")
LAST_DAYS = 7


def summary(
    context: Context,
    run: Annotated[Path, Argument(help="The folder that `search` wrote.")],
    log: Annotated[Path, Argument(help="A log of the home, or - for standard input.")],
    out: Annotated[
        Path | None, Option(help="A CSV file to write, with a row for each day, or - for standard output.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print every day as JSON.")] = False,
    until: Until = None,
    trust: Trust = False,
) -> None:
    """Sum up each day of a home's log, with the night's sleep, and mark what is unusual for this person.

    This is no medical or emergency device.

    Example: hdatune summary run history.csv --out days.csv
    """
    from hdatune.days.wording import day_name
    from hdatune.runs.run import Run
    from hdatune.runs.spreadsheet import csv_text, write_csv

    if as_json and is_standard_output(out):
        raise InputError("--json and --out - would both write to standard output. Give one of them.")
    check_csv(out, run, log, "A summary is")
    found = Run(run, trust=trust).summary(log, until=until, **context.obj)
    if is_standard_output(out):
        write_standard_output(csv_text(found.table()))
        return
    if out is not None:
        write_csv(found.table(), out)
    if as_json:
        print(json.dumps(found.to_dict(), indent=2))
        return
    days = found.to_dict()["days"]
    if earlier := days[:-LAST_DAYS]:
        print_paragraph(f"These are the last {LAST_DAYS} of {len(days):,} days. --out and --json give them all.")
    for day in (day for day in earlier if day["unusual"]):
        print_paragraph(f"Unusual on {day_name(day['day'])}. {' '.join(each['text'] for each in day['unusual'])}")
    print_days(days[-LAST_DAYS:])
    print()
    for note in [*found.notes, *[f"Wrote {out}."] * bool(out)]:
        print_paragraph(note)


def print_days(days: list[dict[str, Any]]) -> None:
    from hdatune.days.wording import activity_rows, cover_in_words, day_name, night_in_words

    for day in days:
        print_paragraph(f"\n{day_name(day['day'])}", "bold")
        for sentence in filter(None, [cover_in_words(day), night_in_words(day)]):
            print_paragraph(sentence)
        for mark in day["unusual"]:
            print_paragraph(f"Unusual. {mark['text']}", "bold")
        if rows := activity_rows(day):
            print()
            print_table(["Activity", "Time", "Count", "First", "Last"], rows)
