"""hdatune homes sensors"""

import warnings
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from hdatune.cli.output import is_standard_output, write_standard_output
from hdatune.cli.terminal import print_paragraph, print_table
from hdatune.errors import InputError

OPTIONS = ("timezone", "sensors", "words", "ignore", "keep", "dates", "decimal", "encoding", "encoder", "offline")


def sensors(
    context: Context,
    path: Annotated[Path, Argument(metavar="PATH", help="A log in any form, or a home folder.")],
    out: Annotated[Path, Option(help="The file to write, for `search --sensors`, or - for standard output.")] = Path(
        "sensors.csv"
    ),
    overwrite: Annotated[bool, Option("--overwrite", help="Replace that file.")] = False,
) -> None:
    """Show what each sensor watches and whether a model uses it, and write a file that you can correct.

    Example: hdatune homes sensors history.csv --timezone Europe/Amsterdam --out sensors.csv
    """
    from casas import TimeSlices
    from hdatune.config import SearchOptions
    from hdatune.runs.spreadsheet import csv_text
    from hdatune.tasks.homes.opening import open_home
    from hdatune.tasks.homes.roles import Survey
    from hdatune.tasks.homes.roles.corrections import check_replaceable
    from hdatune.utils.storage import write_text

    options = SearchOptions(target=path, **context.obj)
    if not is_standard_output(out) and out.exists():
        if not overwrite:
            raise InputError(f"{out} exists, and may hold corrections. Choose another with --out, or add --overwrite.")
        check_replaceable(out, options.encoding)
    survey = Survey.of(open_home(path, None, options.timezone, options), path, options)
    table = survey.table(survey.roles(TimeSlices(survey.home, sensors=survey.selection.kept), options))
    for note in survey.selection.notes:
        warnings.warn(f"{path}: {note}.", stacklevel=1)
    if is_standard_output(out):
        write_standard_output(csv_text(table))
        return
    write_text(out, csv_text(table))
    used = table[table["use"] == "yes"].drop_duplicates("sensor")
    shown = ["sensor", "room", "object", "way", "evidence"]
    print_table([name.capitalize() for name in shown], used[shown].to_numpy().tolist())
    print()
    if survey.selection.left_out:
        print_paragraph(f"{survey.selection.summary()}.")
    if unknown := ((used["room"] == "") & (used["object"] == "")).sum():
        print_paragraph(
            f"Of the {len(used):,} in use, {unknown:,} lack both a room and an object. Fill those in first."
        )
    print_paragraph(f"Wrote {out}. Correct it if need be, and pass it to `hdatune search --sensors`.")
