"""The options for where a search runs, shared by `search`, `resume` and `job`."""

from typing import Annotated

from typer import Option

PANEL = "Where it runs"

Address = Annotated[
    str | None, Option(help="HOST:PORT of a Ray cluster to join, in place of a private Ray.", rich_help_panel=PANEL)
]
CpusPerTrial = Annotated[int, Option(help="CPUs, and so BLAS threads, for each worker.", rich_help_panel=PANEL)]
MaxConcurrent = Annotated[
    int | None, Option(help="The most workers at once; by default as many as fit.", rich_help_panel=PANEL)
]
CandidateTimeout = Annotated[
    float | None,
    Option(help="Seconds after which a candidate has hung; by default 600 or more.", rich_help_panel=PANEL),
]
NoWait = Annotated[
    bool, Option("--no-wait", help="Return once the job runs; `job collect` fetches it.", rich_help_panel=PANEL)
]
