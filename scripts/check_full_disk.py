"""Fill the disk under `hdatune serve`, and check that it says so, goes on predicting, and catches up afterwards.

    mount -t tmpfs -o size=60m tmpfs FOLDER
    python -m scripts.check_full_disk FOLDER

The home is simulated, in a stand-in for Home Assistant. Exit with 1 if anything fails.
"""

import shutil
import sys
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from urllib.error import HTTPError

from casas.simulation import EXAMPLE_SENSORS
from scripts.served_home import Served, archive_errors, simulated_week, wait_for
from tests.fake_home_assistant import FakeHomeAssistant

SHOWER, SOFA, LAMP = "binary_sensor.shower_flow", "binary_sensor.sofa_occupancy", "sensor.lamp_voltage"
ENTITY, LARGEST_DISK = "sensor.hdatune_activity", 200 * 2**20


def check(folder: Path, home: FakeHomeAssistant, served: Served) -> None:
    served.settle()
    with suppress(OSError), (folder / "filler").open("wb", buffering=0) as file:
        while file.write(bytes(4096)):
            pass
    readings = count()
    wait_for(lambda: home.set(LAMP, str(next(readings))) or served.ask("status")["problems"], 300)

    start, confirmed = datetime.now(UTC) - timedelta(days=5), []
    with suppress(HTTPError):
        for hours in range(100):
            span = [(start + timedelta(hours=hours + each)).isoformat() for each in (0, 0.5)]
            confirmed.append(served.ask("answers", {"start": span[0], "end": span[1], "activity": "Resting"}))
    served.ask("refit", {})
    for sensor, expected in ((SHOWER, ("Showering", "Washing")), (SOFA, ("Resting", "TV"))):
        home.set(sensor, "off")
        home.set(sensor, "on")
        wait_for(lambda expected=expected: home.posted[ENTITY]["state"] in expected, 120)
        print(f"On the full disk, {sensor} gave {home.posted[ENTITY]['state']}.")
    served.load("")
    print(f"It took {len(confirmed)} answers before it refused one, and said:\n{served.messages()}")

    (folder / "filler").unlink()
    wait_for(lambda: not served.ask("status")["problems"], 600)
    served.settle()
    if served.ask("answers") != confirmed:
        sys.exit("The stored answers are not those that were confirmed.")


def main(disk: Path) -> None:
    if shutil.disk_usage(disk).total > LARGEST_DISK:
        sys.exit(f"This fills the disk of {disk}. Give a small one that was made for it.")
    with tempfile.TemporaryDirectory(dir=disk) as name, FakeHomeAssistant() as home:
        for moment, sensor, state in [*simulated_week(EXAMPLE_SENSORS), (None, LAMP, "230")]:
            home.set(sensor, state, moment)
        with Served(run := Path(name, "run"), home) as served:
            check(Path(name), home, served)
        if errors := archive_errors(run, home):
            sys.exit(errors)
    print("With room again, its problems have ended, and the archive has each change once.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
