"""Searches that are cut short, resumed and extended."""

import errno
import json
import math
import shutil
from pathlib import Path

import pandas as pd
import pytest

from hdatune import InputError, load_run, resume, search
from hdatune.executors.base import Executor, Results
from hdatune.executors.inline import InlineExecutor
from hdatune.models.candidate import Trial
from hdatune.runs import folder as run_folder
from hdatune.runs import journal
from hdatune.runs.folder import RunFolder
from hdatune.tuning.plan import Budget
from hdatune.tuning.scheduler import Scheduler
from searchspaces import load_space
from tests import simulated
from tests.conftest import assert_one_message, outcome, read_candidates
from tests.executors import failing_after

pytestmark = pytest.mark.usefixtures("tables", "quick_controls")
OPTIONS = {"source": "source.csv", "target": "target.csv", "method": "scp-ecoc", "test_fraction": 0.25}


class Killed(BaseException):
    """Like SIGKILL, it lets the search save nothing."""


def own(out, **options):
    return search(**{**OPTIONS, "candidates": 60, "out": out, "progress": False, **options})


@pytest.fixture
def cut_short(use_executor):
    def run(batches, work, error=Killed):
        use_executor(failing_after(batches, error))
        with pytest.raises(error):
            work()
        use_executor(InlineExecutor)

    return run


def resume_and_list(run, **options):
    """Return the resumed run, and the ids of the candidates that were run for it."""
    ids = []

    class Listing(InlineExecutor):
        def run(self, workload):
            for event in super().run(workload):
                ids.extend(trial.id for trial in getattr(event, "trials", []))
                yield event

    return resume(run, **options, executor=Listing, progress=False), ids


@pytest.mark.slow
@pytest.mark.parametrize("batches", [0, 1, 7, 14])
def test_a_resumed_search_repeats_nothing_and_ends_as_an_unbroken_one(batches, cut_short):
    whole = own("whole")
    cut_short(batches, lambda: own("run"))
    recorded = {line["id"] for line in read_candidates("run")}
    assert bool(recorded) == bool(batches)
    resumed, validated = resume_and_list("run")
    assert outcome(resumed.path) == outcome(whole.path)
    assert sorted([*recorded, *validated]) == [line["id"] for line in read_candidates("whole")[:-1]]


@pytest.mark.slow
@pytest.mark.thorough
def test_homes_and_outer_folds_resume_from_another_folder(homes, cut_short, monkeypatch):
    Path("space.yaml").write_text("methods: {home: {trees: 6, hour_weight: {uniform: [0, 1]}}, home-alone: {trees: 6}}")
    options = {"source": "old", "target": "new", "space": "space.yaml", "candidates": 3, "progress": False}
    whole = search(**options, out="whole")
    cut_short(6, lambda: search(**options, out="run"))
    Path("space.yaml").unlink()
    monkeypatch.setattr("hdatune.tasks.label_similarity.measure", lambda *_: pytest.fail("labels were counted again"))
    monkeypatch.chdir("old")
    assert outcome(resume("../run", progress=False).path) == outcome(whole.path)

    activities = Path("../new/activities.csv")
    activities.write_text(activities.read_text().replace("Sleep", "Nap"))
    with pytest.raises(InputError, match=r"has changed .*: target\."):
        resume("../run", candidates=4)


@pytest.mark.slow
@pytest.mark.parametrize("damage", [lambda text: text[:-25], lambda text: text[:-1], lambda text: "\0\0" + text[2:]])
def test_a_torn_line_is_run_again(damage, cut_short):
    cut_short(7, lambda: own("run"))
    Path("run/candidates.jsonl").write_text(damage(Path("run/candidates.jsonl").read_text()))
    assert outcome(resume("run", progress=False).path) == outcome(own("whole").path)


@pytest.mark.slow
def test_ctrl_c_leaves_the_best_model_so_far(cli, use_executor):
    use_executor(failing_after(5, KeyboardInterrupt))
    done = cli("search", "--task", "fac-zer", "--method", "scp-ova", "--candidates", 30, "--out", "run")
    use_executor(InlineExecutor)
    assert done.status == 130
    assert "The best model so far is in run. `hdatune resume run` goes on." in done.err
    result = load_run("run").result
    assert result["validation"] == max(line["score"] for line in read_candidates("run") if line["role"] == "transfer")
    assert result["tried"] < result["planned"]
    assert "An interruption ended the search" in result["notes"][-1]
    assert json.loads(cli("resume", "run", "--json").out)["candidates"]["transfer"] == 30
    assert outcome("run") == outcome(search("fac-zer", method="scp-ova", candidates=30, progress=False).path)


def test_ctrl_c_before_any_candidate_leaves_a_folder_that_may_be_used_again(cut_short):
    cut_short(0, lambda: own("run"), KeyboardInterrupt)
    with pytest.raises(InputError, match="hdatune resume"):
        load_run("run")
    assert own("run", method="lda").result["method"] == "lda"


@pytest.mark.slow
def test_an_extended_search_keeps_its_records_and_goes_where_a_longer_one_would():
    own("run", candidates=30)
    before = read_candidates("run")
    extended, validated = resume_and_list("run", candidates=60)
    after = read_candidates("run")
    assert after[: len(before)] == before
    assert after[-1]["role"] == "shuffled_source"
    assert sorted(validated) == [line["id"] for line in after[len(before) : -1]]

    def transfer(lines):
        return [(line["params"], line["fold_scores"]) for line in lines if line["role"] == "transfer"]

    whole = own("whole")
    assert transfer(after) == transfer(read_candidates("whole"))
    assert [extended.result[key] for key in ("params", "test")] == [whole.result[key] for key in ("params", "test")]
    with pytest.raises(InputError, match="has 60 already"):
        resume("run", candidates=10)


def test_a_finished_search_is_left_as_it_is_and_a_whole_grid_cannot_grow(cli):
    Path("space.yaml").write_text("methods: {scp-ecoc: {alpha_t: [1, 2]}}")
    own("run", space="space.yaml", candidates=None)
    before = Path("run/result.json").read_text()
    assert cli("resume", "run").status == 0
    assert_one_message(cli("resume", "run", "--candidates", 5), "every point of its space")
    assert Path("run/result.json").read_text() == before


@pytest.mark.slow
def test_a_search_that_its_time_limit_ended_goes_on():
    assert own("run", time_limit=1e-6).result["candidates"]["transfer"] == 1
    assert outcome(resume("run", time_limit=math.inf, progress=False).path) == outcome(own("whole").path)
    assert json.loads(Path("run/settings.json").read_text())["time_limit"] == 1e-6


@pytest.mark.slow
def test_a_finished_run_that_has_lost_lines_is_mended():
    before, records = outcome(own("run").path), Path("run/candidates.jsonl")
    records.write_text(records.read_text()[:5000])
    assert outcome(resume("run", progress=False).path) == before


def test_one_quick_candidate_does_not_swell_the_next_batch():
    space = load_space("paper").methods["scp-ova"]
    plan = [Budget("scp-ova", "transfer", space, False, True, 500, seconds=6, ids=(range(500),))]
    scheduler = Scheduler(plan, [5], 0, [{}], math.inf)
    for status in ("failed", "ok", "ok"):
        (candidate,) = (batch := scheduler.next_batch(1)).candidates
        scheduler.tell(batch, [Trial.of(candidate, status, seconds=0.002)])
    for _ in range(4):
        assert scheduler.lose(scheduler.next_batch(1), with_its_node=True) == []


@pytest.mark.slow
@pytest.mark.parametrize(("file", "name"), [("source.csv", "source 1"), ("target.csv", "target")])
def test_changed_input_is_noticed_but_saving_it_again_is_no_change(file, name, cut_short, cli):
    cut_short(3, lambda: own("run"))
    table, recorded = pd.read_csv(file, dtype=str), read_candidates("run")
    table.assign(x0=["7", *table["x0"][1:]]).to_csv(file, index=False)
    assert_one_message(cli("resume", "run"), f"began: {name}.")
    assert read_candidates("run") == recorded
    table.to_csv(file, index=False, sep=";", lineterminator="\r\n")
    assert cli("resume", "run").status == 0


def test_data_from_python_or_that_has_moved_is_given_again(cut_short, cli):
    target = simulated.table(1, 20, 4, labelled=8)
    cut_short(3, lambda: own("run", target=target))
    assert_one_message(cli("resume", "run"), "The target came from Python")
    shutil.move("source.csv", "moved.csv")
    with pytest.raises(InputError, match=r"source\.csv does not exist"):
        resume("run", target=target)
    assert resume("run", source="moved.csv", target=target, progress=False).result["candidates"]["transfer"] == 60


def test_a_second_process_on_a_run_is_refused(cut_short, cli):
    cut_short(3, lambda: own("run"))
    with RunFolder.open(Path("run")):
        assert_one_message(cli("resume", "run"), "Another process is working on run")
        with pytest.raises(InputError, match="Another process"):
            own("run", overwrite=True)
    assert_one_message(cli("resume", "nowhere"), "does not exist")
    assert_one_message(cli("resume", "."), "is not a run")
    assert_one_message(cli("resume", "n" * 300), "File name too long")


@pytest.mark.slow
def test_a_full_disk_loses_nothing(monkeypatch):
    def append(path, records):
        if path.stat().st_size < 4000:
            return original(path, records)
        with path.open("a") as file:
            file.write('{"id": 4')
        raise OSError(errno.ENOSPC, "No space left on device")

    original = journal.append
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"No space left.*hdatune resume"):
        patch.setattr(journal, "append", append)
        own("run")
    assert outcome(resume("run", progress=False).path) == outcome(own("whole").path)


@pytest.mark.slow
@pytest.mark.parametrize("replacing", [False, True])
def test_a_kill_while_the_model_is_put_in_place_is_mended(replacing, monkeypatch):
    def move_some(stage, folder):
        if not (stage / "result.json").exists():
            return original(stage, folder)
        for name in ("candidates.jsonl", "model.json"):
            (stage / name).replace(folder / name)
        raise Killed

    if replacing:
        own("run", method="lda")
    original = run_folder._move
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(run_folder, "_move", move_some)
        own("run", overwrite=True)
    with pytest.raises(InputError, match="has not finished"):
        load_run("run")
    assert outcome(resume("run", progress=False).path) == outcome(own("whole").path)
    assert not list(Path("run").glob("*.partial"))


@pytest.mark.slow
def test_an_interrupted_replacement_spares_the_old_run_until_it_is_resumed(cut_short):
    own("run", method="lda")
    cut_short(5, lambda: own("run", overwrite=True), KeyboardInterrupt)
    assert [load_run(each).result["method"] for each in ("run", "run/replacement.partial")] == ["lda", "scp-ecoc"]
    assert resume("run", progress=False).result["method"] == "scp-ecoc"


@pytest.mark.slow
def test_a_lost_batch_runs_again_and_only_a_candidate_that_always_kills_fails():
    class WithDeaths(Executor):
        def run(self, workload):
            scheduler, lost = workload.scheduler(), 0
            while batch := scheduler.next_batch(1):
                if 40 in [each.id for each in batch.candidates] or not lost:
                    trials, lost = scheduler.lose(batch), lost + 1
                else:
                    scheduler.tell(batch, trials := batch.run(workload.fitter))
                yield Results(batch.split, trials, None, None)
            assert lost == 4

    healthy = read_candidates(own("healthy", candidates=48).path)
    lines = read_candidates(own("run", candidates=48, executor=WithDeaths).path)
    assert (lines[40]["status"], lines[40]["params"]) == ("failed", healthy[40]["params"])
    assert lines[:40] + lines[41:-1] == healthy[:40] + healthy[41:-1]
