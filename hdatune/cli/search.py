"""hdatune search"""

from pathlib import Path
from typing import Annotated

from typer import Option

from hdatune.cli.completion import method_names, one_of
from hdatune.cli.count_options import PANEL, CacheFile, Contact, Counting, Endpoint, Offline, Provider
from hdatune.cli.file_options import PANEL as FILES
from hdatune.cli.file_options import Dates, Decimal, IdColumns
from hdatune.cli.home_options import PANEL as HOMES
from hdatune.cli.home_options import Activities, EncoderName, Mappings, SourceTimezone, Timezone
from hdatune.cli.outcome import AsJson, print_run
from hdatune.cli.resource_options import Address, CandidateTimeout, CpusPerTrial, MaxConcurrent

DATA, SEARCH, OUTPUT = "Data", "Search", "Output"


def search(
    task: Annotated[
        str | None, Option(help="Digits (zer-fac), reviews (en-fr) or CASAS homes (hh102-hh113).", rich_help_panel=DATA)
    ] = None,
    source: Annotated[
        list[Path] | None, Option(help="A table or home with many labels. May be repeated.", rich_help_panel=DATA)
    ] = None,
    target: Annotated[Path | None, Option(help="The table or home to build a model for.", rich_help_panel=DATA)] = None,
    label_column: Annotated[
        list[str] | None,
        Option(
            help="The column of labels, by default 'label'. Repeat it if they differ: sources first, then the target.",
            rich_help_panel=FILES,
        ),
    ] = None,
    id_column: IdColumns = None,
    category: Annotated[
        list[str] | None, Option(help="A column whose numbers are codes. May be repeated.", rich_help_panel=FILES)
    ] = None,
    dates: Dates = None,
    decimal: Decimal = None,
    test_fraction: Annotated[
        float | None, Option(help="Keep this share of --target's labels as a test part.", rich_help_panel=DATA)
    ] = None,
    data_dir: Annotated[
        Path | None, Option(help="Where to look for a task's data before downloading.", rich_help_panel=DATA)
    ] = None,
    labelled_days: Annotated[
        int | None,
        Option(help="Labelled target days in each fold of a task on homes; 1 by default.", rich_help_panel=DATA),
    ] = None,
    method: Annotated[
        list[str] | None,
        Option(
            help="Take the model from this method alone. May be repeated.",
            rich_help_panel=SEARCH,
            autocompletion=method_names,
        ),
    ] = None,
    space: Annotated[
        str, Option(help="default, self-trained, plain, paper, or a YAML file.", rich_help_panel=SEARCH)
    ] = "default",
    candidates: Annotated[
        int | None,
        Option(help="How many to try, controls aside. By default it suits the data.", rich_help_panel=SEARCH),
    ] = None,
    time_limit: Annotated[
        float | None, Option(help="Seconds after which no further candidate starts.", rich_help_panel=SEARCH)
    ] = None,
    average: Annotated[
        int | None,
        Option(
            help="Average up to so many of the best candidates; 4 in a default search on tables.",
            rich_help_panel=SEARCH,
        ),
    ] = None,
    metric: Annotated[
        str | None,
        Option(
            help="accuracy (the default for tables) or macro_f1 (for homes).",
            rich_help_panel=SEARCH,
            autocompletion=one_of("accuracy", "macro_f1"),
        ),
    ] = None,
    seed: Annotated[int, Option(help="Fixes the splits and the candidates.", rich_help_panel=SEARCH)] = 0,
    address: Address = None,
    cpus_per_trial: CpusPerTrial = 1,
    max_concurrent: MaxConcurrent = None,
    candidate_timeout: CandidateTimeout = None,
    activities: Activities = None,
    timezone: Timezone = None,
    source_timezone: SourceTimezone = None,
    mapping: Mappings = None,
    causal: Annotated[
        bool, Option("--causal", help="Predict from the past alone, as a live system must.", rich_help_panel=HOMES)
    ] = False,
    encoder: EncoderName = None,
    provider: Provider = None,
    endpoint: Endpoint = None,
    contact: Contact = None,
    cache: CacheFile = None,
    offline: Offline = False,
    counting: Counting = None,
    similarity: Annotated[
        Path | None,
        Option(help="Your own matrix as CSV: source labels down, target labels across.", rich_help_panel=PANEL),
    ] = None,
    out: Annotated[
        Path | None, Option(help="The run folder; by default a new one in runs/.", rich_help_panel=OUTPUT)
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the run in --out.", rich_help_panel=OUTPUT)] = False,
    as_json: AsJson = False,
) -> None:
    """Search for the best model of the target, and say whether the source helped.

    Example: hdatune search --source old.csv --target new.csv --out run
    """
    arguments = {name: value for name, value in locals().items() if name != "as_json"}
    from hdatune.executors.ray_tune.process import standby

    with standby(private=address is None):
        from hdatune import api

        run = api.search(**arguments)
    print_run(run, as_json)
