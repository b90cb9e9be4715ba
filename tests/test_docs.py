"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import yaml

from casas import read_home
from hdatune import __version__
from hdatune.tuning.search_space import read_search_space
from tests import simulated
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CREDITS.md", *sorted((ROOT / "docs").glob("*.md"))]
DASHBOARD = "http://127.0.0.1:8265"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def commands(page, language):
    lines = (line.removeprefix("$ ") for text in blocks(page, language) for line in text.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("hdatune ")]


@pytest.fixture
def files(tables, homes):
    """Simulated data under the names that the manual uses."""
    Path("later.csv").write_text(simulated.home_log(0, days=1))
    Path("manuals").mkdir()
    Path("manuals/a.txt").write_text("pump and valve\n\nvalve\n\nother")
    pd.read_csv("source.csv").to_excel("old.xlsx", index=False)
    pd.read_csv("target.csv").rename_axis("id").to_excel("new.xlsx")
    events = pd.read_csv("new/events.csv", parse_dates=["timestamp"])
    utc = (events["timestamp"] - pd.Timedelta(hours=1)).dt.strftime("%Y-%m-%dT%H:%M:%S.000Z")
    history = {
        "entity_id": "binary_sensor." + events["sensor"],
        "state": events["value"].str.lower(),
        "last_changed": utc,
    }
    pd.DataFrame(history).sort_values("entity_id", kind="stable").to_csv("history.csv", index=False)


@each_page
def test_the_examples_run(page, cli, files, without_ray, quick_controls, small_budget):
    for text in (text for text in blocks(page, "text") if "March" in text):
        Path("diary.txt").write_text(text)
        home = read_home("history.csv", "diary.txt", "Europe/Amsterdam")
        assert (len(home.spans), home.faults) == (text.count("\n") - 1, [])
    for code in blocks(page, "python"):
        exec(code, {})
    for text in blocks(page, "yaml"):
        Path("space.yaml").write_text(text)
        assert read_search_space("space.yaml", []).methods
    for words in commands(page, "sh"):
        # The published homes are left to test_homes.py, which has stand-ins for them.
        assert cli(*words, *["--help"] * ("hh102-hh113" in words)).status == 0, words


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "console")], ids=lambda page: page.name)
def test_commands_that_need_a_cluster_or_hours(page, cli, server, without_ray, quick_controls, small_budget):
    """Those for a cluster run against a stand-in, with few candidates. The others must at least be understood."""
    small = {DASHBOARD: server.url, "5000": "2"}
    for words in commands(page, "console"):
        if words[0] in ("job", "ngd") or "5000" in words:
            assert cli(*(small.get(word, word) for word in words)).status == 0, words
        else:
            assert cli(*words[: [*words, "--"].index("--")], "--help").status == 0, words


@each_page
def test_the_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        target, _, anchor = link.partition("#")
        content = (page.parent / (target or page.name)).read_bytes()
        assert anchor.encode() in [b"", *(h.lower().replace(b" ", b"-") for h in re.findall(rb"(?m)^#+ (.*)", content))]


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__
