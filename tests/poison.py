"""Candidates that misbehave in a worker. Unpickling a PoisonedMaterial there makes their `alpha_t` a command."""

import os
import signal
from pathlib import Path

from hdatune.evaluation.cross_validation import Workbench
from hdatune.models.material import Material

CRASH, HANG, CRASH_ONCE = 11, 12, 13


class PoisonedMaterial(Material):
    def __setstate__(self, state):
        vars(self).update(state)
        healthy = Workbench.validate

        def validate(bench, candidate, *arguments):
            command, marker = candidate.params.get("alpha_t"), Path(os.environ["POISON_FOLDER"], "crashed")
            if command == CRASH_ONCE and not marker.exists():
                marker.touch()
                command = CRASH
            if command == CRASH:
                os.kill(os.getpid(), signal.SIGKILL)
            if command == HANG:
                os.kill(os.getpid(), signal.SIGSTOP)
            return healthy(bench, candidate, *arguments)

        Workbench.validate = validate


class UnusableMaterial(Material):
    @property
    def is_homes(self):
        raise OSError("this works on no worker")
