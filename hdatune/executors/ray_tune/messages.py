"""What the caller and its driver tell each other. Batches and trials travel as bytes, which only the two ends read."""

import pickle
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

# An object's pickle, and apart from it the memory of its arrays, which the workers of a node then share.
Packed: TypeAlias = tuple[bytes, list[Any]]


class Search(NamedTuple):
    """Have up to ``most_workers``, and let them load the fitter in ``file``. Without a file they rest."""

    number: int
    file: Path | None = None
    most_workers: int = 0
    max_concurrent: int | None = None
    cpus_per_trial: int = 1
    trainable: str = ""


class Assign(NamedTuple):
    """A batch for each of some workers that wait."""

    batches: dict[str, bytes]


class Kill(NamedTuple):
    worker: str


class Joined(NamedTuple):
    """Ray has started, or the cluster has passed its checks."""


class Remark(NamedTuple):
    text: str


class Wanted(NamedTuple):
    """So many workers run, or are on their way."""

    workers: int


class Answer(NamedTuple):
    """A worker waits for a batch of the ``search``. It brings the ``trials`` of its last one, if it has had any."""

    worker: str
    search: int
    node: str
    process: int
    trials: bytes | None


class Loss(NamedTuple):
    worker: str
    with_its_node: bool


Order: TypeAlias = Search | Assign | Kill
News: TypeAlias = Joined | Remark | Wanted | Answer | Loss | Exception


def pack(value: object) -> Packed:
    buffers: list[pickle.PickleBuffer] = []
    payload = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    return payload, [pickle.PickleBuffer(each.raw()) for each in buffers]


def unpack(packed: Packed) -> Any:
    return pickle.loads(packed[0], buffers=packed[1])
