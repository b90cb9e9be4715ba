"""Make the manual's two pictures of the report, with the Chromium on the PATH: python -m scripts.picture_report"""

import contextlib
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import hdatune
from tests import simulated

FIGURES = Path(__file__).parents[1].absolute() / "docs" / "figures"

with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    simulated.home("old", 0)
    simulated.home("new", 1, labelled=[1], unseen=["Shower"])
    digits, home = hdatune.search("zer-fac"), hdatune.search(source="old", target="new", method="home")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1000, "height": 640})
        page.goto((digits.path / "report.html").as_uri())
        page.screenshot(path=FIGURES / "report.png")
        page.goto((home.path / "report.html").as_uri())
        page.locator("#days").screenshot(path=FIGURES / "timelines.png")
