"""What `homes map` and `tables map` have in common: where their file goes."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from hdatune.cli.output import is_standard_output
from hdatune.errors import InputError

Out = Annotated[Path, Option(help="The file to write, for `search --mapping`, or - for standard output.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace that file.")]
AsJson = Annotated[bool, Option("--json", help="Print everything as one JSON object.")]
DEFAULT_OUT = Path("mapping.yaml")


def check_out(out: Path, overwrite: bool, as_json: bool, read_mapping: Callable[[Path], object]) -> None:
    """Only a mapping is overwritten, never data that was named by a slip."""
    if is_standard_output(out):
        if as_json:
            raise InputError(f"--out {out} and --json would both write to standard output. Leave one out.")
    elif out.exists():
        if not overwrite:
            raise InputError(f"{out} exists, and may hold corrections. Choose another with --out, or add --overwrite.")
        try:
            read_mapping(out)
        except InputError:
            raise InputError(
                f"{out} is not a valid mapping, so it is not replaced. Remove it, or choose another."
            ) from None
