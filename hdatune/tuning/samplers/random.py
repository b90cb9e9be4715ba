"""Parameters that depend on no score."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from searchspaces import MethodSpace


def random_points(space: MethodSpace, seed: list[int]) -> Iterator[dict[str, Any]]:
    """Yield the defaults, and then random points. Those of a finite space do not repeat, so a grid runs whole."""
    random, defaults = np.random.default_rng(seed), space.defaults()
    yield defaults
    if space.is_finite:
        others = [point for point in space.points() if point != defaults]
        yield from (others[index] for index in random.permutation(len(others)))
    else:
        while True:
            yield space.draw(random)
