"""hdatune methods"""

import json
import warnings
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hdatune.cli.terminal import print_paragraph, print_table
from hdatune.errors import InputError

if TYPE_CHECKING:
    from hdatune.models.method import Method


def methods(
    check: Annotated[
        str | None,
        Option(metavar="MODULE:CLASS", help="Try a method of your own on simulated data, and say what is wrong."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a list of objects.")] = False,
) -> None:
    """List the methods that `search --method` and a space can name, with their parameters, or check one of your own.

    Example: hdatune methods --json
    """
    from hdatune.models.own.check import check_method
    from hdatune.models.own.finding import find_method

    if check is not None:
        check_method(check)
    found = _all_methods() if check is None else [find_method(check)]
    if as_json:
        described = [
            {
                "name": method.name,
                "uses_source": method.transfers,
                "homes_only": "tables" not in method.kinds,
                "summary": method.summary,
                "parameters": {name: constraint.description for name, constraint in method.parameters.items()},
            }
            for method in found
        ]
        print(json.dumps(described, indent=2))
        return
    rows = [
        [
            method.name,
            "yes" if method.transfers else "no",
            f"{method.summary}\n({', '.join(method.parameters) or 'no parameters'})",
        ]
        for method in found
    ]
    print_table(["Method", "Uses the source", "What it is, and its parameters"], rows)
    if check is not None:
        print_paragraph(f"\n{found[0].name} passes every check.", "bold")


def _all_methods() -> list["Method"]:
    from hdatune.models.own.finding import find_method, installed_methods
    from hdatune.models.registry import METHODS

    found = list(METHODS.values())
    for name in sorted(installed_methods()):
        try:
            found.append(find_method(name))
        except InputError as error:
            warnings.warn(f"{name} is installed, but does not work. {error}", stacklevel=1)
    return found
