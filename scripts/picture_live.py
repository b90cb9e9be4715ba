"""Make the manual's picture of the live page, with the Chromium on the PATH: python -m scripts.picture_live

It serves a simulated home from a stand-in for Home Assistant, whose time zone is chosen so that it is evening there.
"""

import base64
import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from casas.simulation import example_home
from scripts.served_home import DAY, Served
from tests.fake_home_assistant import FakeHomeAssistant
from tests.real_home_assistant import private_network
from tests.served import put_in_history

FIGURE = Path(__file__).parents[1].absolute() / "docs" / "figures" / "live.png"
PAGES, PHONE, EVENING = ("", "days", "questions"), {"width": 360, "height": 720}, 20
FRAME = "width: 360px; margin: 12px; border: 1px solid #bbb; border-radius: 20px; vertical-align: top"

offset = (EVENING - time.gmtime().tm_hour + 11) % 24 - 11
with (
    private_network(),
    tempfile.TemporaryDirectory() as folder,
    FakeHomeAssistant(f"Etc/GMT{-offset:+d}") as home,
    sync_playwright() as playwright,
):
    example_home()[0].to_csv(log := Path(folder, "history.csv"), index=False)
    put_in_history(home, log, 8 * DAY, shift=3600 * (1 - offset))  # the log's own clock is an hour ahead of UTC
    with Served(Path(folder, "Simulated home"), home) as served:
        served.settle()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, shots = browser.new_page(viewport=PHONE, device_scale_factor=1.25), []
        for name in PAGES:
            page.goto(f"http://127.0.0.1:{served.port}/{name}")
            shots.append(base64.b64encode(page.screenshot()).decode())
        images = "".join(f'<img style="{FRAME}" src="data:image/png;base64,{shot}">' for shot in shots)
        page = browser.new_page(device_scale_factor=1.25)
        page.set_content(f'<div style="width: max-content">{images}</div>')
        page.locator("div").screenshot(path=FIGURE, omit_background=True)
