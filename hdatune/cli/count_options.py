"""The options that say where counts come from, shared by `ngd`, `counts` and `search`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from hdatune.cli.completion import one_of

PANEL = "Label similarity"

Provider = Annotated[
    str | None,
    Option(
        help="wordnet (offline, the default), index, wikipedia, elasticsearch or serpapi.",
        rich_help_panel=PANEL,
        autocompletion=one_of("wordnet", "index", "wikipedia", "mediawiki", "elasticsearch", "opensearch", "serpapi"),
    ),
]
Endpoint = Annotated[str | None, Option(help="The provider's URL, or the file of an index.", rich_help_panel=PANEL)]
Contact = Annotated[
    str | None, Option(help="Your e-mail address or page, which a wiki requires.", rich_help_panel=PANEL)
]
CacheFile = Annotated[
    Path | None, Option(help="The file of cached counts; by default in your cache folder.", rich_help_panel=PANEL)
]
Offline = Annotated[bool, Option("--offline", help="Use cached counts, and never connect.", rich_help_panel=PANEL)]
Counting = Annotated[
    str | None, Option(help="words, all-words or phrase; by default what suits the provider.", rich_help_panel=PANEL)
]
