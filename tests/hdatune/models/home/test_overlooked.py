"""A named activity that the model hardly ever tells is raised."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

from hdatune.models.home.overlooked import with_overlooked_raised

MINUTES = 1000


@dataclass(frozen=True)
class Shy:
    """The second class trails the first by ``gap``, and by 0.01 more in each further minute."""

    gap: float
    bias: float = 0
    smoothing: float = 0

    def own_scores(self, _, rows):
        return np.column_stack([np.zeros(len(rows)), -self.gap - rows / 100]) + self.bias


@pytest.mark.parametrize(
    ("gap", "usual", "told"),
    [(0.5, 0.02, 6), (3, 0.02, 0), (-0.2, 0.02, 20), (0.5, 0, 0), (0.5, 0.3, 0)],
    ids=["raised", "too far behind", "told enough", "not named", "not brief"],
)
def test_how_many_minutes_it_gets(gap, usual, told):
    target = SimpleNamespace(profiled=np.arange(MINUTES), minutes=None)
    raised = with_overlooked_raised(Shy(gap), target, np.array([0.5, usual]))
    assert raised.own_scores(None, target.profiled).argmax(axis=1).sum() == told
