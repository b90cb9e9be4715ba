"""hdatune ask"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hdatune.cli.options import Trust
from hdatune.cli.output import is_standard_output, write_standard_output
from hdatune.cli.terminal import print_paragraph
from hdatune.errors import InputError, listing
from hdatune.utils.imports import quick_imports

RunPath = Annotated[Path, Argument(help="The folder that `search` wrote.")]
Sources = Annotated[
    list[Path] | None, Option(help="A source, if the run keeps no data and its file has moved. May be repeated.")
]
Target = Annotated[Path | None, Option(help="The target, if the run keeps no data and its file has moved.")]


def ask(
    run: RunPath,
    out: Annotated[Path, Option(help="The CSV file to write, or - for standard output.")],
    count: Annotated[int, Option(help="How many questions to ask.")] = 10,
    source: Sources = None,
    target: Target = None,
    trust: Trust = False,
) -> None:
    """Write the episodes of a home, or the rows of a table, whose labels would teach the model most.

    Example: hdatune ask run --count 20 --out answers.csv
    """
    with quick_imports():
        from casas.fileio import SUFFIXES
        from hdatune.runs.layout import belongs_to_run
        from hdatune.runs.spreadsheet import csv_text
        from hdatune.studies.asking import ask_run

    if is_standard_output(out):
        write_standard_output(csv_text(ask_run(run, count, source, target, trust=trust).table))
        return
    if out.suffix.lower() in SUFFIXES:
        raise InputError(
            f"Questions are written as CSV, which spreadsheets open. Give --out {out.with_suffix('.csv')}."
        )
    if belongs_to_run(out, run):
        raise InputError(f"--out {out} is a file of the run. Choose another file.")
    table, names, encoding = ask_run(run, count, source, target, out, trust)
    out.parent.mkdir(parents=True, exist_ok=True)
    # `update` will read it in the encoding of the run.
    out.write_bytes(csv_text(table).encode(encoding, "replace"))
    if table.empty:
        print_paragraph(f"Everything is labelled or has been asked, so {out} has no questions.")
        return
    print_paragraph(
        f"Wrote {len(table):,} question{'s' * (len(table) > 1)} to {out}, best first. Fill in the column "
        f"'{table.columns[-1]}', and leave it empty where you do not know. Then run "
        f"`hdatune update {run} --answers {out}`."
    )
    print_paragraph(f"The run knows these names, and you may add others: {listing(names, 100)}.")
