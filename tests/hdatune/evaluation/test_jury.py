import numpy as np
import pytest

from hdatune.evaluation.finalists import Finalist, Finalists
from hdatune.evaluation.guessing import against_guessing
from hdatune.evaluation.jury import Jury
from hdatune.evaluation.reliability import reliability
from hdatune.evaluation.verdict import Gain, compare
from hdatune.metrics import score
from hdatune.models.candidate import OK, SHUFFLED_SOURCE, TARGET_ONLY, TRANSFER, Trial
from hdatune.runs.reliability_wording import reliability_sentence
from hdatune.runs.wording import verdict_sentence
from hdatune.tasks.task import Fold, HeldOut, Labels, Problem, Split, Task


def labels(text):
    return np.array(list(text), dtype=object)


def task_of(truth, n_parts, metric="accuracy", n_validated=40, group_rows=1):
    rows = np.arange(len(truth))
    problem = Problem(None, Labels.of(truth), rows, [Fold(rows, np.arange(n_validated))])
    splits = [Split(problem, HeldOut(part, truth[part], part // group_rows)) for part in np.split(rows, n_parts)]
    return Task("t", metric, "test" if n_parts == 1 else "outer_split", ["source"], splits, None, None, [])


def jury_of(task, *entrants):
    """An entrant is a role, a validation score, and a guess for every row."""

    def outcome(rows):
        trials = [(Trial(0, role, "lda", {}, OK, own), guess[rows]) for role, own, guess in entrants]
        return Finalists([Finalist(*each, None) for each in trials], *[None] * 6)

    return Jury(task, [outcome(split.held_out.rows) for split in task.splits], 0)


def wrong_in(truth, count):
    return np.where(np.arange(len(truth)) < count, "z", truth)


def test_a_tables_outer_folds_are_scored_together_and_with_a_wider_interval():
    truth, ours, theirs = labels("aaaab" * 8), labels("aaaab" * 6 + "aaaaa" * 2), labels("aabba" * 8)
    jury = jury_of(task_of(truth, 4, "macro_f1"), (TRANSFER, 0.5, ours), (TARGET_ONLY, 0.5, theirs))
    assert jury.score(jury.best(TRANSFER)) == pytest.approx(score("macro_f1", truth, ours))
    plain = compare("macro_f1", [HeldOut(np.arange(40), truth, np.arange(40))], [ours], [theirs], 0)
    gain = jury.gain_over(TARGET_ONLY)
    assert gain.difference == plain.difference
    assert gain.difference - gain.low == pytest.approx((4 / 3) ** 0.5 * (plain.difference - plain.low))


@pytest.mark.parametrize(("n_validated", "is_hurt"), [(40, False), (4000, True)])
def test_an_unlucky_pick_is_no_harm_of_the_source(n_validated, is_hurt):
    truth = labels("ab" * 400)
    entrants = [(TRANSFER, 0.8, 200), (TRANSFER, 0.75, 100), (TARGET_ONLY, 0.7, 100), (SHUFFLED_SOURCE, 0.7, 200)]
    jury = jury_of(task_of(truth, 1, n_validated=n_validated), *((*each, wrong_in(truth, n)) for *each, n in entrants))
    gain = jury.gain_over(TARGET_ONLY)
    assert (gain.difference, gain.high < 0) == (-0.125, is_hurt)


@pytest.mark.parametrize(
    ("margin", "group_rows", "expected"),
    [
        (0.161, 1, "About 300 labelled rows, rather than 20, would tell it to within 5 points."),
        (0.25, 4, "About 130 labelled groups would tell it"),
        (0.04, 1, "The source made no measurable difference"),
    ],
)
def test_a_wide_interval_is_too_few_labels_to_tell(margin, group_rows, expected):
    gains = dict.fromkeys([TARGET_ONLY, SHUFFLED_SOURCE], Gain(0, -margin, margin))
    sentence = verdict_sentence(task_of(labels("ab" * 10), 1, group_rows=group_rows), gains)
    assert expected in sentence
    assert ("too few labels to tell" in sentence) == (margin > 0.05)


@pytest.mark.parametrize(
    ("metric", "guess", "expected"),
    [
        ("accuracy", "a" * 20, {"score": 0.7, "is_better": False}),
        ("accuracy", "a" * 19 + "b", {"score": 0.7, "is_better": None}),
        ("accuracy", "a" * 15 + "b" * 5, {"score": 0.7, "is_better": True}),
        ("macro_f1", "a" * 20, {"score": 0.5, "is_better": False}),
    ],
)
def test_a_model_is_held_against_the_best_guess(metric, guess, expected):
    truth = labels("a" * 14 + "b" * 6)
    assert against_guessing(metric, score(metric, truth, labels(guess)), truth, labels(guess)) == expected


@pytest.mark.parametrize(("n_rows", "said", "n_bands"), [(20, "too little evidence", 2), (2000, "too sure", 10)])
def test_only_many_rows_can_fault_the_confidence(n_rows, said, n_bands):
    found = reliability(np.arange(n_rows) % 5 > 0, np.linspace(0.8, 1, n_rows), np.arange(n_rows))
    assert (found["accuracy"], found["confidence"], len(found["bands"])) == (0.8, 0.9, n_bands)
    assert found["calibration_error"] == pytest.approx(0.1)
    assert said in reliability_sentence(found)
