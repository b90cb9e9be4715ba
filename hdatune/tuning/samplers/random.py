"""Parameters that depend on no score."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any

import numpy as np

from searchspaces import MethodSpace

# So many points come from one stream of random numbers, as in release 0.1. Later ones are left to the workers.
STREAMED = 1024


@dataclass(frozen=True)
class RandomSampler:
    space: MethodSpace
    seed: list[int]

    def known_points(self) -> Iterator[dict[str, Any] | None]:
        """Yield each place's point, or None where `sample` gives it."""
        points = random_points(self.space, self.seed)
        return points if self.space.is_finite else chain(islice(points, STREAMED), repeat(None))

    def sample(self, index: int) -> dict[str, Any]:
        return self.space.draw(np.random.default_rng([*self.seed, index]))


def random_points(space: MethodSpace, seed: list[int]) -> Iterator[dict[str, Any]]:
    """Yield the defaults, and then random points. Those of a finite space do not repeat, so a grid runs whole."""
    random, defaults = np.random.default_rng(seed), space.defaults()
    yield defaults
    if space.is_finite:
        others = [point for point in space.points() if point != defaults]
        yield from (others[index] for index in random.permutation(len(others)).tolist())
    else:
        while True:
            yield space.draw(random)
