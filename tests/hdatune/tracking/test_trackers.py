"""What a search sends, as TensorBoard's and MLflow's own readers find it."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer
from tensorboard.plugins.hparams import metadata

from hdatune import resume, search
from hdatune.errors import InputError
from hdatune.tracking.secrets import scrub, without_secrets
from tests.conftest import assert_one_message
from tests.executors import failing_after

pytestmark = pytest.mark.usefixtures("tables", "quick_controls", "small_budget")
DATA = {"source": "source.csv", "target": "target.csv", "method": "scp-ova", "progress": False}
QUICK = DATA | {"candidates": 2, "test_fraction": 0.3, "out": "run"}
FLAGS = ["--source", "source.csv", "--target", "target.csv", "--method", "scp-ova", "--test-fraction", 0.3]


def recorded(run="run"):
    """Each candidate of a run, under its outer fold and its id."""
    files = {"final": Path(run, "candidates.jsonl")}
    files |= {file.parent.name: file for file in Path(run).glob("folds/*/candidates.jsonl")}
    lines = ((fold, json.loads(line)) for fold, file in files.items() for line in file.read_text().splitlines())
    return {(fold, each["id"]): each for fold, each in lines}


def in_tensorboard(folder="logs"):
    reader, found = EventMultiplexer().AddRunsFromDirectory(folder).Reload(), []
    for run, content in reader.PluginRunToTagToContent("hparams").items():
        session = metadata.parse_session_start_info_plugin_data(content[metadata.SESSION_START_INFO_TAG])
        params = {name: getattr(value, value.WhichOneof("kind")) for name, value in session.hparams.items()}
        scalars = {tag: reader.Scalars(run, tag) for tag in reader.Runs()[run]["scalars"]}
        found.append(((params["hdatune.fold"], scalars["seconds"][0].step), params, scalars))
    return found


@pytest.mark.slow
def test_tensorboard_has_each_candidate_once_across_outer_folds_and_a_resume():
    with pytest.raises(RuntimeError, match="power cut"):
        search(
            **DATA, candidates=2, out="run", tensorboard="logs", executor=failing_after(3, RuntimeError("power cut"))
        )
    early = {file: file.stat().st_mtime_ns for file in Path("logs").rglob("*tfevents*")}
    assert len(early) == len(recorded()) > 0
    shutil.move("run", "moved")
    resume("moved", tensorboard="logs", progress=False)

    expected, found = recorded("moved"), in_tensorboard()
    assert sorted(key for key, *_ in found) == sorted(expected)
    assert len({fold for fold, _ in expected}) > 2
    assert {file: file.stat().st_mtime_ns for file in early} == early
    assert "shuffled_source" in {params["hdatune.role"] for _, params, _ in found}
    for key, params, scalars in found:
        own = expected[key]
        assert params.items() >= {name: "null" if v is None else v for name, v in own["params"].items()}.items()
        assert [each.value for each in scalars["fold_score"]] == pytest.approx(own["fold_scores"])
        assert [each.value for each in scalars.get("score", [])] == pytest.approx(
            [own["score"]] * (own["status"] == "ok")
        )


@pytest.mark.slow
def test_a_run_that_replaces_another_is_a_new_search_and_keeps_its_name():
    search(**QUICK, tensorboard="logs")
    search(**QUICK, tensorboard="logs", overwrite=True)
    resume("run", tensorboard="logs", progress=False)
    assert len(list(Path("logs").iterdir())) == 2
    assert sorted(key for key, *_ in in_tensorboard()) == sorted([*recorded()] * 2)


@pytest.mark.slow
def test_mlflow_has_each_candidate_once_whatever_its_end(monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    from mlflow import MlflowClient

    uri = f"sqlite:///{Path('mlflow.db').absolute()}"
    search(**QUICK, mlflow=uri)
    client = MlflowClient(uri)
    experiment = [client.get_experiment_by_name("hdatune").experiment_id]
    first = client.search_runs(experiment)
    assert len(first) == len(recorded())

    # As if the process had died in the middle of one, and two that it never sent had been pruned and had failed.
    client.update_run(first[0].info.run_id, "RUNNING")
    lines = Path("run/candidates.jsonl").read_text().splitlines()
    for at, change in enumerate([{"status": "pruned"}, {"status": "failed", "error": "ValueError: no"}]):
        lines[at] = json.dumps(json.loads(lines[at]) | {"score": None} | change)
        client.delete_run(next(run.info.run_id for run in first if run.data.tags["hdatune.id"] == str(at)))
    Path("run/candidates.jsonl").write_text("\n".join(lines) + "\n")
    resume("run", mlflow=uri, progress=False)

    runs, expected = client.search_runs(experiment), recorded()
    assert sorted(int(run.data.tags["hdatune.id"]) for run in runs) == sorted(id_ for _, id_ in expected)
    for run in runs:
        own = expected["final", int(run.data.tags["hdatune.id"])]
        assert run.info.status == {"ok": "FINISHED", "pruned": "KILLED", "failed": "FAILED"}[own["status"]]
        assert (run.data.metrics.get("score"), run.data.tags.get("hdatune.error")) == (own["score"], own["error"])
        assert run.data.params == {name: json.dumps(value).strip('"') for name, value in own["params"].items()}
    assert sorted(each.name for each in Path().iterdir() if each.is_dir()) == ["run"]


@pytest.mark.slow
def test_mlflows_telemetry_is_off_before_it_is_imported():
    """MLflow keeps quiet by itself under pytest and in CI, so a stand-in tells what the real one would find."""
    Path("library/mlflow").mkdir(parents=True)
    Path("library/mlflow/__init__.py").write_text("import os; raise ValueError(os.environ['MLFLOW_DISABLE_TELEMETRY'])")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend("library")
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "false")
        with pytest.raises(InputError, match="ValueError: true"):
            search(**QUICK, mlflow="sqlite:///mlflow.db")
        assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "false"


@pytest.mark.slow
def test_a_server_that_is_down_stops_the_search_before_it_begins_and_shows_no_password(cli, no_search):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}"
        done = cli("search", *FLAGS, "--out", "run", "--mlflow", f"http://me:hunter2@{place}")
    assert_one_message(done, f"Cannot use MLflow at http://{place}: Connection refused.")
    assert not any(b"hunter2" in file.read_bytes() for file in Path("run").rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--mlflow", "localhost:5000"], "a whole URI"),
        (["--mlflow", "mlflow.db"], "sqlite:///mlflow.db"),
        (["--tensorboard", "s3://bucket/logs"], "a folder on this machine"),
        (["--tensorboard", "source.csv"], "Cannot use TensorBoard at source.csv: Not a directory"),
    ],
)
def test_a_place_that_cannot_be_is_refused(cli, no_search, flags, message):
    assert_one_message(cli("search", *FLAGS, *flags), message)


@pytest.mark.parametrize("option", ["mlflow", "tensorboard"])
def test_a_missing_library_names_its_extra(cli, no_search, monkeypatch, option):
    monkeypatch.setitem(sys.modules, option, None)
    assert_one_message(cli("search", *FLAGS, f"--{option}", "place", "--out", "run"), f'".[{option}]"')
    assert not Path("run").exists()


@pytest.mark.slow
def test_a_tracker_that_fails_later_costs_nothing_but_a_warning():
    def block(candidate):
        (folder,) = Path("logs").iterdir()
        (folder / f"scp-ova-{control_id - 1}").touch()

    control_id = max(id_ for _, id_ in recorded(search(**QUICK | {"out": "untracked"}).path))
    with pytest.warns(
        UserWarning, match="TensorBoard at logs misses candidates: File exists.*resume run --tensorboard"
    ):
        run = search(**QUICK, tensorboard="logs", callbacks=block)
    assert run.result["tried"] == run.result["planned"]
    next(Path("logs").glob(f"*/scp-ova-{control_id - 1}")).unlink()
    resume("run", tensorboard="logs", progress=False)
    assert sorted(key for key, *_ in in_tensorboard()) == sorted(recorded())


@pytest.mark.slow
def test_a_job_is_tracked_by_its_submitter_and_carries_no_trace_of_that(cli, server):
    server.shown_lines = 3
    submit = ["submit", "--dashboard", server.url, "--out", "run", "--no-wait", "--", "search"]
    assert cli(*submit, *FLAGS, "--candidates", 2, "--tensorboard", "private-logs").status == 0
    assert len(in_tensorboard("private-logs")) == len(recorded()) > 0
    assert b"private-logs" not in next(server.folder.rglob("job.pickle")).read_bytes()
    server.shown_lines = None
    assert cli("job", "collect", "run", "--tensorboard", "private-logs").status == 0
    assert sorted(key for key, *_ in in_tensorboard("private-logs")) == sorted(recorded())
    assert "private-logs" not in Path("run/settings.json").read_text() + Path("run/report.html").read_text()


@pytest.mark.parametrize(
    ("uri", "shown"),
    [
        ("postgresql://me:hunter2@db:5432/runs", "postgresql://db:5432/runs"),
        ("http://me:hunter2/x@hunter3@host", "http://host"),
        ("https://host/mlflow?token=hunter2", "https://host/mlflow"),
        ("https://host?user=a@hunter3&password=hunter2", "https://..."),
        ("mysql://me:hunter%32@db", "mysql://db"),
    ],
)
def test_no_piece_of_a_secret_is_shown(uri, shown):
    assert without_secrets(uri) == shown
    assert "hunter" not in scrub(f"Cannot parse {uri}: 'me:hunter2' is no port", uri)
