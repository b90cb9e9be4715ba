"""`experiment`: here, resumed, and as a job on a stand-in for the Jobs API."""

import io
import json
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from hdatune import InputError, SearchError, compare, experiment, resume, search
from hdatune.executors.inline import InlineExecutor
from tests import simulated
from tests.conftest import assert_one_message, outcome
from tests.executors import failing_after

pytestmark = pytest.mark.usefixtures("files", "quick_controls")
MINE = """
from sklearn.neighbors import KNeighborsClassifier

class Mine(KNeighborsClassifier):
    search_space = {"n_neighbors": {"choice": [1, 2]}}
"""
DATA = ["--source", "source.csv", "--target", "target.csv", "--test-fraction", 0.3]
METHODS = ["--method", "scp-ova", "--method", "compared_file:Mine", "--candidates", 3]
COMMAND = ["experiment", *DATA, *METHODS, "--seeds", 2]
RUNS = [f"runs/source-target/seed-{seed}" for seed in range(2)]


@pytest.fixture
def files(monkeypatch):
    """The source is large enough to be sent apart from a job's pickles."""
    monkeypatch.delitem(sys.modules, "compared_file", raising=False)
    simulated.table(0, 50, 16).to_csv("source.csv", index=False)
    simulated.table(1, 10, 4, noise=2).to_csv("target.csv", index=False)
    Path("compared_file.py").write_text(MINE)


def outcomes(folder):
    return [outcome(Path(folder, run))[:3] for run in RUNS]


@pytest.mark.slow
def test_an_experiment_goes_on_to_the_runs_of_plain_searches(cli, use_executor):
    use_executor(failing_after(1, KeyboardInterrupt))
    assert "`hdatune resume study` goes on" in cli(*COMMAND, "--out", "study").err
    use_executor(InlineExecutor)
    assert_one_message(cli("compare", "study"), "There is no run to compare")
    assert "--trust" in cli("resume", "study").err
    done = cli("resume", "study", "--trust")
    assert done.out == cli(*COMMAND, "--out", "study").out == cli("compare", "study").out
    assert Path("study/table.tex").read_text() == compare("study").to_latex()

    options = {"source": "source.csv", "target": "target.csv", "test_fraction": 0.3, "progress": False}
    plain = search(method=["scp-ova", "compared_file:Mine"], candidates_per_method=3, seed=1, **options)
    assert outcome(plain.path)[:3] == outcomes("study")[1]
    plan = json.loads((plain.path / "settings.json").read_text())["plan"]
    assert {each["method"]: each["count"] for each in plan if each["eligible"]} == {
        "scp-ova": 3,
        "compared_file:Mine": 2,
    }

    first = Path("study", RUNS[0], "result.json").stat().st_mtime_ns
    assert cli(*COMMAND, "--seeds", 3, "--out", "study").status == 0
    assert Path("study", RUNS[0], "result.json").stat().st_mtime_ns == first
    assert pd.read_csv("study/tests.csv")[["pairs", "p_holm"]].notna().sum().tolist() == [1, 1]
    assert_one_message(cli(*COMMAND, "--candidates", 4, "--out", "study"), "differ from this experiment in: their cand")
    assert_one_message(cli("resume", "study", "--candidates", 9), "goes with a single run")
    with pytest.raises(InputError, match="is an experiment"):
        resume("study")

    Path("compared_file.py").write_text("raise SystemExit('its code was loaded')")
    del sys.modules["compared_file"]
    assert "compared_file:Mine" in cli("compare", "study").out


@pytest.mark.slow
def test_frames_make_tasks_on_one_executor_and_changed_data_is_refused():
    entered, seen = [], []

    class Counting(InlineExecutor):
        def __enter__(self):
            entered.append(self)
            return self

    targets = [simulated.table(seed, 10, 4) for seed in (1, 2)]
    options = {"source": pd.read_csv("source.csv"), "method": ["lda", "tb"], "test_fraction": 0.3, "candidates": 1}
    options |= {"seed": [3, 7], "progress": False}
    found = experiment(target=targets, executor=Counting, callbacks=seen.append, **options)
    assert (len(entered), len(seen)) == (1, 2 * 2 * 2)
    assert found.summary["task"].unique().tolist() == ["source-target (data 1)", "source-target (data 2)", "all tasks"]
    assert found.scores["seed"].unique().tolist() == [3, 7]
    with pytest.raises(InputError, match="the data or its split"):
        experiment(target=targets[::-1], **options)
    assert Path("runs/experiment/table.md").exists()
    anew = experiment(target=targets[1], overwrite=True, **options)
    assert anew.summary["mean"].tolist() == found.summary["mean"].tolist()[2:4]
    assert compare("runs/experiment").summary["task"].nunique() == 1


def test_a_search_that_fails_does_not_hold_up_the_others():
    class FailingOnce(InlineExecutor):
        def run(self, workload):
            if workload.fitter.seed == 0:
                raise SearchError("Ray stopped.")
            return super().run(workload)

    options = {
        "target": "target.csv",
        "method": "lda",
        "test_fraction": 0.3,
        "candidates": 1,
        "seeds": 2,
        "out": "study",
    }
    with pytest.warns(UserWarning, match="Ray stopped"), pytest.raises(SearchError, match="1 of 2 runs did not finish"):
        experiment(executor=FailingOnce, **options)
    assert pd.read_csv("study/table.csv")["runs"].tolist() == [1]
    assert experiment(**options).summary["runs"].tolist() == [2]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "Name tasks"),
        ([*DATA, "--target", "missing.csv"], "missing.csv does not exist"),
        ([*DATA, "--source", "b.csv", "--source", "c.csv", "--target", "d.csv"], "3 sources for 2 targets"),
        ([*DATA, "--target", "b.csv", "--answers", "c.csv"], "--answers goes with a single --target"),
        ([*DATA, "--method", "hemapp"], "Did you mean 'hemap'"),
        ([*DATA, "--seed", -1], "--seed must be"),
        ([*DATA, "--out", "."], "is not empty and is not an experiment"),
        (["--target", "target.csv", "--method", "lda"], "no held-out rows"),
    ],
)
def test_a_slip_is_found_before_anything_is_written(arguments, expected, cli, no_search):
    assert_one_message(
        cli("experiment", "--method", "scp-ova" if "--source" in arguments else "tb", *arguments), expected
    )
    assert not Path("runs").exists()


@pytest.mark.slow
def test_a_job_is_followed_stopped_and_sent_again(cli, server):
    expected = cli(*COMMAND, "--out", "local").out
    server.shown_lines = 3
    assert (
        "job collect study"
        in cli("submit", "--dashboard", server.url, "--out", "study", "--no-wait", "--", *COMMAND).out
    )
    (package,), (job,) = server.packages.values(), server.jobs.values()
    assert sum(name.startswith("arrays/") for name in zipfile.ZipFile(io.BytesIO(package)).namelist()) == 1
    assert_one_message(cli(*COMMAND, "--out", "study"), "still running")

    lines = job.stdout.splitlines()
    server.shown_lines = 4 + next(number for number, line in enumerate(lines) if "source-target/seed-1" in line)
    status = json.loads(cli("job", "status", "study", "--json").out)
    assert (status["status"], status["message"]) == ("running", "1 of its 2 runs have all their candidates.")
    assert status["planned"] / 2 < status["tried"] < status["planned"]
    assert "is running" in cli("job", "collect", "study", "--no-wait").out
    assert "has stopped" in cli("job", "stop", "study").out
    assert (
        f"Left out, as they have not finished (`hdatune resume` or `hdatune job collect` goes on): study/{RUNS[1]}"
        in (cli("job", "collect", "study").out)
    )

    server.shown_lines = None
    assert cli("resume", "study", "--dashboard", server.url, "--trust").out == expected
    assert "source-target/seed-0" not in list(server.jobs.values())[1].stdout
    assert outcomes("study") == outcomes("local")
    assert "succeeded and collected" in cli("job", "status", "study").out


@pytest.mark.slow
@pytest.mark.thorough
def test_an_experiment_on_data_that_lies_on_the_cluster(cli, server):
    submit = ["submit", "--dashboard", server.url, "--out", "study", "--data-on-cluster", "--"]
    assert_one_message(cli(*submit, *COMMAND), "must be an absolute path")
    command = [Path(word).absolute() if str(word).endswith(".csv") else word for word in COMMAND]
    assert cli(*submit, *command).out == cli(*COMMAND, "--out", "local").out
    assert_one_message(cli(*submit, *command, "--test-fraction", 0.5), "differ from this experiment in: test_fraction")
