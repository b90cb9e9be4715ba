"""What the mapping files of homes and of tables have in common.

Names are read from YAML's nodes, so that `on`, `01` and `1.0` stay text and nothing is constructed.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import yaml

from casas.fileio import find_names, tidy_name
from hdatune.errors import InputError, unknown
from hdatune.utils.storage import check_version
from searchspaces.yaml_file import YamlError, compose


class ForSource(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def source(self) -> str | None: ...


M = TypeVar("M", bound=ForSource)


def read_sections(
    path: Path, sections: tuple[str, str], latest: int, command: str
) -> tuple[str | None, list[dict[str, yaml.Node]]]:
    """Return the name of the file's source, and the entries of each of its ``sections``."""
    try:
        root = compose(path)
    except OSError as error:
        raise InputError(f"Cannot read the mapping {path}: {error.strerror}.") from None
    except YamlError as error:
        raise InputError(str(error)) from None
    keys = ("format_version", "source", *sections)
    parts = keyed(root, keys, path)
    version = text(parts.get("format_version"), path) or "1"
    if not version.isdecimal() or len(version) > 9:
        raise InputError(f"{path} has the format_version '{version}'. Set it to {latest}.")
    check_version(path, int(version), latest)
    remedy = f"Start from the file of `{command}`."
    for key in parts:
        if key not in keys:
            raise InputError(f"{unknown('key', key, keys, f' in {path}')} {remedy}")
    if not parts.keys() & set(sections):
        raise InputError(f"{path} has neither '{sections[0]}:' nor '{sections[1]}:'. {remedy}")
    return text(parts.get("source"), path), [entries(parts.get(key), path) for key in sections]


def keyed(node: Any, keys: Sequence[str], path: Path) -> dict[str, yaml.Node]:
    """Return a node's entries, under the spelling of the ``keys`` where they are among those."""
    written = entries(node, path)
    found = zip(find_names(written, keys), written.items(), strict=True)
    return {known if known and known not in written else key: value for known, (key, value) in found}


def entries(node: Any, path: Path) -> dict[str, yaml.Node]:
    if _is_null(node):
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise InputError(f"{place(node, path)}: expected lines of the form 'name: name'.")
    found = {}
    for key, value in node.value:
        name = text(key, path) or key.value
        if name in found:
            raise InputError(f"{place(key, path)}: '{name}' is listed twice. Keep one line.")
        found[name] = value
    return found


def text(node: yaml.Node | None, path: Path) -> str | None:
    if node is None:
        return None
    if not isinstance(node, yaml.ScalarNode):
        raise InputError(f"{place(node, path)}: expected one name, in quotes if it has signs.")
    return None if _is_null(node) else tidy_name(node.value) or None


def place(node: yaml.Node, path: Path) -> str:
    return f"{path}, line {node.start_mark.line + 1}"


def _is_null(node: yaml.Node | None) -> bool:
    return node is None or node.tag.endswith(":null")


def quoted(name: str | None) -> str:
    return json.dumps(name, ensure_ascii=not (name or "").isprintable())


def spelt(kind: str, written: Iterable[str], known: Sequence[str], path: Path) -> list[str]:
    """Return the data's own spelling of each name, which may differ in case and spacing. None may stand twice."""
    names = list(written)
    found = find_names(names, known)
    if None in found:
        raise unknown(kind, names[found.index(None)], known, f" in {path}")
    if repeated := [name for name, count in Counter(found).items() if count > 1]:
        raise InputError(f"{path} has the {kind} '{repeated[0]}' several times. Keep one of those lines.")
    return list(filter(None, found))


def by_source(mappings: Iterable[M], names: Sequence[str]) -> dict[int, M]:
    """Give each mapping to the source that it names, or to the only one."""
    found: dict[int, M] = {}
    for mapping in mappings:
        numbers = [number for number, name in enumerate(names) if name == mapping.source or len(names) == 1]
        if len(numbers) != 1:
            remedy = " Rename their files, so that they differ before the first dot." if numbers else ""
            raise InputError(
                f"{mapping.path} is for the source '{mapping.source}', which must be the name of exactly one source. "
                f"The sources are: {', '.join(names) or 'none'}.{remedy}"
            )
        if numbers[0] in found:
            raise InputError(f"{mapping.path} and {found[numbers[0]].path} are for the same source. Give one of them.")
        found[numbers[0]] = mapping
    return found
