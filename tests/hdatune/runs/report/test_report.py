"""report.html, as a file and in Chromium."""

import hashlib
import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from hdatune import load_run, resume, search
from hdatune.cli.outcome import print_run
from hdatune.models.candidate import Trial
from hdatune.runs import journal
from hdatune.runs.report import render_report
from hdatune.runs.report.axes import Axis
from hdatune.runs.report.candidates import Tried
from tests import simulated
from tests.conftest import assert_one_message, outcome

pytestmark = pytest.mark.usefixtures("quick_controls")
HOSTILE = ("<script>x()</script>", "=1+1", "[red]", '"><img src=//127.0.0.1:9/x>')
SECTIONS = ["methods", "time", "parameters", "classes", "reliability", "similarity"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Chromium calls on Google as it starts, so it gets a network of its own if it can, and resolves no name."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    if shutil.which("unshare") and not subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        wrapper = tmp_path_factory.mktemp("browser") / "chromium"
        wrapper.write_text(f'#!/bin/sh\nexec unshare -rn {shlex.quote(program)} "$@"\n')
        wrapper.chmod(0o755)
        program = wrapper
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"])


@pytest.fixture
def visit(browser):
    """Open a run's report, and check that it fits a wide and a narrow screen and asks for nothing."""

    def open_(run):
        page, events, address = browser.new_page(), [], Path(run, "report.html").absolute().as_uri()
        page.on("request", lambda request: events.append(request.url))
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, events.append)
        page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for width in (360, 1200):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") == width
        assert events == [address]
        assert page.locator("script, img, iframe, object").count() == 0
        return page

    return open_


def sections(page):
    return page.eval_on_selector_all("body > [id]", "all => all.map(each => each.id)")


def dates(page, days):
    return page.eval_on_selector_all(f"{days} time", "all => all.map(each => each.dateTime)")


@pytest.mark.browser
def test_the_report_of_a_table_shows_its_result_and_keeps_labels_as_text(visit, cli):
    simulated.table(0, 30, 7, classes=HOSTILE).to_csv("<b>source.csv", index=False)
    simulated.table(1, 40, 4, labelled=20, classes=HOSTILE, noise=2).to_csv("target.csv", index=False)
    data = ["--source", "<b>source.csv", "--target", "target.csv", "--test-fraction", 0.5]
    done = cli("search", *data, "--method", "scp-ecoc", "--method", "lsdhtl-wia", "--candidates", 20, "--out", "run")
    result, page = json.loads(Path("run/result.json").read_text()), visit("run")
    assert "<b>source-target" in done.out

    assert sections(page) == ["verdict", "columns", *SECTIONS, "next", "notes", "repeat"]
    assert page.inner_text(".verdict") == result["summary"]
    for role, shown in zip(result["intervals"], page.locator(".whiskers span").all_inner_texts()[:3], strict=True):
        low, high = result["intervals"][role].values()
        assert low < result[role] <= high
        assert shown == f"{100 * result[role]:.1f} ({100 * low:.1f} to {100 * high:.1f})"
    assert "code_length (code length, in bits)" in page.locator("#parameters figcaption").all_inner_texts()
    for grid in ("#classes .grid thead", "#classes .grid tbody", "#similarity thead", "#similarity tbody"):
        assert page.locator(f"{grid} bdi").all_inner_texts() == sorted(HOSTILE)
    held_out = pd.read_csv("run/folds/1/predictions.csv").replace("'=1+1", "=1+1")
    cells = [int(text or 0) for text in page.locator("#classes .grid td").all_inner_texts()]
    assert cells == pd.crosstab(held_out["label"], held_out["prediction"]).to_numpy().ravel().tolist()
    assert hashlib.sha256(Path("target.csv").read_bytes()).hexdigest() in page.inner_text("#repeat")

    cli("predict", "run", "target.csv", "--out", "out.csv")
    assert set(pd.read_csv("out.csv")["prediction"]) == {*HOSTILE, "'=1+1"} - {"=1+1"}


@pytest.mark.browser
def test_the_report_of_a_home_has_its_matches_and_its_days(visit, cli):
    activities = dict(zip(("Sleep", "Cook", "Relax", "Toilet"), HOSTILE, strict=True))
    sensors = dict(zip(("bed", "stove", "sofa", "flush"), HOSTILE, strict=True))
    simulated.home("old", 0, days=3, activities=activities)
    truth = simulated.home("new", 1, days=5, labelled=[1], activities=activities, sensors=sensors)
    done = cli("search", "--source", "old", "--target", "new", "--method", "home", "--candidates", 1, "--out", "run")
    page = visit("run")
    assert all(name in done.out and name in cli("homes", "inspect", "new").out for name in HOSTILE)
    assert all(name in cli("ngd", *HOSTILE).out for name in HOSTILE)

    order = [name for name in sections(page) if name not in ("questions", "grounds")]
    assert order[:12] == ["top", "days", "summary", "verdict", *SECTIONS, "mapping", "next"]
    assert f"bed\t{HOSTILE[0]}\t" in page.inner_text("#mapping")
    assert set(page.locator("#days .legend bdi").all_inner_texts()) >= set(HOSTILE)
    assert [page.locator(f"[aria-label={kind}]").count() for kind in ("labelled", "predicted")] == [1, 5]
    assert dates(page, ".day") == [f"2020-03-0{day}" for day in range(2, 7)]
    start, end, _ = truth[truth["activity"] == HOSTILE[0]].iloc[1]
    strip = page.locator("[aria-label=labelled]")
    night, day = strip.get_by_title(f"{HOSTILE[0]}, {start:%H:%M}–{end:%H:%M}").bounding_box(), strip.bounding_box()
    drawn = [1440 * (night["x"] - day["x"]) / day["width"], 1440 * night["width"] / day["width"]]
    assert drawn == pytest.approx([60 * start.hour + start.minute, (end - start).seconds / 60], abs=1)
    named = [each["day"] for each in json.loads(Path("run/result.json").read_text())["label_next"]]
    assert sorted(named) == dates(page, ".day:has(mark)")
    assert ", ".join(named) in done.out


@pytest.mark.browser
def test_a_home_without_labels_is_called_unchecked_and_shows_what_its_model_rests_on(visit, capsys):
    simulated.home("old", 0, days=2)
    simulated.home("new", 1, days=3, labelled=[])
    Path("space.yaml").write_text("methods: {home: {trees: 6}}")
    result = search(source="old", target="new", space="space.yaml", candidates=1, out="run", progress=False).result
    residents = {"source": "residents", "simulated": True, "fit": None, "weight": 1, "sensors": [], "activities": []}
    result |= {
        "ties": [{"activity": HOSTILE[0], "simulated": [], "concepts": {}}],
        "sensor_roles": [{"sensor": HOSTILE[3], "room": "", "object": "front_door", "way": "", "evidence": "its name"}],
        "alike": [{"activities": ["Cook", "Relax"], "confusion": 0.4}],
        "next_sensor": {"sensor": "a pressure mat on the bed", "helps": ["Sleep"]},
        "sources": [residents],
    }
    details = json.loads(Path("run/details.json").read_text())
    details["questions"] = [{"start": "2020-03-03T12:30:00", "end": "2020-03-03T13:05:00", "guess": HOSTILE[0]}]
    Path("run/result.json").write_text(json.dumps(result))
    Path("run/details.json").write_text(json.dumps(details))
    Path("run/report.html").write_text(render_report(Path("run")), encoding="utf-8")
    print_run(load_run("run"), as_json=False)
    page, printed = visit("run"), capsys.readouterr().out

    assert sections(page)[:6] == ["top", "days", "summary", "questions", "grounds", "verdict"]
    assert not {"methods", "classes", "mapping"} & set(sections(page))
    assert page.inner_text("#questions li") == f"Tue 3 Mar, 12:30–13:05 Was it {HOSTILE[0]}?"
    for text in (page.inner_text("body"), printed):
        told = (
            "is unchecked",
            "Slept 6 h",
            "needs answers",
            "front door",
            "Cook and Relax",
            "pressure mat",
            HOSTILE[3],
        )
        assert [words for words in told if words not in text] == []
        assert "Validation" not in text


@pytest.mark.browser
def test_a_run_without_a_source_or_folds_has_a_report_that_a_notebook_shows(visit):
    run = search(target=simulated.table(0, 1, 3), method="lda", out="run", progress=False)
    page = visit("run")
    assert "no verdict on transfer" in page.inner_text(".verdict")
    assert "came from Python" in page.inner_text("#repeat")
    notebook = page.context.browser.new_page()
    notebook.set_content(run._repr_html_())
    notebook.frame_locator("iframe").locator("nav a").last.click()
    assert "no verdict on transfer" in notebook.frame_locator("iframe").locator(".verdict").inner_text()


@pytest.mark.browser
@pytest.mark.thorough
def test_a_hundred_thousand_candidates_give_a_small_report(visit, cli, tables):
    search(source="source.csv", target="target.csv", method="scp-ova", candidates=2, test_fraction=0.3, out="run")
    journal.append(Path("run/candidates.jsonl"), simulated.records(100_000))
    assert cli("report", "run").status == 0
    assert Path("run/report.html").stat().st_size < 5 * 10**6
    assert visit("run").locator("#parameters figure").count() > 80


@pytest.mark.slow
def test_the_report_is_written_again_without_the_data_and_its_commands_repeat_the_run(cli, tables):
    Path("my space.yaml").write_text("methods: {lsdhtl-wia: {beta: {loguniform: [0.1, 10]}}}")
    options = {"space": "my space.yaml", "candidates": 2, "test_fraction": 0.3, "counting": "phrase", "seed": 7}
    search(source="source.csv", target="target.csv", out="run", **options)
    resume("run", candidates=4)
    page = Path("run/report.html").read_text()
    commands = page.partition("<pre>")[2].partition("</pre>")[0].replace("&#39;", "'").splitlines()
    assert [cli(*shlex.split(command)[1:]).status for command in commands] == [0, 0]
    assert "--counting phrase" in commands[0]
    assert outcome("repeated-run") == outcome("run")

    Path("target.csv").unlink()
    assert cli("report", "run", "--out", "copy.html").out == "Wrote copy.html.\n"
    assert Path("copy.html").read_text() == page
    assert_one_message(cli("report", "run", "--out", "source.csv"), "ends in .html")
    assert_one_message(cli("report", "nowhere"), "does not exist")
    Path("run/details.json").write_text('{"format_version": 1, "confusion": [["a", "b", "<script>"]]}')
    assert_one_message(cli("report", "run"), "are damaged")


def test_dots_stand_where_their_candidates_are():
    points = [(0.01, 0.5, 1), (0.1, 0.7, 2), (1, 0.6, 3), (10, 1.0, 4), (0.03, 0.5, 5), (3, 0.5, 8)]
    tried = Tried(
        Trial(n, "transfer", "scp-ova", {"eta": eta, "m": 2}, "ok", score, elapsed_seconds=time)
        for n, (eta, score, time) in enumerate(points)
    )
    ((chart,),) = (method.charts for method in tried.by_parameter())
    assert [tick.label for tick in chart.x_ticks] == ["0.01", "0.1", "1", "10"]
    assert all(f"M{dot}h" in chart.series[0].path for dot in ("0 100", "33.3 60", "66.7 80"))
    assert chart.series[1].path == "M100 0h.01"
    assert tried.over_time().series[-1].path == "M12.5 100.0H25V60.0H50V0.0H100"


@pytest.mark.parametrize(("low", "high"), [(100, 100), (0, 0), (96.3, 99.1), (-35, 2.2)])
def test_an_axis_covers_its_values(low, high):
    axis = Axis.around(low, high, 2)
    assert axis.low <= low <= high <= axis.high <= 100
    assert [tick.place for tick in axis.ticks()][:: len(axis.ticks()) - 1] == [0, 100]
