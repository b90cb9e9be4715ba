"""The options for homes, shared by `search` and `homes`."""

from pathlib import Path
from typing import Annotated

from typer import Option

PANEL = "Homes"

Activities = Annotated[
    Path | None,
    Option(
        help="The new home's labels: start,end,activity, or lines such as 7:00-7:30 Eat under a date.",
        rich_help_panel=PANEL,
    ),
]
Timezone = Annotated[
    str | None, Option(help="The new home's time zone, such as Europe/Amsterdam.", rich_help_panel=PANEL)
]
SourceTimezone = Annotated[str | None, Option(help="The time zone of the source homes.", rich_help_panel=PANEL)]
Mappings = Annotated[
    list[Path] | None,
    Option(help="A corrected file of `hdatune homes map`. One for each source.", rich_help_panel=PANEL),
]
EncoderName = Annotated[
    str | None,
    Option(help="Compare names by a sentence encoder: all-MiniLM-L6-v2, or a folder.", rich_help_panel=PANEL),
]
