"""hdatune methods"""

import json
from typing import Annotated

from typer import Option

from hdatune.cli.terminal import print_table


def methods(as_json: Annotated[bool, Option("--json", help="Print a list of objects.")] = False) -> None:
    """List the methods that `search --method` and a space can name, with their parameters.

    Example: hdatune methods --json
    """
    from hdatune.models.registry import METHODS

    if as_json:
        described = [
            {
                "name": method.name,
                "uses_source": method.transfers,
                "homes_only": "tables" not in method.kinds,
                "summary": method.summary,
                "parameters": {name: constraint.description for name, constraint in method.parameters.items()},
            }
            for method in METHODS.values()
        ]
        print(json.dumps(described, indent=2))
        return
    rows = [
        [method.name, "yes" if method.transfers else "no", f"{method.summary}\n({', '.join(method.parameters)})"]
        for method in METHODS.values()
    ]
    print_table(["Method", "Uses the source", "What it is, and its parameters"], rows)
