"""hdatune predict"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from hdatune.cli.options import Trust
from hdatune.cli.output import is_standard_output, on_disk, write_standard_output
from hdatune.cli.run_outputs import Until, check_csv, check_page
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
    out: Annotated[Path | None, Option(help="The CSV file to write, or - for standard output.")] = None,
    page: Annotated[
        Path | None, Option(help="An HTML file in which to draw a home's days, with their summary.", callback=on_disk)
    ] = None,
    until: Until = None,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a column p_LABEL with the probability of each class.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Add the three columns that most moved each row, with their values and effects.")
    ] = False,
    trust: Trust = False,
) -> None:
    """Write a prediction for each row of a table, or the timeline of a home's log.

    Example: hdatune predict run new_rows.csv --out predictions.csv
    """
    from hdatune.runs.run import Run
    from hdatune.runs.spreadsheet import csv_text, write_csv
    from hdatune.utils.storage import write_text

    if out is None and page is None:
        raise InputError("Name the file to write with --out, or for a home's days with --page.")
    check_csv(out, run, data, "Predictions are")
    check_page(page, run, "--page")
    opened = Run(run, trust=trust)
    predictions = opened.predict(data, until=until, probabilities=probabilities, explain=explain, **context.obj)
    said = []
    if page is not None:
        write_text(page, opened.page(predictions))
        said.append(f"Wrote {page}.")
    if is_standard_output(out):
        write_standard_output(csv_text(predictions))
        return
    if out is not None:
        write_csv(predictions, out)
        said.append(
            f"Wrote {len(predictions):,} {'spans' if opened.result['kind'] == 'homes' else 'predictions'} to {out}."
        )
    print_paragraph(" ".join(said))
