"""Kill `hdatune serve` with SIGKILL at random moments, while changes come, answers are given and the model is refitted.

    python -m scripts.kill_serve [KILLS]

The home is simulated, in a stand-in for Home Assistant. Every second kill waits for a refit. Exit with 1 if a confirmed
answer or an archived change is lost, if a child outlives its parent, or if the archive lacks or repeats any change.
"""

import logging
import random
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from datetime import UTC, datetime
from http.client import HTTPException
from itertools import count
from pathlib import Path

import psutil

import hdatune
from casas.readers import ARCHIVE_NAME
from casas.simulation import EXAMPLE_SENSORS
from hdatune.live.archive import Archive
from hdatune.live.learning.files import archive_folder
from hdatune.runs.kept import kept_answers
from scripts.served_home import DAY, Served, archive_errors, simulated_week, wait_for
from tests.fake_home_assistant import FakeHomeAssistant

SWITCHES = [name for name in EXAMPLE_SENSORS if name.startswith("binary_sensor")]
ACTIVITIES = ("Cooking", "Resting", "Sleeping", "Eating")
FIRST_ANSWERED = (time.time() - 5 * DAY) // 60 * 60


def stir(home: FakeHomeAssistant, is_over: threading.Event) -> None:
    while not is_over.wait(0.05):
        name = random.choice(SWITCHES)
        home.set(name, "off" if home.states[name][0] == "on" else "on")


def answer(served: Served, numbers: count, confirmed: list[dict[str, str]]) -> None:
    """Answer until it is killed. No two answers overlap, so each must stay as it was given."""
    while served.process.returncode is None:
        start = FIRST_ANSWERED + 180 * next(numbers)
        start, end = (datetime.fromtimestamp(each, UTC).isoformat() for each in (start, start + 120))
        with suppress(OSError, HTTPException):
            confirmed.append(served.ask("answers", {"start": start, "end": end, "activity": random.choice(ACTIVITIES)}))
        time.sleep(0.2)


def archived(run: Path) -> Counter[tuple[int, str, str]]:
    if not (file := archive_folder(run) / ARCHIVE_NAME).exists():
        return Counter()
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
        if database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            sys.exit("The archive is damaged.")
    with Archive(archive_folder(run)) as archive:
        return Counter(change[:3] for change in archive.changes())


def check_answers(served: Served, confirmed: list[dict[str, str]]) -> None:
    stored = served.ask("answers")
    if lost := [each for each in confirmed if each not in stored]:
        sys.exit(f"Confirmed answers are lost: {lost}")


def kill_once(run: Path, home: FakeHomeAssistant, longest: float, in_refit: bool, *answering: object) -> bool:
    """Return whether a child was at work."""
    with Served(run, home) as served:
        (answerer := threading.Thread(target=answer, args=[served, *answering])).start()
        if in_refit:
            wait_for(lambda: served.ask("refit", {})["working"])
        time.sleep(random.uniform(0, longest))
        children = psutil.Process(served.process.pid).children()
    answerer.join()
    with suppress(psutil.NoSuchProcess):
        wait_for(lambda: all(each.status() == psutil.STATUS_ZOMBIE for each in children if each.is_running()), 10)
    return bool(children)


def main(kills: int) -> None:
    random.seed(0)
    logging.getLogger("uvicorn.error").disabled = True  # the stand-in would report each request that a kill cuts short
    with tempfile.TemporaryDirectory() as folder, FakeHomeAssistant() as home:
        for moment, name, state in simulated_week(EXAMPLE_SENSORS):
            home.set(name, state, moment)
        with Served(Path(folder, "timed"), home) as served:
            started = time.monotonic()
            wait_for(lambda: served.ask("status")["model"])
            longest = time.monotonic() - started
        run, is_over, numbers, confirmed, before, in_refits = (
            Path(folder, "run"),
            threading.Event(),
            count(),
            [],
            Counter(),
            0,
        )
        (stirrer := threading.Thread(target=stir, args=[home, is_over], daemon=True)).start()
        for kill in range(1, kills + 1):
            in_refits += (had_child := kill_once(run, home, longest, kill % 2 == 0, numbers, confirmed))
            if before - (after := archived(run)):
                sys.exit(f"Archived changes are lost: {before - after}")
            before, place = after, " in a child's work" * had_child
            print(f"Kill {kill}{place}: {len(confirmed)} answers confirmed, {len(after):,} changes", flush=True)
        is_over.set()
        stirrer.join()
        with Served(run, home) as served:
            served.settle()
            check_answers(served, confirmed)
            if problems := served.ask("status")["problems"]:
                sys.exit(f"It has problems: {problems}")
        if errors := archive_errors(run, home):
            sys.exit(errors)
        learnt = {*kept_answers(run)[["start", "activity"]].itertuples(index=False, name=None)}
        if any((datetime.fromisoformat(each["start"]), each["activity"]) not in learnt for each in confirmed):
            sys.exit("The model has not learnt every answer.")
        hdatune.Recogniser(run)
    print(
        f"{kills} kills, {in_refits} of them in a child's work. All {len(confirmed):,} confirmed answers are kept and "
        f"learnt, and the archive has each of the {sum(map(len, home.history.values())):,} changes once."
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
