"""Getting counts: straight from a local index, or through the cache from a provider that must be asked."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from hdatune.errors import InputError, listing
from hdatune.webdistance.cache import Cache, Snapshot, Source
from hdatune.webdistance.providers.base import CountProvider, Query


@dataclass(frozen=True)
class Counts:
    values: dict[Query, int]
    size: int
    origin: dict[str, Any]


@dataclass(frozen=True)
class Counter:
    provider: CountProvider
    cache_file: str | os.PathLike[str] | None = None
    offline: bool = False
    progress: bool = True

    @property
    def source(self) -> Source:
        return Source(self.provider.name, self.provider.endpoint, self.provider.convention)

    def count(self, needs: Mapping[Query, Sequence[Query]]) -> Counts:
        """Count each query, in order. It is known to be 0 once any of the queries listed for it is."""
        origin: dict[str, Any] = {**self.source._asdict(), "documents": None, "counted": None}
        if not needs:
            return Counts({}, 0, origin)
        if not self.provider.cached:
            size = self._size()
            return Counts({query: self._ask(query, size) for query in needs}, size, origin | {"documents": size})
        with closing(Cache(self.cache_file, create=not self.offline)) as cache:
            snapshot = self._complete_snapshot(cache, needs) or self._fetch(cache, needs)
            stored = cache.counts(snapshot)
        dates = sorted(stored[query].date for query in needs if query in stored)
        values = {query: stored[query].count if query in stored else 0 for query in needs}
        return Counts(values, snapshot.size, origin | {"documents": snapshot.size, "counted": [dates[0], dates[-1]]})

    def _complete_snapshot(self, cache: Cache, needs: Mapping[Query, Sequence[Query]]) -> Snapshot | None:
        snapshots = cache.snapshots(self.source)
        complete = next((snapshot for snapshot in snapshots if not _missing(cache, snapshot, needs)), None)
        if complete is None and self.offline:
            missing = _missing(cache, snapshots[0], needs) if snapshots else list(needs)
            raise InputError(
                f"--offline, and {cache.path} lacks {len(missing):,} counts from {self.source}: "
                f"{listing(map(' + '.join, missing), 12)}. Run once without --offline, or `hdatune counts import` them."
            )
        return complete

    def _fetch(self, cache: Cache, needs: Mapping[Query, Sequence[Query]]) -> Snapshot:
        snapshot = cache.snapshot_near(self.source, self._size())
        for query in self._announced(_missing(cache, snapshot, needs), cache):
            # Looked up afresh: an earlier answer may have settled it, or another process fetched it.
            if cache.get(snapshot, query) is None and not any(cache.get(snapshot, part) == 0 for part in needs[query]):
                cache.put(snapshot, query, self._ask(query, snapshot.size))
        return snapshot

    def refresh(self) -> int:
        """Count every cached query again, the oldest first, and drop older snapshots only when that is done."""
        with closing(Cache(self.cache_file, create=False)) as cache:
            snapshots = cache.snapshots(self.source)
            if not snapshots:
                raise InputError(f"{cache.path} has no counts from {self.source}. See `hdatune counts list`.")
            stored = {query: entry for older in reversed(snapshots) for query, entry in cache.counts(older).items()}
            fresh = cache.snapshot_near(self.source, self._size())
            for query in self._announced(sorted(stored, key=lambda query: stored[query].date), cache):
                cache.put(fresh, query, self._ask(query, fresh.size))
            cache.delete([snapshot for snapshot in snapshots if snapshot.id != fresh.id])
        return len(stored)

    def _announced(self, queries: list[Query], cache: Cache) -> Iterator[Query]:
        if not self.progress or not queries:
            yield from queries
            return
        from rich.progress import MofNCompleteColumn

        from hdatune.utils.progress import progress_bar

        minutes = len(queries) * self.provider.pause / 60
        duration = f", about {minutes:.0f} min at its rate limit" if minutes >= 1 else ""
        print(
            f"Up to {len(queries):,} requests to {self.source}{duration}. Each count is kept in {cache.path}.",
            file=sys.stderr,
        )
        with progress_bar(MofNCompleteColumn(), shown=True) as bar:
            line = bar.add_task("Counting", total=len(queries), remark="")
            for query in queries:
                yield query
                bar.advance(line)

    def _size(self) -> int:
        return self._checked(self.provider.size(), "its number of documents", range(1, 2**63))

    def _ask(self, query: Query, size: int) -> int:
        terms = " + ".join(query)
        try:
            count = self.provider.count(query)
        except InputError as error:
            raise InputError(f"{error} The query was: {terms}.") from None
        return self._checked(count, f"the count of '{terms}' among {size:,} documents", range(size + 1))

    def _checked(self, number: Any, what: str, possible: range) -> int:
        if not isinstance(number, Integral) or isinstance(number, bool) or int(number) not in possible:
            raise InputError(f"{self.source} gave {number!r:.40} as {what}. That cannot be, and was not stored.")
        return int(number)


def _missing(cache: Cache, snapshot: Snapshot, needs: Mapping[Query, Sequence[Query]]) -> list[Query]:
    stored = cache.counts(snapshot)
    zeros = {query for query, entry in stored.items() if entry.count == 0}
    return [query for query, parts in needs.items() if query not in stored and zeros.isdisjoint(parts)]
