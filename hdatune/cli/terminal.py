"""Printing in which users' text stays text."""

import sys
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hdatune.utils.printable import printable

# A pipe has no width, and 80 columns would fold most rows.
PIPE_WIDTH = 120


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Only the last column is folded to fit."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in header:
        table.add_column(name, no_wrap=name != header[-1], overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else PIPE_WIDTH).print(table)


def print_paragraph(text: str, style: str = "") -> None:
    Console().print(Text(printable(text), style), soft_wrap=not sys.stdout.isatty())
