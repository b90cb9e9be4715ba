"""Kill a search with SIGKILL at random moments, resume it, and compare it with one that was left alone.

    python scripts/kill_and_resume.py [KILLS]

A resume may be killed in its turn. Exit with 1 if a recorded line is lost, changed or doubled, or a result differs.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

HDATUNE = [sys.executable, "-m", "hdatune"]
SEARCH = ["search", "--task", "fac-zer", "--method", "scp-ecoc", "--candidates", "300", "--out"]
TIMINGS = ("seconds", "elapsed_seconds", "workers", "nodes")


def recorded(run: Path) -> list[str]:
    """The whole lines of candidates. They hold their own timings, so one that ran again would differ."""
    file = run / "candidates.jsonl"
    lines = file.read_text().splitlines(keepends=True) if file.exists() else []
    return [line for line in lines if line.endswith("\n") and "shuffled_source" not in line]


def outcome(run: Path) -> list[dict[str, Any]]:
    texts = [*(run / "candidates.jsonl").read_text().splitlines(), (run / "result.json").read_text()]
    return [{key: value for key, value in json.loads(text).items() if key not in TIMINGS} for text in texts]


def is_killed(run: Path, seconds: float | None) -> bool:
    command = [*HDATUNE, *(["resume"] if (run / "settings.json").exists() else SEARCH), run]
    try:
        subprocess.run(command, check=True, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return True
    return False


def main(wanted: int) -> None:
    moments, kills, searches = random.Random(0), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        is_killed(Path(folder, "whole"), None)
        duration, expected = time.monotonic() - started, outcome(Path(folder, "whole"))
        while kills < wanted:
            searches += 1
            run, before = Path(folder, str(searches)), []
            while True:
                moment = moments.uniform(0, duration) if kills < wanted else None
                was_killed, lines = is_killed(run, moment), recorded(run)
                if not set(before) <= set(lines) or len({json.loads(line)["id"] for line in lines}) < len(lines):
                    sys.exit(f"Search {searches} has lost or repeated a candidate.")
                if not was_killed:
                    break
                kills, before = kills + 1, lines
                print(f"Kill {kills}, in search {searches}, after {moment:.1f} s: {len(lines)} candidates", flush=True)
            if outcome(run) != expected:
                sys.exit(f"Search {searches} ends differently.")
    print(f"{kills} kills in {searches} searches. Each ended as the search that was left alone.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
