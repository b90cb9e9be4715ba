"""What the commands that use a finished run share: where they may write, and where a timeline ends."""

from pathlib import Path
from typing import Annotated

from typer import Option

from hdatune.cli.output import is_standard_output
from hdatune.errors import InputError

Until = Annotated[
    str | None,
    Option(
        metavar="TIME",
        help="End a home's timeline at this time, such as 2025-03-31T18:00 on the home's clock, or now.",
    ),
]


def check_csv(out: Path | None, run: Path, data: Path, subject: str) -> None:
    from casas.fileio import SUFFIXES
    from casas.readers import belongs_to_home
    from hdatune.runs.layout import belongs_to_run

    if out is None or is_standard_output(out):
        return
    if out.exists() and data.exists() and out.samefile(data):
        raise InputError(f"--out {out} is the input itself. Choose another file.")
    if out.suffix.lower() in SUFFIXES:
        raise InputError(f"{subject} written as CSV, which spreadsheets open. Give --out {out.with_suffix('.csv')}.")
    if data.is_dir() and out.exists() and out.parent.samefile(data) and belongs_to_home(out):
        raise InputError(f"--out {out} is a file of the home. Choose another file.")
    if belongs_to_run(out, run):
        raise InputError(f"--out {out} is a file of the run. Choose another file.")


def check_page(page: Path | None, run: Path | None, flag: str) -> None:
    """The page may replace no file of the ``run``."""
    from hdatune.runs.layout import belongs_to_run

    if page is not None and page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{flag} {page} must be a file whose name ends in .html.")
    if page is not None and run is not None and belongs_to_run(page, run):
        raise InputError(f"{flag} {page} is a file of the run. Choose another file.")
