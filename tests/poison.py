"""Fitters that misbehave in a worker, and an executor that sends one to Ray in place of the real one."""

import os
import signal
from dataclasses import replace
from pathlib import Path

from hdatune.executors.ray_tune.executor import RayExecutor
from hdatune.models.fitters.tables import TableFitter

CRASH, HANG, CRASH_ONCE = 11, 12, 13


class Poisoned(TableFitter):
    """A candidate's `alpha_t` is a command."""

    def fit(self, candidate, *arguments):
        command, marker = candidate.params.get("alpha_t"), Path(os.environ["POISON_FOLDER"], "crashed")
        if command == CRASH_ONCE and not marker.exists():
            marker.touch()
            command = CRASH
        if command in (CRASH, HANG):
            os.kill(os.getpid(), signal.SIGKILL if command == CRASH else signal.SIGSTOP)
        return super().fit(candidate, *arguments)


class Unusable(TableFitter):
    def __init__(self, *arguments):
        if "RAY_RAYLET_PID" in os.environ:
            raise OSError("this works on no worker")
        super().__init__(*arguments)


def ray_with(fitter):
    class Swapping(RayExecutor):
        def run(self, workload):
            return super().run(replace(workload, fitter=fitter(*workload.fitter.__reduce__()[1])))

    return Swapping
