"""Progress bars, on standard error."""

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, TextColumn, TimeElapsedColumn


def progress_bar(amount: ProgressColumn, shown: bool) -> Progress:
    """Make a bar whose tasks have a description and a ``remark``. A log file gets its last state alone."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        amount,
        TimeElapsedColumn(),
        TextColumn("{task.fields[remark]}", markup=False),
    )
    return Progress(*columns, console=Console(stderr=True, quiet=not shown), redirect_stdout=False, disable=not shown)
