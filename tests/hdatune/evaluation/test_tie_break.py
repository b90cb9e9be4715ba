"""The finer score, and which searches have it."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

from hdatune import resume, search
from hdatune.evaluation.finalists import companions, leaders
from hdatune.evaluation.leaderboard import Leaderboard
from hdatune.evaluation.tie_break import margins, smoothed_accuracy
from hdatune.models.candidate import OK, TARGET_ONLY, Trial
from tests import simulated

CLASSES = np.array(list("abc"), dtype=object)


def test_a_margin_is_the_lead_of_the_true_class():
    assert margins(np.array([[5.0, 3, 0]] * 3), CLASSES, np.array(list("abz"), object)).tolist() == [2, -2, -5]


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_finer_score_has_no_unit(unit):
    assert smoothed_accuracy([unit * np.array([1.0]), unit * np.array([3.0])]) == pytest.approx(norm.cdf(2))


def test_margins_without_spread_have_a_score():
    assert [smoothed_accuracy([np.full(3, lead)]) for lead in (-1.0, 0.0, 1.0)] == pytest.approx([0, 0.5, 1], abs=1e-9)


def test_it_decides_only_among_equal_and_near_perfect_scores():
    rows = [("lda", 1, 0.7), ("lda", 1, 0.8), ("tb", 1, 0.9), ("tb", 0.9, 0.99), ("brf", 0.9, 0), ("brf", 0.9, 1)]
    trials = [
        Trial(id_, TARGET_ONLY, method, {}, OK, score, tie_break=finer)
        for id_, (method, score, finer) in enumerate(rows)
    ]
    assert [each.id for each in leaders(trials, 0)] == [2, 1, 4]


def test_it_picks_the_winner_of_many_but_not_its_companions():
    trials = Leaderboard(Trial(id_, TARGET_ONLY, "lda", {}, OK, 1, tie_break=id_ / 50) for id_ in range(50)).notable
    (winner,) = leaders(trials, 0)
    assert [each.id for each in (winner, *companions(winner, trials, ["lda"], 4))] == [49, 0, 1, 2]


def finished():
    trials = map(json.loads, Path("run/candidates.jsonl").read_text().splitlines())
    return [each for each in trials if each["status"] == OK]


@pytest.mark.slow
@pytest.mark.parametrize("method", [None, ["lda", "tb"]], ids=["default", "named"])
def test_only_a_default_search_breaks_ties(method):
    target = simulated.table(0, 6, 4, noise=0.2)
    result = search(target=target, method=method or (), candidates=6, out="run", progress=False).result
    tied = [each for each in finished() if each["score"] == 1]
    assert len(tied) > 2
    assert {each["tie_break"] is None for each in tied} == {bool(method)}
    best = tied[0] if method else max(tied, key=lambda each: each["tie_break"])
    assert (result["method"], result["params"]) == (best["method"], best["params"])
    assert (best is tied[0]) == bool(method)


@pytest.mark.slow
@pytest.mark.parametrize("is_released", [True, False])
def test_a_search_goes_on_as_it_began(tables, is_released):
    search(target="target.csv", candidates=3, out="run", progress=False)
    if is_released:
        settings = json.loads(Path("run/settings.json").read_text())
        del settings["breaks_ties"]
        Path("run/settings.json").write_text(json.dumps(settings))
        Path("run/checksums.json").unlink()
    resume("run", candidates=5, progress=False)
    assert (finished()[-1]["tie_break"] is None) == is_released
