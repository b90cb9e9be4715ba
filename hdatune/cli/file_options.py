"""The options that say how files are read, shared by `search`, `predict` and `homes`."""

from typing import Annotated

from typer import Option

from hdatune.cli.completion import one_of

PANEL = "Reading files"

IdColumns = Annotated[
    list[str] | None,
    Option(
        help="A column that names the rows, and is copied to the predictions. May be repeated.", rich_help_panel=PANEL
    ),
]
Dates = Annotated[
    str | None,
    Option(
        help="day-first, month-first or year-first, where a log's dates do not show it.",
        rich_help_panel=PANEL,
        autocompletion=one_of("day-first", "month-first", "year-first"),
    ),
]
Decimal = Annotated[
    str | None,
    Option(
        help="point or comma, where a file's numbers do not show it.",
        rich_help_panel=PANEL,
        autocompletion=one_of("point", "comma"),
    ),
]
