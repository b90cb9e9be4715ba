"""The versioned TOML files of words and of habits."""

import tomllib
from pathlib import Path
from typing import Any

from casas.errors import LogError


def read_toml(path: Path, content: str, known_version: int) -> dict[str, Any]:
    try:
        # TOML is always UTF-8, whatever the encoding of the user's logs.
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise LogError(f"Cannot read the {content} in {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise LogError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    if (version := tables.pop("format_version", None)) is None:
        raise LogError(f"{path} lacks its version. Start it with the line 'format_version = {known_version}'.")
    if version != known_version:
        raise LogError(f"{path} has the format_version {version!r}, and only {known_version} is known here.")
    return tables
