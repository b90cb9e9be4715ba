"""Files that users keep: written whole or not at all, and read with their format's version."""

import json
from pathlib import Path
from typing import Any

from hdatune.errors import InputError


def write_text(path: Path, text: str) -> None:
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        is_newer = content["format_version"] > newest
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{path} is damaged: it is not JSON with a format_version. Restore it, or search again."
        ) from None
    if is_newer:
        raise InputError(
            f"{path} has format {content['format_version']}, and this hdatune reads up to {newest}. Upgrade it."
        )
    return content
