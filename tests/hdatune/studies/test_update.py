"""`ask` and `update`, and the data that a run keeps for them."""

import errno
import json
import os
import shutil
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hdatune
from hdatune import InputError
from hdatune.runs.folder import RunFolder
from hdatune.runs.kept import kept_answers
from tests import simulated
from tests.conftest import ROOT, assert_one_message

QUICK = {"progress": False, "executor": "inline"}
HOME_SPACE = "format_version: 1\nmethods: {home-alone: {trees: 4}}"
SENSORS = "sensor,room\nbed,bedroom\n"
NAP = "start,end,activity\n2020-03-04 15:00,2020-03-04 16:00,Nap\n"

pytestmark = pytest.mark.filterwarnings("ignore:New to the model")


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    """Two runs whose inputs are gone: a home's, from its first three days, and a table's, from Python."""
    folder = tmp_path_factory.mktemp("searched")
    (inputs := folder / "inputs").mkdir()
    simulated.home(inputs / "home", 1, days=4, labelled=[1])
    events = pd.read_csv(inputs / "home/events.csv")
    events[events["timestamp"] < "2020-03-05"].to_csv(inputs / "home/events.csv", index=False)
    events[events["timestamp"] > "2020-03-04"].to_csv(folder / "later.csv", index=False)
    events.to_csv(folder / "whole.csv", index=False)
    (inputs / "home/sensors.csv").write_text(SENSORS)
    (inputs / "space.yaml").write_text(HOME_SPACE)
    hdatune.search(
        target=inputs / "home", space=inputs / "space.yaml", out=folder / "home", no_simulation=True, **QUICK
    )
    target = simulated.table(1, 20, 4, labelled=8)
    hdatune.search(target=target, method="lda", candidates=2, test_fraction=0.25, out=folder / "table", **QUICK)
    shutil.rmtree(inputs)
    return folder


@pytest.fixture
def home(searched):
    Path("nap.csv").write_text(NAP)
    return shutil.copytree(searched / "home", Path("moved"))


@pytest.fixture
def table(searched):
    return shutil.copytree(searched / "table", Path("moved"))


def classes(run):
    return hdatune.load_run(run)._model[0].classes.tolist()


def contents(run):
    return {str(file): file.read_bytes() for file in run.rglob("*") if file.is_file()}


def answer(run, label, count=3):
    asked = hdatune.ask(run, count).assign(label=label)
    return asked, hdatune.update(run, asked)


def test_a_home_is_asked_and_answered_through_one_file(home, cli):
    before = hdatune.load_run(home).result
    assert "Sleep" in cli("ask", home, "--count", 3, "--out", "asked.csv").out
    asked = pd.read_csv("asked.csv", keep_default_na=False)
    assert (list(asked), list(asked["activity"])) == (["start", "end", "guess", "activity"], [""] * 3)

    asked.assign(activity=["Nap", "?", "SLEEP"]).to_csv("asked.csv", index=False)
    assert_one_message(cli("ask", home, "--out", "asked.csv"), "has answers that the run has not taken in (2)")
    assert "before 2 answers" in " ".join(cli("update", home, "--answers", "asked.csv").out.split())
    assert list(kept_answers(home)["activity"]) == ["Nap", "", "Sleep"]
    result = hdatune.load_run(home).result
    assert "Nap" in classes(home)
    assert "Nap" in (home / "report.html").read_text()
    assert (result["validation"], result["verdict"]) == (before["validation"], before["verdict"])

    assert cli("ask", home, "--out", "asked.csv").status == 0
    again = pd.read_csv("asked.csv")
    assert not set(again["start"]) & set(asked["start"])
    assert [each["start"] for each in json.loads((home / "details.json").read_text())["questions"]] == [*again["start"]]


def test_ask_replaces_no_other_file(home, searched, cli):
    log = shutil.copy(searched / "whole.csv", "log.csv")
    assert_one_message(cli("ask", home, "--out", log), "is not replaced")
    assert_one_message(cli("ask", home, "--out", home / "data" / "new.csv"), "is a file of the run")


def test_answers_that_are_unfilled_or_known_change_nothing(home):
    hdatune.update(home, "nap.csv")
    before = contents(home)
    with pytest.warns(UserWarning, match="no answer filled in"):
        hdatune.update(home, hdatune.ask(home))
    with pytest.warns(UserWarning, match="has already"):
        hdatune.update(home, "nap.csv")
    assert contents(home) == before


def test_an_answer_waits_for_its_events(home, searched):
    Path("nap.csv").write_text(NAP.replace("03-04", "03-05"))
    with pytest.warns(UserWarning, match="All the answers lie outside the log"):
        hdatune.update(home, "nap.csv")
    assert "Nap" not in classes(home)
    run = hdatune.update(home, events=pd.read_csv(searched / "later.csv"))
    assert "Nap" in classes(home)
    assert [file.read_text() for file in home.glob("data/updated/*/*/sensors.csv")] == [SENSORS]
    assert "before 1 answer and later events." in run.result["summary"]
    assert len(pd.read_parquet(*home.glob("data/updated/*/*/events.parquet"))) == len(
        pd.read_csv(searched / "whole.csv")
    )


def test_the_kept_data_is_private_and_may_be_deleted(home, searched):
    hdatune.update(home, "nap.csv", events=searched / "later.csv")
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [home / "data", *home.glob("data/**/*")])
    shutil.rmtree(home / "data")
    before = contents(home)
    assert "Nap" in set(hdatune.resume(home, **QUICK).predict(searched / "whole.csv")["activity"])
    assert contents(home) == before
    assert kept_answers(home) is None


def test_a_failed_update_leaves_the_run_as_it_was(table, monkeypatch):
    answer(table, "cat")
    before = contents(table)

    def fill_disk(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(np, "savez_compressed", fill_disk)
    with pytest.raises(InputError, match=r"No space left on device\. The run is unchanged"):
        answer(table, "yak")
    assert contents(table) == before
    with RunFolder.open(table), pytest.raises(InputError, match="Another process"):
        answer(table, "yak")


def test_an_update_that_is_killed_at_any_step_leaves_one_whole_model(table, monkeypatch):
    """A kill leaves what the disk has at that moment, so the run is copied before each renaming."""
    answer(table, "emu")
    moments = []

    def copying(rename):
        def renamed(*arguments):
            moments.append(shutil.copytree(table, Path(f"killed-{len(moments)}")))
            return rename(*arguments)

        return renamed

    with monkeypatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(os, name, copying(getattr(os, name)))
        answer(table, "yak")
    seen = set()
    for run in moments:
        seen.add(is_new := "yak" in classes(run))
        assert list(kept_answers(run)["label"]) == ["emu"] * 3 + ["yak"] * 3 * is_new
        assert hdatune.resume(run, **QUICK).result["update"]["answers"] == 3 + 3 * is_new
        assert not list(run.glob("data/.*"))
    assert seen == {False, True}


@pytest.mark.parametrize("candidates", [None, 3])
def test_resume_keeps_the_updates_when_it_repairs_or_extends(table, candidates):
    answer(table, "yak")
    (table / "model.npz").unlink()
    with pytest.warns(UserWarning, match="Missing or damaged"):
        run = hdatune.resume(table, candidates=candidates, **QUICK)
    assert "yak" in classes(table)
    assert run.result["summary"].count("before 3 answers") == 1
    assert json.loads((table / "settings.json").read_text())["target"] == "<DataFrame>"


def test_a_table_is_asked_for_its_own_unlabelled_rows(table):
    target, tested = simulated.table(1, 20, 4, labelled=8), pd.read_csv(table / "folds/1/predictions.csv")["row"]
    asked = hdatune.ask(table, 1000)
    assert sorted(asked["row"] - 1) == list(target.index[target["label"].isna()])
    assert (asked.iloc[:, 1:-1].to_numpy() == target.iloc[asked["row"] - 1, :-1].to_numpy()).all()

    run = hdatune.update(table, pd.DataFrame({"row": [tested[0], asked["row"][0]], "label": ["leak", "yak"]}))
    assert "yak" in classes(table)
    assert "leak" not in classes(table)
    assert f"Answers for rows of the test part are not used: {tested[0]}." in run.result["notes"]


def test_overwriting_saves_only_the_answers_that_would_be_lost(table):
    asked, _ = answer(table, "yak")
    search = {"target": simulated.table(1, 20, 4, labelled=8), "method": "lda", "candidates": 1, "out": table}
    with pytest.warns(UserWarning, match="had 3 answers that this one lacks"):
        hdatune.search(**search, overwrite=True, **QUICK)
    assert kept_answers(table) is None
    hdatune.search(**search, answers=table / "data/replaced-answers-1.csv", overwrite=True, **QUICK)
    assert list(kept_answers(table)["row"]) == list(asked["row"])
    assert "yak" in classes(table)


def test_a_run_of_the_first_release_takes_its_data_as_resume_does():
    stored = ROOT / "tests/stored/v1"
    run, data = shutil.copytree(stored / "table-run", Path("run")), {"target": stored / "target.csv"}
    with pytest.raises(InputError, match="keeps no data"):
        hdatune.ask(run)
    data["source"] = stored / "source.csv"
    hdatune.update(run, hdatune.ask(run, 2, **data).assign(label="yak"), **data)
    assert "yak" in classes(run)
    assert len(hdatune.ask(run, 2)) == 2


@pytest.mark.slow
def test_sources_and_mappings_are_kept_and_new_names_compared(homes, quick_controls):
    Path("space.yaml").write_text(HOME_SPACE.replace("home-alone", "home"))
    Path("mapping.yaml").write_text("source: old\nactivities: {Shower: Wash}")
    options = {"space": "space.yaml", "mapping": "mapping.yaml", "test_fraction": 0.3, "no_simulation": True}
    run = hdatune.search(source="old", target="new", **options, **QUICK)
    for folder in ("old", "new"):
        shutil.rmtree(folder)
    Path("mapping.yaml").unlink()
    Path("nap.csv").write_text(NAP.replace("03-04", "03-02"))
    assert {"Wash", "Nap"} <= set(hdatune.update(run, "nap.csv").result["update"]["classes"])


def test_a_built_in_task_is_refused(table):
    settings = json.loads((table / "settings.json").read_text())
    (table / "settings.json").write_text(json.dumps(settings | {"task": "zer-fac"}))
    with pytest.raises(InputError, match="built-in task zer-fac"):
        hdatune.ask(table)


@pytest.mark.slow
def test_data_frames_are_a_home_in_their_own_zone():
    spans = simulated.home("home", 1, days=2)
    events = pd.read_csv("home/events.csv", parse_dates=["timestamp"])
    zoned = events.assign(timestamp=events["timestamp"].dt.tz_localize("Asia/Tokyo"))
    Path("space.yaml").write_text(HOME_SPACE)
    given = {"activities": spans[spans["end"] < "2020-03-03"], "answers": spans[-1:].assign(activity="Nap")}
    run = hdatune.search(target=zoned, **given, space="space.yaml", no_simulation=True, **QUICK)
    assert "Nap" in classes(run.path)
    timeline = run.predict(zoned.assign(timestamp=zoned["timestamp"].dt.tz_convert("UTC")))
    pd.testing.assert_frame_equal(timeline, run.predict("home/events.csv"))
    assert str(hdatune.ask(run)["start"].dt.tz) == "Asia/Tokyo"
