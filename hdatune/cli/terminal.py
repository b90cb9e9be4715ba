"""Printing in which users' text stays text."""

import sys
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hdatune.utils.printable import printable

PIPE_WIDTH = 120


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """The widest columns are folded to fit the terminal. Nothing is ever cut off."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    # A pipe has no width, and a script that reads it wants a line for each row.
    Console(width=None if sys.stdout.isatty() else PIPE_WIDTH).print(table)


def print_paragraph(text: str, style: str = "") -> None:
    Console().print(Text(printable(text), style), soft_wrap=not sys.stdout.isatty())
