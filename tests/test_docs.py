"""The manual's examples run, its links lead somewhere, its reference is whole and current, and it builds as a site."""

import inspect
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from typer.main import get_command

from casas import read_home
from hdatune import __version__
from hdatune.cli import app
from hdatune.tuning.search_space import read_search_space
from scripts import make_reference
from tests import simulated
from tests.conftest import ROOT

PAGES = [*(ROOT / f"{name}.md" for name in ("README", "CONTRIBUTING", "CREDITS")), *sorted(ROOT.glob("docs/**/*.md"))]
AUTHORED = [page for page in PAGES if make_reference.NOTICE not in page.read_text(encoding="utf-8")]
DASHBOARD = "http://127.0.0.1:8265"


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)```", page.read_text(encoding="utf-8"))


def commands(page, language):
    lines = (line.removeprefix("$ ") for text in blocks(page, language) for line in text.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("hdatune ")]


def cheaper(words):
    """A search gets one candidate unless it asks for more, and a test part in place of its outer folds.

    An experiment gets one for each method, and two seeds.
    """
    if words[0] == "experiment":
        return ["--candidates", 1, "--seeds", 2]
    if "--task" in words and "--candidates" in words:  # the digits are dearer than the simulated files
        return ["--candidates", 2]
    has_verdict = "--source" in words or "--activities" in words
    flags = ["--candidates", max(words.count("--method"), 1)] * ("--candidates" not in words) + [
        "--test-fraction",
        0.3,
    ] * has_verdict
    return flags if words[0] == "search" else []


@pytest.fixture
def files(tables, homes):
    """Simulated data under the names that the manual uses, and the digits where a clone has them."""
    Path("hdatune").symlink_to(ROOT / "hdatune")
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


@pytest.mark.slow
@each([page for page in AUTHORED if commands(page, "sh") or blocks(page, "python") or blocks(page, "yaml")])
def test_the_examples_run(page, cli, files, my_file, quick_controls, small_budget):
    for text in (text for text in blocks(page, "text") if "March" in text):
        Path("diary.txt").write_text(text)
        home = read_home("history.csv", "diary.txt", "Europe/Amsterdam")
        assert (len(home.spans), home.faults) == (text.count("\n") - 1, [])
    for name, code in re.findall(r"(?ms)^`(\w+\.py)`\n\n```py\n(.*?)```", page.read_text(encoding="utf-8")):
        Path(name).write_text(code)
    for text in blocks(page, "yaml"):
        Path("space.yaml").write_text(text)
        assert read_search_space("space.yaml", []).methods
    for words in commands(page, "sh"):
        done = cli(*words, *cheaper(words))
        assert done.status == 0, (words, done.err)
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)


@pytest.mark.slow
@each([page for page in AUTHORED if commands(page, "console")])
def test_commands_that_need_a_cluster_or_hours(page, cli, server, quick_controls, small_budget):
    """Those for a cluster run against a stand-in, with few candidates. The others must at least be understood."""
    small = {DASHBOARD: server.url, "5000": "2"}
    for words in commands(page, "console"):
        if words[0] == "job" or "5000" in words:
            assert cli(*(small.get(word, word) for word in words)).status == 0, words
        else:
            assert cli(*words[: [*words, "--"].index("--")], "--help").status == 0, words


@each(PAGES)
def test_the_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        target, _, anchor = link.partition("#")
        content = (page.parent / (target or page.name)).read_text(encoding="utf-8", errors="ignore")
        headings = (re.sub(r"[^\w -]", "", heading) for heading in re.findall(r"(?m)^#+ (.*)", content))
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)], link


@pytest.mark.parametrize("name", ["CONTRIBUTING.md", "docs/glossary.md", "docs/explanation/architecture.md"])
def test_the_source_files_that_are_named_exist(name):
    text = (ROOT / name).read_text(encoding="utf-8")
    # The worked examples make new files, which stand alone on a line.
    named = re.findall(r"(?m)(?<=.)`([\w/]+\.py)`", text)
    assert [path for path in named if not (ROOT / path).exists() and not (ROOT / "hdatune" / path).exists()] == []


def test_the_generated_pages_are_current():
    pages = make_reference.pages()
    stale = [path.name for path, text in pages.items() if not path.exists() or path.read_text(encoding="utf-8") != text]
    assert not stale, f"The code has changed under {stale}. Run: python -m scripts.make_reference"


@pytest.mark.parametrize("package", make_reference.PACKAGES.values(), ids=make_reference.PACKAGES)
def test_every_public_parameter_is_documented(package):
    public = [thing for name in package.__all__ if callable(thing := getattr(package, name))]
    missing = set()
    for thing in [*public, *(member for owner in public for member in make_reference.members(owner).values())]:
        sections = make_reference.sections(thing)
        # A dataclass's parameters are its attributes too.
        text = sections.get("Parameters", "") + sections.get("Attributes", "") * hasattr(thing, "__dataclass_fields__")
        described = {name for line in re.findall(r"(?m)^([\w*, ]+?)(?: :.*)?\n +\S", text) for name in line.split(", ")}
        names = {each.name for each in make_reference.parameters(thing)} - {name.lstrip("*") for name in described}
        missing |= {f"{thing.__qualname__}({name})" for name in names}
        missing |= set() if inspect.getdoc(thing) else {thing.__qualname__}
    assert sorted(missing) == []


def test_every_command_and_flag_has_help():
    found = dict(make_reference.commands(get_command(app)))
    assert [name for name, command in found.items() if not command.help] == []
    assert [(name, flag.name) for name, command in found.items() for flag in command.params if not flag.help] == []


@pytest.mark.slow
def test_the_site_builds_strictly_and_loads_nothing_from_elsewhere(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path / "site"]
    done = subprocess.run(build, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for page in (tmp_path / "site").rglob("*.html"):
        assert not re.search(r'<(script|link|img)\b[^>]*(src|href)="(https?:)?//', page.read_text(encoding="utf-8"))


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__
