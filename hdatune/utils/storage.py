"""Files that users keep: where they are, written whole or not at all, and read with their format's version."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from hdatune.errors import InputError


class LaterFormatError(InputError):
    """The file is not damaged but too new, so nothing may replace it."""


def write_bytes(path: Path, content: bytes) -> None:
    partial = path.parent / f".{path.name}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)  # in a run from elsewhere it might be a link
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def check_version(path: Path, version: int, newest: int) -> None:
    if version > newest:
        raise LaterFormatError(f"{path} has format {version}, and this hdatune reads up to {newest}. Upgrade hdatune.")


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    try:
        return parse_versioned(path.read_bytes(), path, newest)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def parse_versioned(text: bytes, path: Path, newest: int) -> dict[str, Any]:
    try:
        content = json.loads(text)
        version = int(content["format_version"])
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError):
        raise InputError(f"{path} is damaged, or not hdatune's: it is not JSON with a format_version.") from None
    check_version(path, version, newest)
    return content


def cache_folder() -> Path:
    return Path(os.environ.get("HDATUNE_CACHE_DIR") or platformdirs.user_cache_dir("hdatune"))
