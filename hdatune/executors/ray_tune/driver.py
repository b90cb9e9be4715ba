"""The process that runs Ray: `python -m hdatune.executors.ray_tune.driver SCRATCH DESCRIPTOR`.

It waits on the socket DESCRIPTOR for a cluster's address or a number of CPUs, reads a Workload from SCRATCH, and
sends back events, and then None or the error that ends them. When its standard input closes, because the caller has
finished or died, it ends every process that it started and removes SCRATCH.
"""

import os
import pickle
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from hdatune.errors import InputError, SearchError
from hdatune.executors.ray_tune import startup
from hdatune.utils.imports import quick_imports

WORKLOAD_FILE = "workload.pickle"


def _search(scratch: Path, channel: Connection) -> None:
    with quick_imports(), ThreadPoolExecutor(1) as pool:
        import ray  # noqa: F401 (before the thread below imports it too)

        # Starting Ray is mostly waiting, so the slow imports run beside it.
        searcher = pool.submit(import_module, "hdatune.executors.ray_tune.tuner")
        address, cpus = channel.recv()
        if address is None:
            startup.start_private(cpus, (scratch / WORKLOAD_FILE).stat().st_size, scratch)
        remarks = [] if address is None else startup.join(address)
    run_tuner = searcher.result().run_tuner
    from hdatune.executors.base import Notice, Ready

    for event in [*map(Notice, remarks), Ready()]:
        channel.send(event)
    run_tuner(*pickle.loads((scratch / WORKLOAD_FILE).read_bytes()), scratch, channel.send)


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
    with suppress(OSError), Connection(descriptor) as channel:
        try:
            _search(scratch, channel)
        except (InputError, SearchError) as error:
            channel.send(error)
        except Exception as error:
            channel.send(SearchError(f"Ray could not run the search. {type(error).__name__}: {error}"))
    watcher.join()


if __name__ == "__main__":
    main()
