"""The process that runs Ray: `python -m hdatune.executors.ray_tune.driver SCRATCH DESCRIPTOR [ADDRESS]`.

It joins the cluster at ADDRESS or starts a private Ray, and exchanges `messages` on the socket DESCRIPTOR. When its
standard input closes, because the caller has finished or died, it ends every process that it started and removes
SCRATCH.
"""

import os
import shutil
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from hdatune.utils.imports import hide_modules, quick_imports

# Wherever they are installed, Tune imports the trackers to count who uses them, and Ray gives each node an agent for
# a dashboard's metrics. That takes three seconds.
UNUSED_BY_RAY = ("mlflow", "wandb", "comet_ml", "aim", "tensorboardX", "aiohttp")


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
    scratch, descriptor, address = Path(sys.argv[1]), int(sys.argv[2]), next(iter(sys.argv[3:]), None)
    # Ray's processes must not hold the channel open, or the caller would never see this one die.
    os.set_inheritable(descriptor, False)
    watcher = threading.Thread(target=_end_with_caller, args=(scratch,))
    watcher.start()
    hide_modules(*UNUSED_BY_RAY)
    try:
        with quick_imports():
            from hdatune.executors.ray_tune.relay import Relay

        Relay(scratch, Connection(descriptor), address).run()
    except Exception:  # Ray cannot even be imported, which the caller reads in the log
        traceback.print_exc()
        os._exit(1)
    watcher.join()


if __name__ == "__main__":
    main()
