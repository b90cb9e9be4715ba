import numpy as np
import pytest

from hdatune.methods.shared import output_codes
from hdatune.methods.shared.output_codes import code_matrix, output_code, random_code, separation
from tests.oracles import exhaustive_matrix, ova_matrix


@pytest.mark.parametrize(("kind", "n_classes"), [("exhaustive", 2), ("exhaustive", 6), ("ova", 3), ("random", 5)])
def test_these_codes_have_every_split_once(kind, n_classes):
    assert sorted(code_matrix(kind, n_classes).T.tolist()) == sorted(exhaustive_matrix(n_classes).T.tolist())


@pytest.mark.parametrize(("n_classes", "length"), [(6, 30), (30, 5), (70, None)])
def test_a_random_code_poses_no_task_twice_and_tells_all_classes_apart(n_classes, length):
    M = code_matrix("random", n_classes, length)
    assert np.abs(np.triu(M.T @ M, 1)).max() < n_classes
    assert len(np.unique(M, axis=0)) == n_classes


@pytest.mark.parametrize("n_classes", [2, 3, 4, 10])
@pytest.mark.parametrize("kind", ["ova", "exhaustive", "random"])
def test_the_factor_has_the_gram_matrix_of_the_real_code(kind, n_classes):
    M = {"ova": ova_matrix, "exhaustive": exhaustive_matrix, "random": lambda n: random_code(n, 6, 0)}[kind](n_classes)
    code = output_code(kind, n_classes, 6)
    assert code.length == M.shape[1]
    np.testing.assert_allclose(code.length * code.factor @ code.factor.T, M @ M.T, atol=1e-9)


@pytest.mark.parametrize(("n_classes", "length"), [(2, 1), (3, 7), (16, 4), (30, 5), (10, 500)])
def test_a_random_code_has_distinct_rows_and_no_constant_column(n_classes, length):
    M = random_code(n_classes, length, seed=1)
    assert M.shape == (n_classes, length)
    assert set(M.ravel()) == {-1, 1}
    assert len(np.unique(M, axis=0)) == n_classes
    assert (np.abs(M.sum(axis=0)) < n_classes).all()


def test_a_code_too_short_for_its_classes_is_refused():
    with pytest.raises(ValueError, match="cannot tell 10 classes apart; use at least 4"):
        random_code(10, 3, seed=0)


def test_separation_adds_the_least_row_and_column_distances():
    assert separation(exhaustive_matrix(4))[0] == 4 + 1
    assert separation(ova_matrix(6))[0] == 2 + 2
    assert separation(np.hstack([ova_matrix(6), -ova_matrix(6)]))[0] == 4 + 0


def test_many_draws_beat_one(monkeypatch):
    best = [separation(random_code(10, 30, seed))[0] for seed in range(5)]
    monkeypatch.setattr(output_codes, "RANDOM_DRAWS", 1)
    first = [separation(random_code(10, 30, seed))[0] for seed in range(5)]
    assert all(one <= many for one, many in zip(first, best, strict=True))
    assert np.mean(first) + 1 < np.mean(best)
