"""hdatune predict"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from hdatune.cli.output import is_standard_output, write_standard_output
from hdatune.cli.terminal import print_paragraph
from hdatune.errors import InputError


def predict(
    context: Context,
    run: Annotated[Path, Argument(help="The folder that `search` wrote.")],
    data: Annotated[
        Path,
        Argument(
            metavar="INPUT", help="A table, reviews or a log, in the form of the target, or - for standard input."
        ),
    ],
    out: Annotated[Path, Option(help="The CSV file to write, or - for standard output.")],
) -> None:
    """Write a prediction for each row of a table, or the timeline of a home's log.

    Example: hdatune predict run new_rows.csv --out predictions.csv
    """
    from casas.fileio import SUFFIXES
    from casas.readers import belongs_to_home
    from hdatune.runs.layout import belongs_to_run
    from hdatune.runs.run import Run
    from hdatune.runs.spreadsheet import csv_text, write_csv

    if is_standard_output(out):
        write_standard_output(csv_text(Run(run).predict(data, **context.obj)))
        return
    if out.exists() and data.exists() and out.samefile(data):
        raise InputError(f"--out {out} is the input itself. Choose another file.")
    if out.suffix.lower() in SUFFIXES:
        raise InputError(
            f"Predictions are written as CSV, which spreadsheets open. Give --out {out.with_suffix('.csv')}."
        )
    if data.is_dir() and out.exists() and out.parent.samefile(data) and belongs_to_home(out):
        raise InputError(f"--out {out} is a file of the home. Choose another file.")
    if belongs_to_run(out, run):
        raise InputError(f"--out {out} is a file of the run. Choose another file.")
    predictions = Run(run).predict(data, **context.obj)
    write_csv(predictions, out)
    print_paragraph(f"Wrote {len(predictions):,} {'spans' if 'activity' in predictions else 'predictions'} to {out}.")
