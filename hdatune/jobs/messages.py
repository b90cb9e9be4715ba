"""What a job writes in its log, which is the only way back that needs no shared storage.

A message is a line of MARK and a JSON object with a ``kind``:

- ``part``: in a job of many runs, what follows is of the run with this ``name``
- ``inputs`` and ``outputs``: ``files`` of the run, packed
- ``ready``: every check has passed
- ``records``: the trials of a batch as ``records``, and their ``split``
- ``warning``: a ``text``
- ``error``: a ``text``, and whether it ``is_input``
"""

import base64
import json
import re
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from hdatune.errors import InputError

MARK = "hdatune-job-1 "
ANY_MARK = re.compile(r"^hdatune-job-(\d+) (.*)\n", re.MULTILINE)
PART_MARK = re.compile(rf'^{MARK}{{"kind": "part", "name": (".*")}}\n', re.MULTILINE)


def write_message(kind: str, **content: Any) -> None:
    print(MARK + json.dumps({"kind": kind, **content}), flush=True)


def read_messages(log: str) -> Iterator[dict[str, Any]]:
    """Yield the whole messages of a log. A job that is killed may tear its last."""
    for match in ANY_MARK.finditer(log):
        if not match[0].startswith(MARK):
            raise InputError(f"This job's log has format {match[1]}, and this hdatune reads 1. Upgrade it.")
        try:
            yield json.loads(match[2])
        except ValueError:
            continue


def parts_of(log: str) -> dict[str, str]:
    """Cut a log into the parts that have begun, in their order. What comes before the first has the name ""."""
    before, *rest = PART_MARK.split(log)
    return {"": before} | dict(zip(map(json.loads, rest[::2]), rest[1::2], strict=True))


def pack(folder: Path) -> dict[str, str]:
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return {
        str(file.relative_to(folder)): base64.b64encode(zlib.compress(file.read_bytes())).decode() for file in files
    }


def unpack(files: dict[str, str], folder: Path, allowed: Collection[str]) -> None:
    """Only the ``allowed`` names are written, so a log cannot reach outside the folder."""
    for name in files.keys() & allowed:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(zlib.decompress(base64.b64decode(files[name])))
