"""`score`, `summary` and `predict` on data that comes after the search."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from hdatune import NO_EVIDENCE, InputError, load_run, search, update
from hdatune.evaluation.learnt import describe_learnt, was_learnt
from hdatune.tasks.tables.schema import TableRows
from hdatune.tasks.tables.splits import table_split
from hdatune.tasks.task import Labels, Task
from tests import simulated
from tests.conftest import ROOT, assert_one_message

STORED = ROOT / "tests" / "stored" / "v1"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("later")
    simulated.home(folder / "whole", 1, days=5)
    simulated.home(folder / "home", 1, days=5, labelled=[0])
    events = pd.read_csv(folder / "home/events.csv")
    events[~events["timestamp"].between("2020-03-04 10", "2020-03-05 18")].to_csv(folder / "outage.csv", index=False)
    simulated.table(1, 20, 4, labelled=8, noise=3).rename(columns={"label": "kind"}).to_csv(
        folder / "t.csv", index=False
    )
    quick = {"candidates": 1, "executor": "inline", "progress": False}
    (folder / "space.yaml").write_text("methods: {home-alone: {trees: 6}}")
    search(target=folder / "home", space=folder / "space.yaml", out=folder / "run", **quick)
    search(target=folder / "t.csv", label_column="kind", method="lda", out=folder / "table-run", **quick)
    return folder


@pytest.fixture(autouse=True)
def copied(runs, tmp_path):
    shutil.copytree(runs, tmp_path, dirs_exist_ok=True)


def test_a_table_is_scored_on_the_rows_that_the_model_has_not_learnt_from(cli):
    table = simulated.table(1, 20, 4, noise=3).rename(columns={"label": "Kind"})
    table.iloc[::-1, ::-1].to_csv("all.csv", index=False, sep=";", decimal=",")
    scores, unseen = json.loads(cli("score", "table-run", "all.csv", "--json").out), table[24:]
    guess = load_run("table-run").predict(unseen)["prediction"]
    assert (scores["rows"], scores["left_out"]) == (36, 24)
    assert scores["score"] == pytest.approx((guess == unseen["Kind"]).mean())
    assert scores["macro_f1"] == pytest.approx(f1_score(unseen["Kind"], guess, average="macro"))
    assert scores["intervals"]["accuracy"]["low"] < scores["accuracy"] < scores["intervals"]["accuracy"]["high"]
    assert_one_message(cli("score", "table-run", "t.csv"), "learnt from all 24")


def test_a_label_in_another_case_is_matched_and_a_misspelt_one_is_named(cli):
    simulated.table(5, 5, 4).assign(label=["Ant", "Ant", "gant"] * 5).to_csv("ants.csv", index=False)
    scores = json.loads(cli("score", "table-run", "ants.csv", "--label-column", "label", "--json").out)
    assert scores["unknown_labels"] == ["gant"]
    assert all(part in " ".join(scores["notes"]) for part in ("Ant as ant", "write 'gant' as 'ant'"))


def test_rows_that_are_equal_by_chance_are_scored():
    ours, others = (TableRows(np.random.default_rng(seed).integers(0, 2, (80, 2)).astype(float), {}) for seed in (0, 1))
    split = table_split(ours.matrix, Labels.of(["a", "b"] * 40), np.arange(80), None, 0)
    learnt = describe_learnt(Task("t", "accuracy", "none", [], [split], ours, None, []))
    assert (was_learnt(learnt, ours).sum(), was_learnt(learnt, others).sum()) == (80, 0)


def test_a_home_is_scored_on_its_other_days_as_its_timeline_has_them(cli):
    run = load_run("run")
    scores = run.score("home/events.csv", activities="whole/activities.csv")
    timeline = run.predict("home")
    first, last = timeline["start"].iloc[0], timeline["end"].iloc[-1]
    assert scores["left_out"] == (pd.Timestamp("2020-03-03") - first) / pd.Timedelta("1min")
    assert scores["rows"] == (last - pd.Timestamp("2020-03-03")) / pd.Timedelta("1min")
    truth = pd.read_csv("whole/activities.csv", parse_dates=["start", "end"]).query("start >= '2020-03-03'")
    recalls = {each["label"]: each["recall"] for each in scores["per_class"]}
    assert recalls["Cook"] == pytest.approx(simulated.recalls(timeline, truth)["Cook"])
    assert f"whole episodes is {100 * scores['episode_f1']:.1f}%" in cli("score", "run", "whole").out
    assert_one_message(cli("score", "run", "home"), "learnt from all")
    assert_one_message(cli("score", "run", "outage.csv"), "no labels")


@pytest.mark.filterwarnings("ignore:.*missing numbers")
def test_a_run_of_the_first_release_is_scored_as_fairly_as_it_can_be():
    for run, data in (("home-run", "new"), ("table-run", "target.csv")):
        with pytest.raises(InputError, match="learnt from all"):
            load_run(STORED / run).score(STORED / data)
    table = pd.read_csv(STORED / "target.csv")
    assert "too old to know" in load_run(STORED / "table-run").score(table)["notes"][0]


def test_a_night_past_midnight_does_not_make_the_next_day_count():
    spans = ["2020-03-04 12:00,2020-03-04 13:00,Cook", "2020-03-04 23:00,2020-03-05 06:00,Sleep"]
    Path("day.csv").write_text("\n".join(["start,end,activity", *spans]))
    with pytest.warns(UserWarning, match="partly labelled"):
        assert load_run("run").score("home/events.csv", activities="day.csv")["rows"] == 1440 + 360


def test_an_outage_is_told_in_the_timeline_the_summary_and_the_page(cli):
    done = cli("predict", "run", "outage.csv", "--out", "out.csv", "--page", "days.html")
    ((start, end, _, confidence),) = pd.read_csv("out.csv").query("activity == @NO_EVIDENCE").to_numpy()
    assert (start[:13], end[:13], confidence) == ("2020-03-04T08", "2020-03-05T18", 0)
    assert f"from {start[:16]} to {end[:16]}".replace("T", " ") in done.err
    assert f'title="{NO_EVIDENCE}, {start[11:16]}–00:00"' in Path("days.html").read_text(encoding="utf-8")
    done = cli("summary", "run", "outage.csv", "--out", "days.csv")
    assert all(words in done.out for words in ("No evidence for 18 h", "Slept 6 h", "no medical or emergency device"))
    assert (pd.read_csv("days.csv")["no_evidence_hours"] > 0).tolist() == [False, False, True, True, False]


def test_an_answer_is_seen_in_the_timeline_and_the_page_and_is_not_scored():
    before, events = load_run("run").score("whole"), pd.read_csv("home/events.csv")
    answer = [pd.Timestamp("2020-03-05 03:00"), pd.Timestamp("2020-03-05 03:04"), "Cook"]
    run = update("run", pd.DataFrame([answer], columns=["start", "end", "activity"]))
    timeline = run.predict(events)
    assert [*answer, 1] in timeline.to_numpy().tolist()
    assert run.score(events, activities=["whole/activities.csv"])["left_out"] == before["left_out"] + 4
    for page in (run.page(timeline), Path("run/report.html").read_text(encoding="utf-8")):
        assert 'title="Cook, 03:00–03:04"' in page.partition('aria-label="answered">')[2].partition("</span>")[0]


@pytest.mark.filterwarnings("ignore:No sensor gave")
def test_until_cuts_the_timeline_or_carries_it_on(cli):
    run = load_run("run")
    whole, cut = run.predict("outage.csv"), run.predict("outage.csv", until="2020-03-04 12:00")
    pd.testing.assert_frame_equal(cut[:-1], whole[: len(cut) - 1])
    assert cut.iloc[-1].tolist()[1:3] == [pd.Timestamp("2020-03-04 12:00"), NO_EVIDENCE]
    before = pd.Timestamp.now().floor("min")
    assert before <= run.predict("home", until="now")["end"].iloc[-1] <= pd.Timestamp.now()
    days = json.loads(cli("summary", "run", "home", "--json", "--until", "2020-03-09").out)["days"]
    assert (days[-1]["day"], days[-1]["no_evidence_hours"]) == ("2020-03-08", 24)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("predict table-run t.csv --out out.csv --until now", "--until goes with homes"),
        ("predict table-run t.csv --page out.html", "goes with homes"),
        ("summary table-run t.csv", "goes with homes"),
        ("score table-run t.csv --activities whole/activities.csv", "goes with homes"),
        ("score run whole --label-column kind", "goes with tables"),
        ("predict run home", "--out"),
        ("predict run home --page run/report.html", "a file of the run"),
        ("predict run home --page outage.csv", "ends in .html"),
        ("summary run outage.csv --out outage.csv", "the input itself"),
        ("summary run home --out - --json", "Give one of them"),
    ],
)
def test_what_cannot_be_done_gets_one_message(command, cause, cli):
    assert_one_message(cli(*command.split()), cause)


@pytest.mark.slow
def test_a_gap_of_weeks_in_the_log_of_a_search_is_in_its_report_whatever_the_method(quick_controls):
    events = pd.read_csv("home/events.csv", parse_dates=["timestamp"])
    events.loc[events["timestamp"] >= "2020-03-05", "timestamp"] += pd.Timedelta("14D")
    events.to_csv("home/events.csv", index=False)
    search(target="home", method="lda", causal=True, candidates=1, out="gap", progress=False)
    page = Path("gap/report.html").read_text(encoding="utf-8")
    assert page.count(f'title="{NO_EVIDENCE}, 00:00–00:00"') == 13
    assert page.count("<span>No evidence for 24 h.") == 13
