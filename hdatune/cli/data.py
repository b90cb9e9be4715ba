"""hdatune data"""

from typing import Annotated

import typer

from hdatune.cli.terminal import print_paragraph, print_table

app = typer.Typer(
    no_args_is_help=True, help="The published data sets that named tasks use.\n\nExample: hdatune data list"
)


@app.command("list")
def list_data() -> None:
    """Show each data set, its tasks, and whether it is on this machine.

    Example: hdatune data list
    """
    from hdatune.tasks.datasets import casas_homes, review_files

    path, reviews = casas_homes.cached_path(), review_files.cached_path()
    state = "fetched" if path.is_file() else f"not fetched ({casas_homes.MEGABYTES} MB)"
    rows = [
        ["heart", "cleveland-hungary, ...", "installed", "UCI Heart Disease (Janosi and others), CC BY 4.0"],
        ["digits", "zer-fac, fac-zer", "installed", "UCI Multiple Features (Duin), CC BY 4.0"],
        ["casas", "hh102-hh113, ...", state, casas_homes.CREDIT],
        ["reviews", "en-fr, ..., jp-de", "fetched" if reviews.is_file() else "not fetched", review_files.CREDIT],
    ]
    print_table(["Name", "Tasks", "State", "Credit"], rows)
    print_paragraph(f"\nThe place of casas is {path}")
    print_paragraph(f"The place of reviews is {reviews}")
    print_paragraph(review_files.UNVERIFIED)


@app.command()
def fetch(name: Annotated[str, typer.Argument(help="casas or reviews, or a home or task in them.")] = "casas") -> None:
    """Download a data set into the cache, unless it is there, and print its path.

    Example: hdatune data fetch casas
    """
    from hdatune.tasks.datasets import review_files
    from hdatune.tasks.datasets.catalogue import fetch_data

    path = fetch_data(name)
    print_paragraph(str(path))
    if path.name == review_files.NAME and review_files.given_checksum() is None:
        typer.echo(review_files.UNVERIFIED, err=True)
