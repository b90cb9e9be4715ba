"""A description that no longer fits its arrays, or itself, is refused. The models of release 0.1 have no seal."""

import copy
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdatune import InputError, load_run, search
from hdatune.models.saving import SavedModel
from hdatune.models.seal import CHECKSUM, COPY, sealed
from hdatune.models.unsealed import _reads_just, _View
from tests.conftest import ROOT, assert_one_message

pytestmark = pytest.mark.filterwarnings("ignore:.*missing numbers")
RUNS = {"table-run": "new.csv", "home-run": "new", "linear-home-run": "new"}


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(ROOT / "tests" / "stored" / "v1", tmp_path, dirs_exist_ok=True)


def description(run):
    return json.loads(Path(run, "model.json").read_text())


def arrays(run):
    with np.load(Path(run, "model.npz")) as file:
        return dict(file)


def seal(run):
    np.savez(Path(run, "model.npz"), **sealed(description(run), arrays(run)))


def another(entry):
    if isinstance(entry, dict):
        return entry | {"name": "zzz"} if "name" in entry else entry
    return "zzz" if isinstance(entry, str) else 99


def edits(value, place=""):
    """Yield every copy with one entry removed, added or given another type, and where that is."""
    yield f"{place} retyped", [[1]] if isinstance(value, str | None) else "1"
    if isinstance(value, list):
        yield f"{place} added", [*value, another(value[-1])]
    if isinstance(value, list | dict):
        for key in value if isinstance(value, dict) else {0, len(value) - 1}:
            without = copy.copy(value)
            del without[key]
            yield f"{place}/{key} removed", without
            for where, edited in edits(value[key], f"{place}/{key}"):
                changed = copy.copy(value)
                changed[key] = edited
                yield where, changed


def unnoticed(run):
    passed, whole = set(), description(run)
    for where, edited in edits(whole):
        Path(run, "model.json").write_text(json.dumps(edited))
        try:
            SavedModel(Path(run)).load()
            passed.add(where)
        except InputError as error:
            assert "is damaged" in str(error) and "hdatune resume" in str(error) and "\n" not in str(error)
    return passed


@pytest.mark.slow
@pytest.mark.parametrize("run", RUNS)
def test_any_edit_of_a_sealed_description_is_noticed(run):
    seal(run)
    assert unnoticed(run) == set()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("run", "harmless"),
    [
        ("table-run", {"/input/id_columns added", "/input/id_columns/0 removed"}),
        # Its forests have too few splits to show how many sensors they were grown on.
        ("home-run", {"/input/sensors added"}),
        ("linear-home-run", {"/input/sensors added"}),
    ],
)
def test_edits_of_the_releases_descriptions_are_noticed(run, harmless):
    assert unnoticed(run) == harmless


@pytest.mark.parametrize("is_sealed", [False, True])
@pytest.mark.parametrize("run", RUNS)
def test_saving_a_description_again_is_no_damage(run, is_sealed):
    if is_sealed:
        seal(run)
    expected = load_run(run).predict(RUNS[run])
    text = json.dumps(description(run), indent="\t", sort_keys=True, ensure_ascii=False).replace(": 0.0,", ": 0,")
    Path(run, "model.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    pd.testing.assert_frame_equal(load_run(run).predict(RUNS[run]), expected)


def test_a_new_model_is_sealed(cli):
    search(target="target.csv", method="lda", candidates=1, out="run", progress=False)
    whole, saved = description("run"), arrays("run")
    predict = ["predict", "run", "new.csv", "--out", "out.csv"]
    for edit in ({"classes": whole["classes"][1:]}, {"classes": ["a", "b", "c"]}, {"temperature": 7}):
        Path("run/model.json").write_text(json.dumps(whole | edit))
        assert_one_message(cli(*predict), f"in: {next(iter(edit))}). `hdatune resume`")
    Path("run/model.json").write_text(json.dumps(whole))
    without = [{name: saved[name] for name in saved.keys() - {lost}} for lost in ("scaler_fill", COPY, CHECKSUM)]
    for changed in [*without, saved | {"offsets": saved["offsets"] + 1}]:
        np.savez("run/model.npz", **changed)
        assert_one_message(cli(*predict), "its arrays have changed")
    np.savez("run/model.npz", **saved)
    assert cli(*predict).status == 0


def test_a_forest_that_never_read_its_last_sensors_fits_only_if_they_were_silent():
    view = _View(features="slices", short_window=3, long_window=20, event_window=30, look_ahead=True, sensors=None)
    columns = 10 + np.arange(8 * 30).reshape(8, 30)
    # The last ten sensors fired only before the labelled day, so the blocks `last` and `after` still vary.
    splits = np.r_[columns[:, :20].ravel(), columns[2:5, 20:].ravel()].repeat(5)
    assert _reads_just(splits, 10 + 8 * 30, view)
    everywhere = columns.ravel().repeat(20)
    assert [_reads_just(everywhere, 10 + 8 * sensors, view) for sensors in (29, 30, 31, 60)] == [0, 1, 0, 0]
