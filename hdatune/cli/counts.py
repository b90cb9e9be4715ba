"""hdatune counts"""

import json
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from hdatune.cli.options import with_options
from hdatune.cli.output import on_disk
from hdatune.cli.terminal import print_paragraph, print_table
from hdatune.errors import InputError

if TYPE_CHECKING:
    from hdatune.webdistance.cache import Cache, Snapshot

app = Typer(
    no_args_is_help=True,
    help="The cache of counts from online providers, and indexes of your own text.\n\nExample: hdatune counts list",
)

WITH_CACHE = with_options("CountOptions", "cache")
OnlyProvider = Annotated[str | None, Option(help="Only the counts of this provider.")]
OnlyEndpoint = Annotated[str | None, Option(help="Only the counts of this endpoint.")]


def _open(context: Context, create: bool = False) -> "closing[Cache]":
    from hdatune.webdistance.cache import Cache

    return closing(Cache(context.obj.get("cache"), create))


def _selected(cache: "Cache", provider: str | None, endpoint: str | None) -> "list[Snapshot]":
    from hdatune.webdistance.providers import provider_class

    snapshots = cache.snapshots()
    if provider is not None and provider not in {snapshot.source.provider for snapshot in snapshots}:
        provider = provider_class(provider).name
    return [
        snapshot
        for snapshot in snapshots
        if provider in (None, snapshot.source.provider)
        and (endpoint is None or endpoint.rstrip("/") == snapshot.source.endpoint)
    ]


@app.command("list", cls=WITH_CACHE)
def list_counts(
    context: Context, as_json: Annotated[bool, Option("--json", help="Print a list of objects.")] = False
) -> None:
    """Show how many counts are cached, from where and from when.

    Example: hdatune counts list
    """
    with _open(context) as store:
        dates = {each: sorted(entry.date for entry in store.counts(each).values()) for each in store.snapshots()}
    described = [
        {**each.source._asdict(), "documents": each.size, "counts": len(days), "oldest": days[0], "newest": days[-1]}
        for each, days in dates.items()
        if days
    ]
    if as_json:
        print(json.dumps(described, indent=2))
        return
    if described:
        rows = [
            [
                each["provider"],
                f"{each['documents']:,}",
                f"{each['counts']:,}",
                each["oldest"][:10],
                each["newest"][:10],
                each["endpoint"],
            ]
            for each in described
        ]
        print_table(["Provider", "Documents", "Counts", "Oldest", "Newest", "Endpoint"], rows)
    print_paragraph(f"{sum(map(len, dates.values())):,} counts in {store.path}")


@app.command(cls=with_options("CountOptions", "endpoint", "contact", "cache"))
def refresh(context: Context, provider: Annotated[str, Option(help="The provider to ask again.")]) -> None:
    """Fetch one provider's cached counts again. The old ones stay until the new ones are in.

    Example: hdatune counts refresh --provider wikipedia --contact you@example.org
    """
    from hdatune.config import CountOptions
    from hdatune.webdistance.counting import Counter
    from hdatune.webdistance.providers import make_provider

    options = CountOptions(**context.obj)
    counter = Counter(make_provider(provider, options.endpoint, options.contact), options.cache)
    print_paragraph(f"Refreshed {counter.refresh():,} counts.")


@app.command(cls=WITH_CACHE)
def clear(context: Context, provider: OnlyProvider = None, endpoint: OnlyEndpoint = None) -> None:
    """Delete cached counts: all, or those of one provider or endpoint.

    Example: hdatune counts clear --provider serpapi
    """
    with _open(context) as store:
        snapshots = _selected(store, provider, endpoint)
        total = sum(len(store.counts(snapshot)) for snapshot in snapshots)
        store.delete(snapshots)
    print_paragraph(f"Deleted {total:,} counts from {store.path}")


@app.command(cls=WITH_CACHE)
def export(
    context: Context,
    file: Annotated[Path, Argument(help="The JSON file to write.", callback=on_disk)],
    provider: OnlyProvider = None,
    endpoint: OnlyEndpoint = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Write cached counts to a file, for `counts import` on another machine.

    Example: hdatune counts export counts.json
    """
    from hdatune.webdistance.exchange import export_counts

    with _open(context) as store:
        if file.exists() and (not overwrite or file.resolve() == store.path.resolve()):
            raise InputError(f"{file} exists. Choose another file, or add --overwrite if it is not the cache itself.")
        print_paragraph(f"Wrote {export_counts(store, _selected(store, provider, endpoint), file):,} counts to {file}")


@app.command("import", cls=WITH_CACHE)
def import_(context: Context, file: Annotated[Path, Argument(help="A file that `counts export` wrote.")]) -> None:
    """Add exported counts to the cache. Of two counts of the same thing, the later stays.

    Example: hdatune counts import counts.json
    """
    from hdatune.webdistance.exchange import import_counts

    with _open(context, create=True) as store:
        print_paragraph(f"Read {import_counts(store, file):,} counts into {store.path}")


@app.command()
def index(
    folder: Annotated[Path, Argument(help="A folder of .txt, .md and .rst files, at any depth.")],
    out: Annotated[Path, Option(help="The index file to write.", callback=on_disk)],
    document: Annotated[str, Option(help="What counts as one document: paragraph, line or file.")] = "paragraph",
) -> None:
    """Index your own text, to count in it with --provider index --endpoint FILE.

    Example: hdatune counts index manuals --out manuals.index
    """
    from hdatune.webdistance.index import build_index, folder_documents

    size = build_index(folder_documents(folder, document), out)
    print_paragraph(f"Indexed {size:,} documents. Count in them with --provider index --endpoint {out}")
