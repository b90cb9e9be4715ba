"""hdatune homes map"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hdatune.cli.count_options import CacheFile, Contact, Counting, Endpoint, Offline, Provider
from hdatune.cli.file_options import Dates, Decimal
from hdatune.cli.home_options import Activities, EncoderName, SourceTimezone, Timezone
from hdatune.cli.terminal import print_paragraph, print_table
from hdatune.errors import InputError, listing


def map_(
    source: Annotated[Path, Argument(help="The labelled home: a log or a folder.")],
    target: Annotated[Path, Argument(help="The new home, with few labels or none.")],
    out: Annotated[Path, Option(help="The file to write, for `search --mapping`.")] = Path("mapping.yaml"),
    overwrite: Annotated[bool, Option("--overwrite", help="Replace that file.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print everything as one JSON object.")] = False,
    activities: Activities = None,
    timezone: Timezone = None,
    dates: Dates = None,
    decimal: Decimal = None,
    source_timezone: SourceTimezone = None,
    encoder: EncoderName = None,
    provider: Provider = None,
    endpoint: Endpoint = None,
    contact: Contact = None,
    cache: CacheFile = None,
    offline: Offline = False,
    counting: Counting = None,
) -> None:
    """Match the sensors and activities of two homes, show the evidence, and write a file that you can correct.

    Example: hdatune homes map old-home new-home --out mapping.yaml
    """
    from hdatune.home_map import map_homes
    from hdatune.tasks.homes.logs import FileOptions
    from hdatune.tasks.homes.mapping_file import check_replaceable, write_mapping
    from hdatune.tasks.label_similarity import LabelComparer
    from hdatune.tasks.reading import Reading

    if out.exists():
        if not overwrite:
            raise InputError(f"{out} exists, and may hold corrections. Choose another with --out, or add --overwrite.")
        check_replaceable(out)
    comparer = LabelComparer.of(
        encoder=encoder,
        provider=provider,
        endpoint=endpoint,
        contact=contact,
        cache=cache,
        offline=offline,
        counting=counting,
    )
    options = FileOptions(
        activities, timezone, source_timezone, (), comparer.encoder, Reading(dates=dates, decimal=decimal)
    )
    described = map_homes(source, target, options, comparer, seed=0)
    write_mapping(out, described)
    if as_json:
        print(json.dumps(described, indent=2))
        return
    for kind, noun in (("sensors", "sensor"), ("activities", "activity")):
        print_table(["Strength", f"Source {noun}", f"Target {noun}", "Evidence"], [*map(_row, described[kind])])
        if unmatched := described[f"unmatched_target_{kind}"]:
            print_paragraph(f"Unmatched {kind} of the target: {listing(unmatched, 40)}.")
        print()
    for note in described["notes"]:
        print_paragraph(f"Note: {note}")
    print_paragraph(f"The source's fit is {described['fit']:.2f}, from 0 for none to 1.")
    print_paragraph(f"Wrote {out}. Correct it if need be, and pass it to `hdatune search --mapping`.")


def _row(match: dict[str, Any]) -> list[str]:
    evidence = ", ".join(f"{trait} {value:.2f}" for trait, value in match["evidence"].items())
    if match["strength"] is not None:
        return [f"{match['strength']:.2f}", match["source"], match["target"], evidence]
    return ["-", match["source"], "(borrowed)" if match.get("borrowed") else "(unmatched)", ""]
