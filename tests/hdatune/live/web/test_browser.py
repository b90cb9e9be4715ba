"""`hdatune serve` in Chromium, at the widths of a phone and of a desktop."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import HDATUNE
from tests.real_home_assistant import private_network

pytestmark = pytest.mark.browser
PASSWORD, PHONE, DESKTOP = "correct horse", 360, 1280


@pytest.fixture
def browser():
    """Chromium calls on Google as it starts, so it and the server get a network of their own."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with private_network(), sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def serving(run):
    """It is killed at the end, as by a power cut."""
    with subprocess.Popen([*HDATUNE, "serve", run, "--path-prefix", "/home"], stdout=subprocess.PIPE) as process:
        try:
            yield process.stdout.readline().decode().split()[-1]
        finally:
            process.kill()


def press(page, role, name, by_keyboard):
    control = page.get_by_role(role, name=name).first
    if not by_keyboard:
        return control.tap()
    for _ in range(60):
        page.keyboard.press("Tab")
        if control.evaluate("control => control === document.activeElement"):
            with page.expect_navigation():
                return page.keyboard.press("Enter")
    pytest.fail(f"The keyboard does not reach {name}")


def test_an_answer_and_a_correction_are_there_after_a_restart(browser, run, monkeypatch):
    monkeypatch.setenv("HDATUNE_PASSWORD", PASSWORD)
    pages, answered, requests, complaints = {}, {}, [], []
    with serving(run) as url:
        for width, day in ((PHONE, "Tue 3 Mar"), (DESKTOP, "Wed 4 Mar")):
            page = browser.new_page(viewport={"width": width, "height": 740}, has_touch=width == PHONE)
            pages[day], by_keyboard = page, width == DESKTOP
            page.on("request", lambda request: requests.append(request.url))
            page.goto(url)
            page.get_by_label("Password").fill(PASSWORD)
            page.keyboard.press("Enter")
            expect(page.get_by_role("heading", level=1)).to_have_text("Sleeping")
            page.on("console", lambda message: complaints.append(message.text))

            press(page, "link", "Questions", by_keyboard)
            answered[day] = page.get_by_role("heading", level=1).inner_text()
            press(page, "button", "Something else", by_keyboard)
            expect(page.get_by_role("status")).to_contain_text(f"Saved: Other, {answered[day]}")

            press(page, "link", "Days", by_keyboard)
            press(page, "link", day, by_keyboard)
            press(page, "link", "Sleeping", by_keyboard)
            page.get_by_label("From").fill(page.get_by_label("From").input_value()[:11] + "02:00")
            page.get_by_label("To", exact=True).fill(page.get_by_label("From").input_value()[:11] + "02:30")
            page.get_by_label("Another activity").fill(f"<b>Piano {width}")
            page.keyboard.press("Enter")
            expect(page.get_by_role("status")).to_contain_text(f"<b>Piano {width}, {day} 2026, 02:00 to 02:30")
            page.goto("about:blank")

    with serving(run) as url:
        for day, page in pages.items():
            width = page.viewport_size["width"]
            for path in (
                "",
                "week",
                "sensors",
                "sensor?name=sensor.tv_power",
                "activities",
                "data",
                "questions",
                "days",
            ):
                page.goto(url + path)
                assert page.evaluate("document.documentElement.scrollWidth") <= width, path
                if path == "questions":
                    expect(page.get_by_role("heading", level=1)).not_to_have_text(answered[day])
                    page.goto(url + "days")
                    page.get_by_role("link", name=answered[day].partition(",")[0]).click()
                    start, end = re.findall(r"\d\d:\d\d", answered[day])
                    expect(page.locator("#answers")).to_contain_text(f"{start}–{end}Other")
            page.get_by_role("link", name=day).click()
            corrected = page.locator("#spans").get_by_role("link", name=f"02:00–02:30 <b>Piano {width}")
            expect(corrected).to_be_visible()
            page.get_by_role("button", name=f"Undo <b>Piano {width}").click()
            expect(page.get_by_role("status")).to_have_text("That answer is undone.")
            expect(corrected).to_have_count(0)
    assert [each for each in requests if not each.startswith(url)] == []
    assert complaints == []
