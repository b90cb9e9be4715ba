import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.main import get_command

import hdatune
from hdatune.cli import app
from hdatune.cli.options import method_names
from hdatune.models.registry import METHODS
from tests import simulated
from tests.conftest import HDATUNE, assert_one_message

OWN = "search --source source.csv --target target.csv"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("search", "Name a task"),
        ("search --task zer-fax", "Unknown task 'zer-fax'. Did you mean 'zer-fac'?"),
        ("search --task hh102_hh113", "Did you mean 'hh102-hh113'?"),
        ("search --task hh102-hh1133", "Did you mean 'hh102-hh113'?"),
        ("search --task hh102-hh102", "both hh102"),
        ("search --task hh102-hh113 --data-dir nowhere", "nowhere does not exist"),
        ("search --task hh102-hh113 --data-dir new.csv", "not a readable zip"),
        ("search --task zer-fac --target target.csv", "--target goes with your own data"),
        ("search --task zer-fac --labelled-days 2", "has no days"),
        ("search --task zer-fac --method scp_ecoc", "Unknown method 'scp_ecoc'. Did you mean 'scp-ecoc'?"),
        ("search --task zer-fac --space papr", "Did you mean 'paper'?"),
        ("search --task zer-fac --space paper --method lda", "has nothing for lda"),
        (
            "search --task zer-fac --metric f1",
            "--metric must be accuracy, macro_f1, balanced_accuracy or roc_auc, not 'f1'",
        ),
        ("search --task zer-fac --candidates 0", "--candidates must be a whole number from 1 to 1,000,000, not 0"),
        ("search --task zer-fac --time-limit nan", "--time-limit must be a number above 0"),
        ("search --task zer-fac --seed -1", "--seed must be"),
        ("search --task zer-fac --executor inlin", "Did you mean 'inline'?"),
        ("search --task zer-fac --executor inline --address auto", "--address goes with --executor ray"),
        ("search --task zer-fac --address 127.0.0.1:9", "No Ray cluster answers at 127.0.0.1:9"),
        ("search --task zer-fac --address http://127.0.0.1:9", "HOST:PORT"),
        ("search --task zer-fac --out new.csv", "is a file"),
        ("search --task zer-fac --out new.csv/run", "Cannot make the run folder"),
        ("search --task zer-fac --out . --overwrite", "not empty and is not a run"),
        ("search --target targt.csv", "targt.csv does not exist. Did you mean target.csv?"),
        ("search --target .", "is a folder"),
        ("search --source ./target.csv --target target.csv", "both source and target"),
        ("search --source home.txt --target target.csv", "home.txt is an event log"),
        (
            "search --source text.csv --target target.csv",
            "text.csv, line 2, column 'x0' (and 2 more such cells): 'high' is text",
        ),
        (f"{OWN} --label-column class", "Unknown label column 'class'"),
        (f"{OWN} --method lda --method tb --candidates 1", "too few to try each"),
        (f"{OWN} --test-fraction 1", "a number above 0 and below 1"),
        (f"{OWN} --test-fraction 0.01", "leaves no test row"),
        ("predict nowhere new.csv --out out.csv", "nowhere does not exist"),
        ("predict . new.csv --out out.csv", "is not a run"),
        (f"{OWN} --provider wikipdia", "Did you mean 'wikipedia'?"),
        (f"{OWN} --similarity none.csv", "none.csv does not exist"),
        (f"{OWN} --similarity new.csv", "needs exactly one row for each label of the source"),
        (f"{OWN} --similarity new.csv --provider wordnet", "--provider goes with counts"),
        (f"{OWN} --provider wikipedia --endpoint http://127.0.0.1:9 --offline", "lacks 6 counts"),
        ("ngd Sleep", "at least two labels"),
        ("ngd a b --counting word", "--counting must be words, all-words or phrase"),
        ("ngd a b --conversion exp", "Unknown conversion"),
        ("ngd a b --sharpness 0", "above 0"),
        ("ngd a b --endpoint http://127.0.0.1:9", "--endpoint needs a --provider"),
        ("ngd a b --provider index", "needs --endpoint FILE"),
        ("ngd a b --provider elasticsearch", "needs an --endpoint"),
        ("ngd cook eat --provider index --endpoint new.csv", "Cannot read the index"),
        ("ngd cook eat --provider index --endpoint none", "Cannot read the index"),
        ("counts index nowhere --out index", "not a folder with text files"),
        ("counts index . --out new.csv", "exists and is not an index"),
        ("counts index . --out index", "at least two documents"),
        ("counts refresh --provider serpapi --endpoint http://127.0.0.1:9", "has no counts from serpapi"),
        ("counts export new.csv", "new.csv exists"),
        ("data fetch cassas", "Did you mean 'casas'?"),
    ],
)
def test_a_mistake_gets_one_message_before_ray_starts(command, expected, cli, tables, no_search):
    Path("home.txt").write_text(simulated.home_log(0, days=1))
    simulated.table(0, 3, 2).assign(x0=["high"] * 3 + [1] * 6).to_csv("text.csv", index=False)
    before = sorted(Path().iterdir())
    assert_one_message(cli(*command.split()), expected)
    assert sorted(Path().iterdir()) == before


def test_mistakes_in_predict_lose_nothing(cli, tables):
    cli("search", "--target", "target.csv", "--method", "lda", "--out", "run")
    pd.read_csv("new.csv").drop(columns="x2").to_csv("short.csv", index=False)
    assert_one_message(cli("predict", "run", "short.csv", "--out", "out.csv"), "lacks 1 of the model's 4 columns: x2")
    assert_one_message(cli("predict", "run", "none.csv", "--out", "out.csv"), "none.csv does not exist")
    assert_one_message(cli("predict", "run", "new.csv", "--out", "./new.csv"), "is the input itself")
    assert_one_message(cli("predict", "run", "new.csv", "--out", "run/model.npz"), "is a file of the run")
    assert_one_message(cli("predict", "run", "new.csv", "--out", "run"), "Cannot write run")
    assert not Path("out.csv").exists()

    Path("run/model.npz").write_bytes(Path("run/model.npz").read_bytes()[:200])
    assert_one_message(cli("predict", "run", "new.csv", "--out", "out.csv"), "is damaged")
    Path("run/result.json").write_text('{"format_version": 99}')
    assert_one_message(cli("predict", "run", "new.csv", "--out", "out.csv"), "has format 99")


def test_methods(cli):
    methods = {method["name"]: method for method in json.loads(cli("methods", "--json").out)}
    assert set(methods) > {"scp-ova", "scp-ecoc", "lsdhtl-wia", "tb", "lda", "logistic", "extra-trees"}
    assert [name for name, method in methods.items() if method["homes_only"]] == ["home-alone", "home"]
    assert "lambda" in methods["lsdhtl-wia"]["parameters"]
    assert all(name in cli("methods").out for name in methods)


def commands(group, prefix=""):
    yield prefix
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, f"{prefix} {name}".strip())


@pytest.mark.parametrize("command", list(commands(get_command(app))))
def test_help_has_an_example_whose_options_exist(command, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 200)
    example = re.search(r"Example: hdatune (.*)", cli(*command.split(), "--help").out)[1].partition(" -- ")[0].split()
    assert example[: len(command.split())] == command.split()
    assert cli(*example, "--help").status == 0


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", ["resume", "report"]),
        ("homes i", ["inspect"]),
        ("search --tim", ["--timezone", "--time-limit"]),
        ("search --method scp", ["scp-ecoc", "scp-ova"]),
        ("predict --dates d", ["day-first"]),
    ],
)
def test_the_shell_completes(typed, offered):
    words = {"COMP_WORDS": f"hdatune {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = {**os.environ, "_HDATUNE_COMPLETE": "complete_bash", **words}
    assert subprocess.check_output(HDATUNE, env=environment, text=True).split() == offered


def test_the_shell_is_offered_every_method():
    assert method_names() == sorted(METHODS)


@pytest.mark.slow
def test_a_terminal_without_a_labels_script_or_with_its_codes_shows_escapes():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    Path("log").write_text("2020-01-01,08:00,Küche\x1b[31m,ON\n", encoding="utf-8")
    assert rb"K\xfcche\x1b[31m" in subprocess.check_output([*HDATUNE, "homes", "inspect", "log"], env=environment)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("hdatune.cli", ["numpy", "pydantic"]), ("hdatune.config", ["numpy"]), ("hdatune.api", ["ray"])],
)
def test_imports_stay_light(module, unwanted):
    code = f"import sys, {module}; print([name for name in {unwanted} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_every_public_name_loads():
    names = [name for name in hdatune.__all__ if name != "NO_EVIDENCE"]
    assert ([getattr(hdatune, name).__name__ for name in names], hdatune.NO_EVIDENCE) == (names, "No_Evidence")
