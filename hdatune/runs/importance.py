"""Which parameters matter."""

from collections.abc import Iterable
from typing import Any

from hdatune.models.candidate import Trial


def describe_parameters(plan: list[dict[str, Any]], trials: Iterable[Trial], seed: int) -> dict[str, Any]:
    return {}
