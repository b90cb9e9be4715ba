"""When a child is started, and what becomes of one that fails. A script stands in for it."""

import os
import sys
from pathlib import Path

import psutil
import pytest

from hdatune.live.household import Household
from hdatune.live.learning.learner import Learner
from hdatune.live.problems import Problems
from tests.conftest import wait_for


@pytest.fixture
def learner(monkeypatch):
    for name in ("LOOK_EVERY", "FIRST_RETRY"):
        monkeypatch.setattr(f"hdatune.live.learning.learner.{name}", 0.01)
    Path("child").write_text('#!/bin/sh\necho "$4 $HDATUNE_HA_TOKEN" >> orders\n. ./behaviour\n')
    Path("child").chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(Path("child").absolute()))
    monkeypatch.setenv("HDATUNE_HA_TOKEN", "s3cret")
    for name in ("result.json", "orders", "behaviour"):
        Path(name).touch()
    models, problems = [], Problems()
    learner = Learner(Path(), Household(Path()), None, lambda: models.append(1), problems, {})
    learner.models, learner.problems = models, problems
    learner.start()
    yield learner
    learner.stop()


def test_a_failed_refit_is_reported_and_tried_again(learner):
    Path("behaviour").write_text("echo noise >&2; echo 'No space left.' >&2; exit 1")
    learner.nudge(fit=True, pause=0)
    wait_for(learner.problems.all)
    assert learner.problems.all() == ["The model stays as it was, and hdatune will try again. No space left."]
    Path("behaviour").write_text("")
    wait_for(lambda: learner.models and not learner.problems.all())
    orders = Path("orders").read_text().splitlines()
    assert len(orders) > 1
    assert all('"fit": true' in order and "s3cret" not in order for order in orders)


def test_a_model_that_another_command_wrote_is_taken_up_without_a_refit(learner):
    os.utime("result.json", (1, 1))
    wait_for(lambda: learner.models)
    assert '"fit": false' in Path("orders").read_text()


def test_stopping_ends_the_child_without_a_complaint(learner):
    Path("behaviour").write_text("echo $$ > id.partial; mv id.partial id; exec sleep 100")
    learner.nudge(fit=True, pause=0)
    wait_for(Path("id").exists)
    learner.stop()
    assert not psutil.pid_exists(int(Path("id").read_text()))
    assert (learner.models, learner.problems.all()) == ([], [])
