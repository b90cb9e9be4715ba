"""The process that runs Ray: `python -m hdatune.tuning.driver SCRATCH DESCRIPTOR`.

It reads a Job from SCRATCH and writes a JSON line for each finished batch to DESCRIPTOR. When its standard
input closes, because the caller has finished or died, it ends every process that it started and removes SCRATCH.
"""

import json
import os
import pickle
import shutil
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

import joblib
import psutil

from hdatune.models.candidate import Record
from hdatune.tuning import ray_setup

JOB_FILE = "job.pickle"


def _search(scratch: Path, channel: TextIO) -> None:
    def send(**message: Any) -> None:
        print(json.dumps(message), file=channel, flush=True)

    def report(split: int, records: list[Record], worker: str | None) -> None:
        send(split=split, records=[asdict(record) for record in records], worker=worker)

    try:
        job = pickle.loads((scratch / JOB_FILE).read_bytes())
        if job.address is None:
            workers = min(joblib.cpu_count(), job.useful_workers)
            ray_setup.start_private(workers, (scratch / JOB_FILE).stat().st_size, scratch)
        else:
            workers = min(ray_setup.join(job.address), job.useful_workers)
        from hdatune.tuning.searcher import run_tuner

        run_tuner(job, workers, scratch, report)
    except Exception as error:
        send(error=f"{type(error).__name__}: {error}")
    else:
        send(done=True)


def _end_with_caller(scratch: Path) -> None:
    os.read(sys.stdin.fileno(), 1)
    # A private Ray holds nothing worth an orderly shutdown, and a cluster clears up after a driver that is gone.
    while running := [child for child in psutil.Process().children(recursive=True) if _is_running(child)]:
        for child in running:
            with suppress(psutil.NoSuchProcess):
                child.kill()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _is_running(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def main() -> None:
    scratch, descriptor = Path(sys.argv[1]), int(sys.argv[2])
    # Ray's processes must not hold the channel open, or the caller would never see this one die.
    os.set_inheritable(descriptor, False)
    watcher = threading.Thread(target=_end_with_caller, args=(scratch,))
    watcher.start()
    with suppress(BrokenPipeError), os.fdopen(descriptor, "w") as channel:
        _search(scratch, channel)
    watcher.join()


if __name__ == "__main__":
    main()
