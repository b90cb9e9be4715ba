"""hdatune homes map"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context

from hdatune.cli.mapping_output import DEFAULT_OUT, AsJson, Out, Overwrite, check_out
from hdatune.cli.output import is_standard_output, write_standard_output
from hdatune.cli.terminal import print_paragraph, print_table
from hdatune.errors import listing

_COUNTS = ("provider", "endpoint", "contact", "cache", "offline", "counting")
_FILES = ("dates", "decimal", "encoding")
_SENSORS = ("sensors", "words", "ignore", "keep")
OPTIONS = ("activities", "timezone", "source_timezone", *_SENSORS, *_FILES, "encoder", *_COUNTS)


def map_(
    context: Context,
    source: Annotated[Path, Argument(help="The labelled home: a log or a folder.")],
    target: Annotated[Path, Argument(help="The new home, with few labels or none.")],
    out: Out = DEFAULT_OUT,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Match the sensors and activities of two homes, show the evidence, and write a file that you can correct.

    Example: hdatune homes map old-home new-home --out mapping.yaml
    """
    from hdatune.config import SearchOptions
    from hdatune.kinds.home_map import map_homes
    from hdatune.tasks.homes.mapping_file import mapping_text, read_mapping, write_mapping

    check_out(out, overwrite, as_json, read_mapping)
    described = map_homes(SearchOptions(source=source, target=target, **context.obj))
    if is_standard_output(out):
        write_standard_output(mapping_text(described))
        return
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
