"""Cached counts as a JSON file, to carry to a machine without internet."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from hdatune.errors import InputError
from hdatune.utils.storage import read_versioned, write_json
from hdatune.webdistance.cache import Cache, Snapshot, Source, timestamp

FORMAT_VERSION = 1


class _Count(BaseModel):
    terms: list[str] = Field(min_length=1)
    count: Annotated[int, Field(strict=True, ge=0, lt=2**63)]
    date: Annotated[AwareDatetime, Field(gt=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))]


class _Snapshot(BaseModel):
    provider: str
    endpoint: str
    convention: str
    documents: Annotated[int, Field(strict=True, gt=0, lt=2**63)]
    counts: list[_Count]


class _Export(BaseModel):
    snapshots: list[_Snapshot]


def export_counts(cache: Cache, snapshots: Sequence[Snapshot], path: Path) -> int:
    if not snapshots:
        raise InputError(f"{cache.path} has no such counts to export. See `hdatune counts list`.")
    described = [
        {
            **snapshot.source._asdict(),
            "documents": snapshot.size,
            "counts": [{"terms": query, **entry._asdict()} for query, entry in cache.counts(snapshot).items()],
        }
        for snapshot in snapshots
    ]
    write_json(path, {"format_version": FORMAT_VERSION, "snapshots": described})
    return sum(len(each["counts"]) for each in described)


def import_counts(cache: Cache, path: Path) -> int:
    """Add all of a file's counts or none. Of two counts of one query, the later stays."""
    try:
        export = _Export.model_validate(read_versioned(path, FORMAT_VERSION))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(
            f"{path} is not an export of counts ({place}: {first['msg']}). Nothing was imported."
        ) from None
    with cache.transaction():
        for each in export.snapshots:
            snapshot = cache.snapshot_near(Source(each.provider, each.endpoint, each.convention), each.documents)
            for count in each.counts:
                cache.put(snapshot, tuple(count.terms), count.count, timestamp(count.date))
    return sum(len(each.counts) for each in export.snapshots)
