"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from hdatune.tuning.request import read_request
from tests import simulated
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), flags=re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_of_the_manual(page, cli, tables, homes, without_ray, quick_controls, small_budget):
    Path("later.csv").write_text(simulated.home_log(0, days=1))
    Path("manuals").mkdir()
    Path("manuals/a.txt").write_text("pump and valve\n\nvalve\n\nother")
    for code in blocks(page, "python"):
        exec(code, {})
    for text in blocks(page, "yaml"):
        Path("space.yaml").write_text(text)
        assert read_request("space.yaml", []).methods
    # Commands on the published homes are left to test_homes.py, which has stand-ins for them.
    lines = [line for text in blocks(page, "sh") if "hh102" not in text for line in text.splitlines()]
    for line in (line for line in lines if line.startswith("hdatune ")):
        assert cli(*shlex.split(line, comments=True)[1:]).status == 0, line
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8"))
    ):
        headings = re.findall(
            r"^#+ (.*)", (page.parent / (target or page.name)).read_text(encoding="utf-8"), flags=re.MULTILINE
        )
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)]
