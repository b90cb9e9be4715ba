"""What matching finds."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from hdatune.tasks.tables.matching.units import Conversion

# The evidence of a label that is left open: it keeps its own name, and its target is only what it might become.
NOT_SHOWN, RENUMBERED = ("the target has not shown it",), ("the classes are numbered differently",)


@dataclass(frozen=True)
class Match:
    """A column or a label of the source, and the ``target``'s that it is, or None.

    Numbers may need a ``conversion``. If either column has categories or codes, ``categories`` takes the source's to
    the target's. A match with a ``doubt`` is used all the same; without a target, the doubt says why there is none,
    and the ``reason`` is that part of it which names no column.
    """

    source: str
    target: str | None
    evidence: tuple[str, ...] = ()
    doubt: str = ""
    conversion: Conversion | None = None
    categories: dict[str, str | None] | None = None
    reason: str = ""

    def refused(self, reason: str) -> "Match":
        return Match(self.source, None, doubt=f"not matched to '{self.target}', as {reason}", reason=reason)

    def with_evidence(self, *evidence: str) -> "Match":
        return replace(self, evidence=(*self.evidence, *evidence))

    @property
    def is_open(self) -> bool:
        return self.evidence in (NOT_SHOWN, RENUMBERED)

    @property
    def remark(self) -> str:
        return "; ".join([*self.evidence, *[f"CHECK: {self.doubt}"] * bool(self.doubt)])


@dataclass(frozen=True)
class Matching:
    """There is a match for each of the ``source``'s columns and labels. The target alone has its ``own_columns``.

    The ``target_labels`` are the classes that the target has shown.
    """

    source: str
    columns: list[Match]
    labels: list[Match]
    own_columns: list[str] = field(default_factory=list)
    target_labels: list[str] = field(default_factory=list)

    @property
    def shared(self) -> list[Match]:
        return [match for match in self.columns if match.target is not None]

    @property
    def label_names(self) -> dict[str, str | None]:
        """The name that each of the source's classes gets."""
        return {match.source: match.source if match.is_open else match.target for match in self.labels}

    @property
    def own_labels(self) -> list[str]:
        matched = {match.target for match in self.labels if not match.is_open}
        return [name for name in self.target_labels if name not in matched]

    @property
    def shares_labels(self) -> bool:
        """Whether two of the target's classes are the source's, or all that it has shown, and none is in question."""
        n_shown, is_renumbered = len(self.target_labels), any(match.evidence == RENUMBERED for match in self.labels)
        return not is_renumbered and n_shown - len(self.own_labels) >= min(n_shown, 2)

    def describe(self) -> dict[str, Any]:
        return asdict(self) | {"own_labels": self.own_labels}
