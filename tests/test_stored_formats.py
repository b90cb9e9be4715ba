"""What each format version stored still opens, and means the same. scripts/keep_formats.py made the files."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdatune import InputError, label_similarity, load_run, resume
from hdatune.models import saving
from hdatune.models.heads import HEADS
from hdatune.runs import layout
from hdatune.tasks.homes import mapping_file
from hdatune.tuning.search_space import read_search_space
from hdatune.webdistance import cache, exchange, index
from searchspaces import loader
from tests import own_methods
from tests.conftest import ROOT, assert_one_message, read_candidates

VERSIONS = sorted((ROOT / "tests" / "stored").glob("v*"))
RUNS = {"table-run": "new.csv", "home-run": "new", "linear-home-run": "new"}
SINCE_2 = {"sites-run": "other-site.csv", "own-run": "new.csv"}
WIKI = {"provider": "mediawiki", "endpoint": "http://127.0.0.1:9/api.php", "offline": True}


@pytest.fixture(autouse=True, params=VERSIONS, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


def test_the_newest_format_has_its_files():
    modules = (saving, layout, mapping_file, cache, exchange, index, loader)
    assert f"v{max(module.FORMAT_VERSION for module in modules)}" in [folder.name for folder in VERSIONS]
    members = json.loads(Path("table-run/model.json").read_text())["members"]
    assert {member["head"] for member in members} == set(HEADS)


@pytest.mark.parametrize(
    ("stored", "run"),
    [(folder, run) for folder in VERSIONS for run in (RUNS if folder.name == "v1" else RUNS | SINCE_2)],
    indirect=["stored"],
    ids=lambda each: Path(each).name,
)
def test_a_run_predicts_the_same_and_has_a_report(run, cli, request):
    request.addfinalizer(own_methods.forget)
    assert cli("predict", run, (RUNS | SINCE_2)[run], "--out", "out.csv", *["--trust"] * (run == "own-run")).status == 0
    found, expected = (pd.read_csv(name, keep_default_na=False) for name in ("out.csv", f"{run}.csv"))
    pd.testing.assert_frame_equal(found, expected, atol=2e-4)
    assert cli("report", run).status == 0
    assert "To repeat this run" in Path(run, "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The search began under")
@pytest.mark.parametrize("run", ["table-run", "home-run"])
def test_a_run_can_be_extended(run):
    before, total = read_candidates(run), json.loads(Path(run, "settings.json").read_text())["candidates"]
    assert resume(run, candidates=total + 1, progress=False).result["tried"] == len(before)
    assert read_candidates(run)[: len(before)] == before


@pytest.mark.filterwarnings("ignore:The search began under")
@pytest.mark.parametrize("stored", VERSIONS[1:], indirect=True, ids=lambda folder: folder.name)
def test_two_tables_are_matched_as_they_were():
    """Otherwise the run's data would count as changed."""
    assert resume("sites-run", candidates=2, progress=False).result["method"] == "source-prior"


def test_spaces_and_a_mapping():
    space = read_search_space("space.yaml", []).space
    assert (space.sampler, space.methods["scp-ecoc"].defaults()) == ("random", {"code": "exhaustive", "gamma": 1})
    for run in RUNS:
        result = load_run(run).result
        assert list(read_search_space(f"{run}/best.yaml", []).space.methods[result["method"]].points()) == [
            result["params"]
        ]
    mapping = mapping_file.read_mapping(Path("mapping.yaml"))
    assert (mapping.source, mapping.sensors["bed"], mapping.activities["Shower"]) == ("old", "S1", "Shower")


def test_counts_give_the_same_similarities(cli):
    assert cli("counts", "import", "counts.json", "--cache", "imported.sqlite").status == 0
    for options, expected in (
        ({**WIKI, "cache": "counts.sqlite"}, "counts.csv"),
        ({**WIKI, "cache": "imported.sqlite"}, "counts.csv"),
        ({"provider": "index", "endpoint": "text.index"}, "index.csv"),
    ):
        found = label_similarity(["nap"], ["sleep", "long walk"], **options)
        pd.testing.assert_frame_equal(found, pd.read_csv(expected, index_col=0))


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("table-run/result.json", "predict table-run new.csv --out out.csv"),
        ("table-run/model.json", "predict table-run new.csv --out out.csv"),
        ("table-run/settings.json", "resume table-run"),
        ("table-run/details.json", "report table-run"),
        ("table-run/similarity.json", "report table-run"),
        ("space.yaml", "search --target target.csv --space space.yaml"),
        ("mapping.yaml", "search --source old --target new --mapping mapping.yaml"),
        ("counts.json", "counts import counts.json"),
        ("counts.sqlite", "counts list --cache counts.sqlite"),
        ("text.index", "ngd nap sleep --provider index --endpoint text.index"),
    ],
)
def test_a_file_from_a_later_version_is_refused_and_left_alone(file, command, cli, no_search):
    path = Path(file)
    if path.suffix == ".json":
        path.write_text(json.dumps({"format_version": 99, "all else": "is new"}))
    elif path.suffix == ".yaml":
        path.write_text("format_version: 99\nall else: is new\n")
    else:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    assert_one_message(cli(*command.split()), "has format 99, and this hdatune reads up to")
    assert path.read_bytes() == before


class LeavesATrace:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize("harm", [lambda array: np.array([LeavesATrace()]), np.zeros_like], ids=["pickle", "loop"])
def test_a_model_from_elsewhere_neither_runs_code_nor_hangs(harm):
    with np.load("home-run/model.npz") as file:
        arrays = dict(file)
    np.savez("home-run/model.npz", **arrays | {"own_children": harm(arrays["own_children"])})
    with pytest.raises(InputError, match="is damaged"):
        load_run("home-run").predict("new")
    assert not Path("unpickled").exists()


@pytest.mark.filterwarnings("ignore")
def test_a_run_reads_a_later_log_by_the_rules_that_it_was_made_under(request):
    """Under the first, a bed is off while it is unavailable. Under the second, a restart changes nothing."""
    events = pd.read_csv("new/events.csv", parse_dates=["timestamp"])
    moment = events["timestamp"][events["sensor"] == "S1"].iloc[0]
    restart = {"timestamp": moment + pd.to_timedelta([2, 8], "min"), "sensor": "S1", "value": ["unavailable", "ON"]}
    pd.concat([events, pd.DataFrame(restart)]).sort_values("timestamp").to_csv("later.csv", index=False)
    is_same = load_run("home-run").predict("later.csv").equals(load_run("home-run").predict("new"))
    assert is_same == (request.node.callspec.id != "v1")
