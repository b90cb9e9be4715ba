"""The home's timeline, stored as it is told. Reading some days of it costs the same however many there are."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from hdatune.live.household.answers import Answer, Answers
from hdatune.live.household.store import Store


class Span(NamedTuple):
    """One that ``is_given`` is an answer or a label, and no guess."""

    start: int
    end: int
    activity: str
    confidence: float
    is_given: bool = False

    def clipped(self, start: int, end: int) -> "Span":
        return self._replace(start=max(self.start, start), end=min(self.end, end))


def overlaid(spans: list[Span], above: Iterable[Span]) -> list[Span]:
    """Lay each of the spans ``above`` over those before it."""
    spans = [*spans]
    for top in above:
        first = bisect_right(spans, top.start, key=attrgetter("end"))
        stop = bisect_left(spans, top.end, key=attrgetter("start"))
        before = [each.clipped(each.start, top.start) for each in spans[first:stop][:1] if each.start < top.start]
        after = [each.clipped(top.end, each.end) for each in spans[first:stop][-1:] if each.end > top.end]
        spans[first:stop] = [*before, top, *after]
    return spans


def _given(answers: list[Answer]) -> list[Span]:
    return [Span(each.start, each.end, each.activity, 1.0, True) for each in answers if each.activity]


class Days:
    def __init__(self, store: Store, answers: Answers) -> None:
        self._store, self._answers = store, answers

    def period(self) -> tuple[int, int] | None:
        last = "SELECT end FROM spans ORDER BY start DESC LIMIT 1"
        period = self._store.run(f"SELECT (SELECT min(start) FROM spans), ({last})")[0]
        return None if period[0] is None else period

    def told(self, start: int, end: int) -> list[Span]:
        """Return the whole spans that touch a period, without the answers."""
        first = "coalesce((SELECT max(start) FROM spans WHERE start <= ?), ?)"
        query = f"SELECT * FROM spans WHERE start >= {first} AND start < ? AND end > ? ORDER BY start"
        return [Span(*row) for row in self._store.run(query, start, start, end, start)]

    def between(self, start: int, end: int) -> list[Span]:
        """Return the timeline of a period, with the answers in it."""
        spans = overlaid(self.told(start, end), _given(self._answers.within(start, end)))
        return [each if start <= each.start and each.end <= end else each.clipped(start, end) for each in spans]

    def replace(self, spans: list[Span]) -> None:
        """Put these in the place of what was told of their period."""
        start, end = spans[0].start, spans[-1].end
        with self._store.transaction():
            old = self.told(start, end)
            edges = [each.clipped(each.start, start) for each in old[:1] if each.start < start]
            edges += [each.clipped(end, each.end) for each in old[-1:] if each.end > end]
            self._store.run("DELETE FROM spans WHERE start >= ? AND start < ?", start, end)
            self._store.run_each("REPLACE INTO spans VALUES (?, ?, ?, ?, ?)", [*edges, *spans])

    def record(self, minutes: list[Span]) -> None:
        """Take in minutes as they pass, or as they are told again. A gap before them is noted as untold."""
        with self._store.transaction():
            if (period := self.period()) and period[1] < minutes[0].start:
                self.note_untold(period[1])
            before = self.told(minutes[0].start - 1, minutes[0].start)
            spans = [each.clipped(each.start, minutes[0].start) for each in before]
            for span in minutes:
                last = spans[-1] if spans else span
                if (last.end, last.activity, last.is_given) == (span.start, span.activity, False):
                    share = (last.end - last.start) / (span.end - last.start)
                    confidence = share * last.confidence + (1 - share) * span.confidence
                    spans[-1] = last._replace(end=span.end, confidence=confidence)
                else:
                    spans.append(span)
            labels = [each for each in self.told(spans[0].start, spans[-1].end) if each.is_given]
            self.replace(overlaid(spans, labels))

    @property
    def untold_since(self) -> int | None:
        return self._store.get("untold_since")

    def note_untold(self, since: int) -> None:
        with self._store.transaction():
            self._store.set(untold_since=min(since, self.untold_since or since))

    def forget(self, before: int) -> None:
        with self._store.transaction():
            self._store.run("DELETE FROM spans WHERE start < ? AND end <= ?", before, before)
            self._store.run("UPDATE spans SET start = ? WHERE start < ?", before, before)
