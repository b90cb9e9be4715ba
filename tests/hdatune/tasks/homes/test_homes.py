"""Homes, from logs or a download to a timeline. They are simulated, or stand-ins made from a week of hh111."""

import hashlib
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from hdatune import InputError, search
from hdatune.config import SearchOptions
from hdatune.kinds import load_task
from hdatune.tasks.datasets import casas_homes
from hdatune.tasks.homes.splits import time_folds
from scripts.stand_in_homes import write_stand_ins
from tests import simulated
from tests.conftest import read_candidates

pytestmark = pytest.mark.usefixtures("quick_controls", "small_budget")
TASK = ("search", "--task", "hh102-hh113", "--out", "run", "--json")


@pytest.fixture
def logs():
    Path("logs").mkdir()
    Path("logs/old.csv").write_text(simulated.home_log(0, prefix="A"))
    Path("logs/new-home.txt").write_text(simulated.home_log(1))


@pytest.fixture(params=["simulated", "hh111"])
def stand_ins(request, outside_data):
    Path("week.csv").write_text(simulated.home_log(0))
    write_stand_ins(outside_data("logs/hh111-week1.csv") if request.param == "hh111" else Path("week.csv"), Path())


@pytest.fixture
def published(web_folder, monkeypatch):
    """Serve a folder as the archive."""

    def publish(folder):
        path = Path(shutil.make_archive(web_folder.folder / "labeled_data", "zip", folder))
        monkeypatch.setenv("HDATUNE_CASAS_URL", f"{web_folder.url}/{path.name}")
        monkeypatch.setenv("HDATUNE_CASAS_SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
        return path

    return publish


def check_run_and_timeline(cli, done, log):
    result = json.loads(done.out)
    folds = [pd.read_csv(f"run/folds/{number}/predictions.csv") for number in range(1, 5)]
    scores = [f1_score(f["label"], f["prediction"], labels=f["label"].unique(), average="macro") for f in folds]
    assert (result["metric"], result["basis"]) == ("macro_f1", "test")
    assert result["test"] == pytest.approx(np.mean(scores))
    assert result["test"] > 0.15
    assert result["test_error"] == pytest.approx(np.mean([(f["label"] != f["prediction"]).mean() for f in folds]))
    assert any("not comparable" in note for note in result["notes"])
    for fold, predictions in zip(result["folds"], folds, strict=True):
        assert sorted(set(predictions["minute"].str[:10])) == fold["test_days"]
        assert len(fold["labelled_days"]) == 1
        assert fold["labelled_days"][0] not in fold["test_days"]

    assert cli("predict", "run", log, "--out", "timeline.csv").status == 0
    timeline = pd.read_csv("timeline.csv", parse_dates=["start", "end"])
    assert list(timeline) == ["start", "end", "activity", "confidence"]
    assert (timeline["start"] < timeline["end"]).all()
    assert timeline["start"][1:].tolist() == timeline["end"][:-1].tolist()
    assert timeline["confidence"].between(0, 1).all()
    # The saved model is the last fold's, so the timeline repeats that fold's predictions.
    last = folds[-1]
    spans = timeline["start"].searchsorted(pd.to_datetime(last["minute"]), side="right") - 1
    assert timeline["activity"][spans].tolist() == last["prediction"].tolist()
    return result


@pytest.mark.slow
@pytest.mark.thorough
def test_stand_ins_with_sensor_ids_from_a_data_dir(cli, stand_ins):
    done = cli(*TASK, "--data-dir", "ids", "--method", "scp-ecoc", "--candidates", 2)
    result = check_run_and_timeline(cli, done, "ids/csh113/csh113.ann.txt")
    assert not any("sensor ids" in note for note in result["notes"])


@pytest.mark.slow
@pytest.mark.parametrize("stand_ins", ["simulated"], indirect=True)
def test_stand_ins_with_room_names_through_a_download(cli, stand_ins, published, web_folder):
    published("rooms")
    Path("space.yaml").write_text("methods: {home: {trees: 12}}")
    done = cli(*TASK, "--method", "home", "--space", "space.yaml")
    result = check_run_and_timeline(cli, done, "rooms/labeled/hh113.csv")
    assert "Fetching labeled_data.zip" in done.err
    assert any("UCI data set 506" in note for note in result["notes"])
    assert cli("data", "fetch").out.strip() == str(casas_homes.cached_path())
    assert web_folder.requests == ["/labeled_data.zip"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "layout", ["{}.csv", "{}/events.csv", "labeled/{}.csv", "csh{number}/csh{number}.ann.txt", "archive", "zip"]
)
def test_every_layout_of_a_data_dir(layout):
    Path("data").mkdir()
    for seed, name in enumerate(["hh102", "hh113"]):
        if layout in ("archive", "zip"):
            with zipfile.ZipFile("data/labeled_data.zip", "a") as bundle:
                bundle.writestr(f"labeled/{name}.csv", simulated.home_log(seed))
        else:
            path = Path("data", layout.format(name, number=name[2:]))
            path.parent.mkdir(exist_ok=True)
            path.write_text(simulated.home_log(seed))
    _, task = load_task(
        SearchOptions(task="hh102-hh113", data_dir="data/labeled_data.zip" if layout == "zip" else "data")
    )
    assert len(task.rows.home.events) == 6 * 360


def test_without_network_or_data_it_says_what_to_get_and_where_to_put_it(cli):
    done = cli(*TASK)
    assert done.status == 2
    assert all(
        part in done.err
        for part in ("http://127.0.0.1:9/labeled_data.zip", str(casas_homes.cached_path()), "--data-dir")
    )
    assert "not fetched" in cli("data", "list").out


def test_a_wrong_download_is_not_kept(cli, logs, published):
    path = published("logs")
    content = path.read_bytes()
    path.write_bytes(content[:-10])
    assert "SHA-256" in cli("data", "fetch").err
    path.unlink()
    assert "404" in cli("data", "fetch").err
    assert not any(casas_homes.cached_path().parent.iterdir())
    path.write_bytes(content)
    assert cli("data", "fetch", "casas").status == 0
    assert cli("data", "list").out.count("not fetched") == 1  # the reviews
    assert "Unknown home 'hh102'" in cli(*TASK).err


@pytest.mark.slow
def test_changing_a_folds_test_labels_changes_none_of_its_choices(logs):
    options = {"data_dir": "logs", "method": "scp-ecoc", "candidates": 4, "progress": False}
    first = search("old-new-home", **options)
    (day,) = first.result["folds"][-1]["test_days"]
    log = Path("logs/new-home.txt")
    lines = log.read_text().splitlines(keepends=True)
    log.write_text(
        "".join(line.replace("Cook", "Aardvark").replace("Work", "Cook") if day in line else line for line in lines)
    )
    second = search("old-new-home", **options)
    assert first.result["folds"][-1]["held_out"] > second.result["folds"][-1]["held_out"] + 0.3
    assert read_candidates(first.path) == read_candidates(second.path)
    pd.testing.assert_frame_equal(first.predict(log), second.predict(log))


def test_labelled_days_precede_their_fold(logs):
    _, task = load_task(SearchOptions(task="old-new-home", data_dir="logs", labelled_days=3))
    days = [
        [[int(day[-2:]) for day in split.details[key]] for key in ("labelled_days", "test_days")]
        for split in task.splits
    ]
    assert days == [[[5, 6, 7], [2, 3]], [[2, 3, 7], [4, 5]], [[3, 4, 5], [6]], [[4, 5, 6], [7]]]
    with pytest.raises(InputError, match="Use at most 4"):
        load_task(SearchOptions(task="old-new-home", data_dir="logs", labelled_days=5))


@pytest.mark.parametrize("n_days", [1, 2, 6])
def test_folds_are_whole_days_or_keep_ten_minutes_from_what_they_score(n_days):
    rows = np.arange(1440 * n_days)
    days = rows // 1440
    folds = time_folds(rows, days, 3)
    assert sorted(np.concatenate([fold.validation for fold in folds])) == rows.tolist()
    for fold in folds:
        assert len(fold.training) > len(rows) / 2
        if n_days < 3:
            assert np.abs(fold.training[:, None] - fold.validation).min() == 11
        else:
            assert not set(days[fold.training]) & set(days[fold.validation])


@pytest.mark.slow
@pytest.mark.parametrize(("test_fraction", "basis"), [(None, "outer_split"), (0.3, "test")])
def test_own_logs_with_one_labelled_day(logs, test_fraction, basis):
    lines = simulated.home_log(1, days=3).splitlines()
    Path("mine.txt").write_text("\n".join(line if "03-03" in line else line.rpartition(",")[0] for line in lines))
    run = search(source="logs/old.csv", target="mine.txt", method="scp-ova", candidates=2, test_fraction=test_fraction)
    assert run.result["basis"] == basis
    assert set(run.predict("mine.txt")["activity"]) == {*simulated.ROUTINE, "Other_Activity"}
