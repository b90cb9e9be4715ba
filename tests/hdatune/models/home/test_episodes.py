"""From each minute's scores to whole episodes."""

from itertools import product

import numpy as np
import pytest

from hdatune.models.home.episodes import with_neighbours


def best_path(scores, cost):
    def total(path):
        return scores[np.arange(len(path)), path].sum() - cost * np.count_nonzero(np.diff(path))

    return list(max(product(range(scores.shape[1]), repeat=len(scores)), key=total))


@pytest.mark.parametrize(("seed", "cost"), [(0, 0.3), (1, 1), (2, 3)])
def test_the_best_of_all_timelines_is_found(seed, cost):
    scores = np.random.default_rng(seed).normal(size=(7, 3))
    assert with_neighbours(scores, cost, look_ahead=True).argmax(axis=1).tolist() == best_path(scores, cost)
    so_far = [best_path(scores[:end], cost)[-1] for end in range(1, 8)]
    assert with_neighbours(scores, cost, look_ahead=False).argmax(axis=1).tolist() == so_far


@pytest.mark.parametrize("look_ahead", [True, False])
def test_a_doubtful_minute_does_not_split_an_episode(look_ahead):
    scores = np.log([[0.8, 0.2]] * 3 + [[0.45, 0.55]] + [[0.8, 0.2]] * 3 + [[0.1, 0.9]] * 2)
    assert with_neighbours(scores, 0.5, look_ahead).argmax(axis=1).tolist() == [0] * 7 + [1] * 2
