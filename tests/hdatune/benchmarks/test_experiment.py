"""`benchmark digits`, `reviews` and `casas`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hdatune.benchmarks.papers import CASAS, PAPERS, published
from hdatune.benchmarks.tables import PaperTable
from hdatune.executors.inline import InlineExecutor
from tests import simulated
from tests.conftest import assert_one_message
from tests.executors import failing_after

pytestmark = pytest.mark.usefixtures("quick_controls")
DIGITS = ["benchmark", "digits", "--quick", "--method", "scp-ecoc", "--method", "hemap", "--out", "out"]


def test_every_published_figure_has_a_place_in_a_table():
    cells = {(task, method) for paper in PAPERS.values() for task in paper.tasks for method in paper.methods}
    figures = published().set_index(["task", "method"])["mean"]
    assert set(figures.index) <= cells
    assert figures["zer-fac", "scp-ecoc"] == 90.4
    assert figures[:, "scp-ecoc"].drop("zer-fac").mean() == pytest.approx(80.7, abs=0.05)


@pytest.mark.slow
def test_the_digits_give_a_table_and_figures_and_go_on_after_an_interruption(cli, use_executor):
    use_executor(failing_after(1, KeyboardInterrupt))
    assert "The same command goes on" in cli(*DIGITS).err
    use_executor(InlineExecutor)
    assert cli(*DIGITS).status == 0
    first = Path("out/runs/zer-fac/seed-0/candidates.jsonl").read_text()
    done = cli(*DIGITS, "--runs", 2)
    assert Path("out/runs/zer-fac/seed-0/candidates.jsonl").read_text() == first

    results = [json.loads(file.read_text()) for file in Path("out").glob("runs/*/*/result.json")]
    scores = [
        100 * best["held_out"]
        for each in results
        for best in each["best_by_method"]
        if best["method"] == "hemap" and best["role"] == "transfer"
    ]
    assert done.out == Path("out/table.md").read_text(encoding="utf-8")
    assert "| task | scp-ecoc | hemap | chosen target-only | shuffled source |" in done.out
    assert f"| {np.mean(scores):.1f} ± {np.std(scores, ddof=1):.1f} |" in done.out
    assert "| published | 90.4 ± 0.5 | 84.2 ± 0.9 | - | - |" in done.out
    assert "whichever of several models without the source won validation" in done.out
    assert cli("compare", "out", "--format", "csv").out.count("\nzer-fac,") == 4
    assert "The SCP paper chose its parameters on test accuracy" in done.out
    assert r"90.4 $\pm$ 0.5" in Path("out/table.tex").read_text()
    assert pd.read_csv("out/table.csv")["tests"].tolist() == [2] * 4
    curves = pd.read_csv("out/figures.csv").set_index(["varied", "value"])["mean"]
    assert len(curves) == 5 * 5 + 2 * 5 + 2
    assert curves["ova"].item() > 85 > curves["code_length_same_gamma", 10]
    assert curves["eta", 0.1] == curves["gamma", 10] == curves["exhaustive"].item() > 85
    assert all("<svg" in Path(f"out/figure-{number}.svg").read_text(encoding="utf-8") for number in (1, 2))
    assert_one_message(cli(*DIGITS, "--candidates", 3), "out has runs with candidates 2")


@pytest.mark.slow
@pytest.mark.thorough
def test_any_homes_give_a_table_of_errors_over_four_folds(cli):
    Path("homes").mkdir()
    for seed, name in enumerate(["flat", "cottage"]):
        simulated.home(f"homes/{name}", seed)
    done = cli("benchmark", "casas", "flat", "cottage", "--data-dir", "homes", "--quick", "--method", "scp-ova")
    table = pd.read_csv("runs/benchmark-casas-quick/table.csv").set_index(["task", "method"])
    result = json.loads(Path("runs/benchmark-casas-quick/runs/cottage-flat/seed-0/result.json").read_text())
    assert table.loc[("cottage-flat", "scp-ova"), "mean"] == pytest.approx(100 * result["test_error"], abs=1e-3)
    assert table["tests"].tolist() == [4] * 6
    assert "| flat-cottage |" in done.out
    assert "| published |" not in done.out


def test_a_homes_name_stays_text_and_a_method_that_failed_has_no_figure():
    scores = pd.DataFrame({"task": "[a]|b_c-50%<\\", "method": ["brf", "hfa"], "score": [0.75, None]})
    table = PaperTable.of(CASAS, scores.assign(is_control=False, split="", seed=0, chosen=None), 2)
    assert r"| \[a\]\|b\_c-50%\<\\ | 25.0 | - |" + "\n" in table.markdown()
    assert r"{[a]\textbar{}b\_c-50\%\textless{}\textbackslash{}} & 25.0 & - \\" in table.latex()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["digits", "--task", "en-fr"], "en-fr"),
        (["digits", "--method", "hemapp"], "hemap"),
        (["digits", "--runs", 0], "--runs must be"),
        (["digits", "--out", "."], "is not empty and is not a benchmark"),
        (["casas", "flat"], "at least two homes"),
        (["casas"], "labeled_data.zip"),
        (["reviews"], "cls-acl10-processed.tar.gz"),
    ],
)
def test_a_slip_is_found_before_any_search(arguments, expected, cli, no_search):
    Path("notes.txt").touch()
    done = cli("benchmark", *arguments)
    assert (done.status, done.out) == (2, "")
    assert expected in done.err.splitlines()[-1]
