"""What a household has said and been told: its answers, names and corrections, its days and its questions."""

from hdatune.live.household.household import Household

__all__ = ["Household"]
