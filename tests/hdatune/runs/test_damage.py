"""`resume` notices a finished run's missing and damaged outputs, and makes them again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from hdatune import load_run, resume, search
from hdatune.runs import layout
from tests import simulated
from tests.conftest import ROOT, assert_one_message, outcome

OUTPUTS = [*layout.OUTPUTS, "folds/1/predictions.csv", layout.SIMILARITY_MATRIX]
RELEASE = ROOT / "tests" / "stored" / "v1"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    simulated.table(0, 10, 5).to_csv(folder / "source.csv", index=False)
    simulated.table(1, 12, 4, labelled=6).to_csv(folder / "target.csv", index=False)
    (folder / "space.yaml").write_text("methods: {lsdhtl-wia: {lambda: 0.1}, lda: }")
    files = {name: folder / file for name, file in [("source", "source.csv"), ("target", "target.csv")]}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hdatune.tuning.plan.DEAREST_SECONDS", 0)
        options = {"space": folder / "space.yaml", "test_fraction": 0.3, "executor": "inline", "progress": False}
        return search(**files, **options, out=folder / "run").path


@pytest.fixture
def run(finished, no_search):
    return shutil.copytree(finished, Path("run"))


def content(run):
    timeless = [layout.CANDIDATES, layout.BEST, layout.DETAILS, "folds/1/predictions.csv", layout.SIMILARITY_MATRIX]
    return outcome(run), [(run / name).read_text() for name in timeless]


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def edit(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_text()))))


def assert_mended(cli, run, finished, named):
    done = cli("resume", run)
    assert done.status == 0
    assert named in done.err.partition("Warning: ")[2].partition("\n")[0]
    assert content(run) == content(finished)
    assert "Warning" not in cli("resume", run).err


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        (name, harm)
        for name in OUTPUTS
        for harm in (cut, Path.unlink)
        if (name, harm) != (layout.CHECKSUMS, Path.unlink)
    ],
)
def test_an_output_that_is_cut_or_lost_is_made_again_without_a_search(name, harm, run, finished, cli):
    harm(run / name)
    assert_mended(cli, run, finished, "the model" if name.startswith("model") else name)


@pytest.mark.parametrize(
    ("name", "change", "named"),
    [
        ("model.json", lambda model: model | {"classes": model["classes"][1:]}, "the model"),
        ("result.json", lambda result: result | {"test": 0.123}, "result.json"),
        ("result.json", lambda result: {"format_version": 1}, "result.json"),
        ("details.json", lambda details: details | {"confusion": []}, "details.json"),
    ],
)
def test_an_edited_output_is_made_again(name, change, named, run, finished, cli):
    edit(run / name, change)
    assert_mended(cli, run, finished, named)


def test_a_torn_control_is_recorded_again(run, finished, cli):
    (run / layout.CANDIDATES).write_text((run / layout.CANDIDATES).read_text()[:-25])
    assert "has lost lines" in cli("resume", run).err
    assert outcome(run) == outcome(finished)


def test_files_that_were_only_saved_again_are_left_alone(run, cli):
    for file in layout.own_files(run):
        if file.suffix == ".json":
            file.write_text(json.dumps(json.loads(file.read_text()), indent=8))
        if file.suffix != ".npz":
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    before = [file.read_bytes() for file in layout.own_files(run)]
    assert cli("resume", run).err == ""
    assert [file.read_bytes() for file in layout.own_files(run)] == before


@pytest.mark.parametrize("name", ["result.json", "details.json", "model.json", "checksums.json", "best.yaml"])
@pytest.mark.parametrize("more", [[], ["--candidates", 99]])
def test_an_output_of_a_later_format_is_refused_even_beside_damage(name, more, run, cli):
    cut(run / "model.npz")
    (run / name).write_text('{"format_version": 99}')
    before = [file.read_bytes() for file in layout.own_files(run)]
    assert_one_message(cli("resume", run, *more), "has format 99")
    assert [file.read_bytes() for file in layout.own_files(run)] == before


@pytest.mark.parametrize("name", ["similarity.json", "settings.json"])
def test_no_other_model_is_fitted_when_an_input_is_lost(name, run, cli):
    cut(run / "model.npz")
    (run / name).unlink()
    assert_one_message(cli("resume", run), f"has lost {name}")


def test_other_commands_advise_resume(run, cli):
    for name in ("details.json", "result.json"):
        cut(run / name)
        assert_one_message(cli("report", run), "`hdatune resume` writes it again")


@pytest.mark.parametrize("name", ["table-run", "home-run", "linear-home-run"])
def test_a_sound_run_of_the_release_gets_only_its_report_and_needs_no_data(name, no_search):
    run = shutil.copytree(RELEASE / name, Path(name))
    with pytest.warns(UserWarning, match="report.html was missing"):
        resume(run, progress=False)
    assert all((run / file.name).read_bytes() == file.read_bytes() for file in (RELEASE / name).glob("*.*"))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The search began under", "ignore:.*missing numbers")
@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("model.npz", cut),
        ("model.json", lambda path: edit(path, lambda model: model | {"members": model["members"][:-1]})),
        ("result.json", lambda path: edit(path, lambda result: result | {"per_class": None})),
        ("folds/1/predictions.csv", cut),
    ],
)
def test_a_damaged_run_of_the_release_is_refitted(name, harm, no_search, monkeypatch):
    monkeypatch.setattr("hdatune.evaluation.finalists.FURTHEST_BEHIND", 100)  # as when it was stored
    shutil.copytree(RELEASE, ".", dirs_exist_ok=True)
    expected = load_run("table-run").predict("new.csv")
    harm(Path("table-run", name))
    with pytest.warns(UserWarning, match="The model is refitted"):
        mended = resume("table-run", progress=False)
    pd.testing.assert_frame_equal(mended.predict("new.csv"), expected, atol=2e-4)
