import math

import pytest

from hdatune import InputError
from hdatune.webdistance.distance import ngd, similarity


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((46_700_000, 12_200_000, 2_630_000, 8_058_044_651), 0.443056),
        ((130_000_000, 26_000_000, 20_800_000, 25_270_000_000_000), 0.132921),
        ((130_000_000, 26_000_000, 20_800_000, 25_270_000_000), 0.266392),
        ((716, 693, 121, 195_752), 0.315029),
        ((857, 430, 102, 195_752), 0.347742),
        ((280, 603, 54, 195_752), 0.368397),
        ((100, 100, 100, 10_000), 0),
        ((100, 100, 1, 10_000), 1),
        ((1000, 1000, 1, 10_000), 3),
        ((1000, 10, 10, 10_000), 0.666667),
    ],
)
def test_known_distances(counts, expected):
    first, second, *rest = counts
    assert ngd(*counts).value == pytest.approx(expected, abs=1e-6)
    assert ngd(*counts) == ngd(second, first, *rest)
    assert (ngd(*counts).status, ngd(*counts).clamped) == ("finite", False)


def test_unknown_is_not_zero_and_infinite_is_not_unknown():
    assert ngd(100, 100, 0, 10_000).status == "infinite"
    assert ngd(0, 100, 0, 10_000).status == "unknown"


@pytest.mark.parametrize("joint", [80, 200])
def test_a_joint_count_above_a_single_one_is_clamped_and_flagged(joint):
    assert ngd(100, 50, joint, 10_000).value == pytest.approx(0.130824, abs=1e-6)
    assert ngd(100, 50, joint, 10_000).clamped


@pytest.mark.parametrize("counts", [(1000, 500, 100, 200), (1000, 100, 10, 500), (100, 100, 100, 100)])
def test_an_index_too_small_for_its_counts_is_an_error(counts):
    with pytest.raises(InputError, match="give no distance"):
        ngd(*counts)


def test_conversions():
    assert [similarity(d) for d in (0, 0.443056, 1, 3, math.inf, math.nan)] == pytest.approx([1, 0.556944, 0, 0, 0, 0])
    assert [similarity(d, "exponential") for d in (0.443056, 1)] == pytest.approx([0.412255, 0.135335], abs=1e-6)
    assert similarity(0.5, sharpness=3) == 0.125
