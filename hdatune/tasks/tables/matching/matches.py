"""What matching finds."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from hdatune.tasks.tables.matching.units import Conversion


@dataclass(frozen=True)
class Match:
    """A column or a label of the source, and the ``target``'s that it is, or None.

    Numbers may need a ``conversion``. If either column has categories or codes, ``categories`` takes the source's to
    the target's. A match with a ``doubt`` is used all the same; without a target, the doubt says why there is none.
    """

    source: str
    target: str | None
    evidence: tuple[str, ...] = ()
    doubt: str = ""
    conversion: Conversion | None = None
    categories: dict[str, str | None] | None = None

    def refused(self, reason: str) -> "Match":
        return Match(self.source, None, doubt=f"not matched to '{self.target}', as {reason}")

    def with_evidence(self, *evidence: str) -> "Match":
        return replace(self, evidence=(*self.evidence, *evidence))

    @property
    def remark(self) -> str:
        return "; ".join([*self.evidence, *[f"CHECK: {self.doubt}"] * bool(self.doubt)])


@dataclass(frozen=True)
class Matching:
    """There is a match for each of the ``source``'s columns and labels. The target alone has its ``own_columns``."""

    source: str
    columns: list[Match]
    labels: list[Match]
    own_columns: list[str] = field(default_factory=list)

    @property
    def shared(self) -> list[Match]:
        return [match for match in self.columns if match.target is not None]

    def describe(self) -> dict[str, Any]:
        return asdict(self)
