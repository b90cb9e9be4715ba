"""The actor at which workers hand in their trials and wait for their next batch.

Tune's own loop takes one result at a time, and looks through all trials for each, so its cost grows with the square of
their number. Here a batch costs the same however many workers there are, and one that waits costs nothing.
"""

import asyncio
import pickle
from typing import Any, NamedTuple

import ray

from hdatune.executors.ray_tune.messages import Answer


class Load(NamedTuple):
    """``fitter`` refers to the packed fitter of the ``search`` in Ray's object store, and is None between searches."""

    search: int
    fitter: Any


class Exchange:
    """Ray runs the calls of an asynchronous actor in any order."""

    def __init__(self) -> None:
        self._current = Load(0, None)
        self._actors: dict[str, bytes] = {}
        self._waiting: dict[str, asyncio.Queue[bytes | Load]] = {}
        self._answers: list[Answer] = []
        self._has_answers = asyncio.Event()

    async def enrol(self, worker: str, actor: bytes) -> None:
        """The handle stays pickled until it is needed, since reading it imports all of Tune."""
        self._actors[worker] = actor

    async def swap(self, answer: Answer) -> bytes | Load:
        """Take a worker's answer, and return what it is to do next, once there is something."""
        if answer.search != self._current.search:
            return self._current
        self._answers.append(answer)
        self._has_answers.set()
        self._waiting[answer.worker] = asyncio.Queue()
        return await self._waiting[answer.worker].get()

    async def collect(self) -> list[Answer]:
        """Wait for answers. The busier the search, the more of them travel together."""
        await self._has_answers.wait()
        self._has_answers.clear()
        answers, self._answers = self._answers, []
        return answers

    async def assign(self, batches: dict[str, bytes]) -> None:
        for worker, batch in batches.items():
            self._waiting.pop(worker).put_nowait(batch)

    async def begin(self, load: Load) -> None:
        if load.search < self._current.search:
            return
        self._current = load
        while self._waiting:
            self._waiting.popitem()[1].put_nowait(load)

    async def kill(self, worker: str) -> None:
        ray.kill(pickle.loads(self._actors.pop(worker)))
