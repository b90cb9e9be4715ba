"""Getting counts: straight from a local index, or through the cache from a provider that must be asked."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

from hdatune.errors import InputError, listing
from hdatune.utils.printable import printable
from hdatune.webdistance.cache import Cache, Entry, Snapshot, Source
from hdatune.webdistance.plausibility import Contradiction, contradictions, suspects
from hdatune.webdistance.providers.base import CountProvider, Query

# How often counts that contradict each other are asked for again.
REPEATS = 2

Needs: TypeAlias = Mapping[Query, Sequence[Query]]
Stored: TypeAlias = dict[Query, Entry]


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

    def count(self, needs: Needs) -> Counts:
        """Count each query, in order. It is known to be 0 once any of the queries listed for it is."""
        origin: dict[str, Any] = {**self.source._asdict(), "documents": None, "counted": None}
        if not needs:
            return Counts({}, 0, origin)
        if not self.provider.cached:
            size = self._size()
            return Counts({query: self._ask(query, size) for query in needs}, size, origin | {"documents": size})
        with closing(Cache(self.cache_file, create=not self.offline)) as cache:
            snapshot, stored = self._look_up(cache, needs)
        dates = sorted(stored[query].date for query in needs if query in stored)
        values = {query: stored[query].count if query in stored else 0 for query in needs}
        return Counts(values, snapshot.size, origin | {"documents": snapshot.size, "counted": [dates[0], dates[-1]]})

    def _look_up(self, cache: Cache, needs: Needs) -> tuple[Snapshot, Stored]:
        """Take the latest snapshot that has all the counts and no contradiction, or else fetch what is wanted."""
        snapshots, doubted = cache.snapshots(self.source), list[Query]()
        for snapshot in snapshots:
            if _missing(stored := cache.counts(snapshot), needs):
                continue
            if not (found := self._contradictions(snapshot, stored, needs)):
                return snapshot, stored
            if self.offline:
                raise InputError(
                    f"--offline, and {cache.path} has counts from {self.source} that cannot all be right: {found[0]}. "
                    "Run once without --offline, or `hdatune counts import` later ones."
                )
            doubted += self._drop(cache, snapshot, found)
        if self.offline:
            missing = _missing(cache.counts(snapshots[0]), needs) if snapshots else list(needs)
            raise InputError(
                f"--offline, and {cache.path} lacks {len(missing):,} counts from {self.source}: "
                f"{listing(map(' + '.join, missing), 12)}. Run once without --offline, or `hdatune counts import` them."
            )
        snapshot = cache.snapshot_near(self.source, self._size())
        return snapshot, self._fetch(cache, snapshot, _with(needs, doubted))

    def _fetch(self, cache: Cache, snapshot: Snapshot, needs: Needs) -> Stored:
        """Ask for what the snapshot lacks, and again for counts that contradict each other. It keeps none of those."""
        for _ in range(1 + REPEATS):
            try:
                self._fill(cache, snapshot, needs)
            finally:
                stored = cache.counts(snapshot)
                found = self._contradictions(snapshot, stored, needs)
                doubted = self._drop(cache, snapshot, found)
            # Another process may have dropped a count meanwhile.
            if not found and not _missing(stored, needs):
                return stored
            needs = _with(needs, doubted)
        if not found:
            raise InputError(f"Another process deleted these counts from {cache.path} meanwhile. Try again.")
        raise InputError(
            f"{self.source} keeps giving counts that cannot all be right: {found[0]}. "
            "They are not kept, and the other counts are. Try again later, or with another --provider."
        )

    def _fill(self, cache: Cache, snapshot: Snapshot, needs: Needs) -> None:
        for query in self._announced(_missing(cache.counts(snapshot), needs), cache):
            # Looked up afresh: an earlier answer may have settled it, or another process fetched it.
            if cache.get(snapshot, query) is None and not any(cache.get(snapshot, part) == 0 for part in needs[query]):
                cache.put(snapshot, query, self._ask(query, snapshot.size))

    def _contradictions(self, snapshot: Snapshot, stored: Stored, needs: Needs) -> list[Contradiction]:
        counts = {query: entry.count for query, entry in stored.items()}
        return contradictions(counts, snapshot.size, needs, self.provider.estimates)

    def _drop(self, cache: Cache, snapshot: Snapshot, found: list[Contradiction]) -> list[Query]:
        """Take the counts of these contradictions out of the cache, and return their queries."""
        if doubted := suspects(found):
            cache.forget(snapshot, doubted)
            if self.progress:
                print(
                    printable(f"Dropped {len(doubted):,} counts that cannot all be right: {found[0]}."), file=sys.stderr
                )
        return doubted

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
            self._fetch(cache, fresh, dict.fromkeys(stored, ()))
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


def _missing(stored: Stored, needs: Needs) -> list[Query]:
    zeros = {query for query, entry in stored.items() if entry.count == 0}
    return [query for query, parts in needs.items() if query not in stored and zeros.isdisjoint(parts)]


def _with(needs: Needs, doubted: list[Query]) -> Needs:
    """A doubted count is asked for even if one of its parts is 0, since that 0 may be the wrong one."""
    return {**needs, **dict.fromkeys(doubted, ())}
