"""The baselines of `benchmark speed` do the work that they are said to do. Nothing here is timed."""

import json
import subprocess
from pathlib import Path

import pytest

from hdatune.benchmarks import baselines, speed
from hdatune.benchmarks.release import source_of
from hdatune.config import SearchOptions
from hdatune.evaluation.cross_validation import cross_validate
from hdatune.models.candidate import TRANSFER, Candidate
from hdatune.studies.study import create_study
from tests.conftest import assert_one_message


@pytest.mark.slow
def test_the_papers_solver_scores_a_setting_as_the_search_does(monkeypatch):
    study = create_study(SearchOptions(task="zer-fac", space="paper", method="scp-ova"))
    params = study.plan[-1].space.defaults() | {"alpha_s": 1, "alpha_t": 1, "beta": 10, "gamma": 1}
    scores = []

    def here(objective, settings, cpus):
        scores.extend(map(objective, settings))
        return [(1, 4), (2, 7)]

    monkeypatch.setattr(baselines, "time_trials", here)
    assert baselines.paper_seconds_each(study.fitter(), [params | {"code": "ova"}], cpus=2) == 2
    ours = cross_validate(study.fitter(), Candidate(0, TRANSFER, "scp-ova", params), 0)
    assert scores == [pytest.approx(ours.score, abs=0.011)]


@pytest.mark.parametrize(("value", "status"), [(1.6, 1), (1.8, 0), (2.1, 1)])
def test_a_missed_target_fails_the_command(value, status, cli, monkeypatch):
    figures = [speed.Figure("bounded", value, "", least=1.7, most=2), speed.Figure("free", 9, "")]
    monkeypatch.setattr(speed, "measure", lambda *_: figures)
    done = cli("benchmark", "speed")
    assert (done.status, "missed" in done.out) == (status, bool(status))
    assert [each["met"] for each in json.loads(cli("benchmark", "speed", "--json").out)] == [not status, True]


def test_a_release_is_a_folder_or_a_revision(cli):
    Path("hdatune").mkdir()
    Path("hdatune/__main__.py").write_text("released")
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in ("init", "add hdatune", "commit -m First", "tag v1"):
        subprocess.run([*git, *words.split()], check=True, capture_output=True)
    Path("hdatune/__main__.py").write_text("changed")
    for release, expected in (("v1", "released"), (".", "changed")):
        with source_of(release) as folder:
            assert (folder / "hdatune/__main__.py").read_text() == expected
    assert_one_message(cli("benchmark", "speed", "--release", "v2"), "not a folder, nor a revision")
    assert_one_message(cli("benchmark", "speed", "--release", "hdatune"), "has no package hdatune")
    assert_one_message(cli("benchmark", "speed", "--part", "gird"), "Did you mean 'grid'")
