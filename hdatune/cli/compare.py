"""hdatune compare"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hdatune.cli.output import write_standard_output
from hdatune.utils.printable import printable


class Format(StrEnum):
    TEXT, CSV, MARKDOWN, LATEX = "text", "csv", "markdown", "latex"


def compare(
    runs: Annotated[
        list[Path], Argument(metavar="RUN ...", help="Runs, or folders that hold runs, such as an experiment's.")
    ],
    format_: Annotated[Format, Option("--format", help="The form of the table.")] = Format.TEXT,
    against: Annotated[
        str | None, Option(help="Test each method against this one. By default every pair is tested.")
    ] = None,
) -> None:
    """Compare the methods of many runs: held-out scores over seeds, ranks, and paired tests with Holm's correction.

    Example: hdatune compare runs/experiment --format latex
    """
    from hdatune.comparisons import comparison

    found = comparison.compare(*runs, against=against)
    if format_ is Format.TEXT:
        print(found.to_text(), end="")
        return
    forms = {Format.CSV: found.to_csv, Format.MARKDOWN: found.to_markdown, Format.LATEX: found.to_latex}
    write_standard_output(forms[format_]())
    for note in found.notes if format_ is not Format.MARKDOWN else []:
        print(printable(f"Note: {note}"), file=sys.stderr)
