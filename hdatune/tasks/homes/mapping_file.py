"""The file in which a user corrects which sensors and activities of two homes correspond."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from casas.fileio import find_names, tidy_name
from hdatune.errors import InputError, unknown
from hdatune.utils.storage import check_version, write_text
from searchspaces.yaml_file import YamlError, compose

FORMAT_VERSION = 1
KEYS = ("format_version", "source", "sensors", "activities")
HEADER = """\
# Each line takes a name of the source to one of the target, or to null for none.
# Correct it, and pass it to `hdatune search --mapping`. Every line is then fixed: delete those that you are unsure of.
# An activity that you take to a name which the target has not shown is borrowed under that name.
"""


@dataclass(frozen=True)
class Mapping:
    path: Path
    source: str | None
    sensors: dict[str, str | None]
    activities: dict[str, str | None]

    def spelt_as(self, sensors: Sequence[str], target_sensors: Sequence[str], activities: Sequence[str]) -> "Mapping":
        """Return it with the homes' own spelling of each name, which may differ in case and spacing."""

        def spelt(kind: str, names: list[str], known: Sequence[str]) -> list[str]:
            found = find_names(names, known)
            if None in found:
                raise unknown(kind, names[found.index(None)], known, f" in {self.path}")
            if repeated := [name for name, count in Counter(found).items() if count > 1]:
                raise InputError(f"{self.path} has the {kind} '{repeated[0]}' several times. Keep one of those lines.")
            return list(filter(None, found))

        theirs = iter(spelt("sensor of the target", list(filter(None, self.sensors.values())), target_sensors))
        ours = zip(spelt("sensor of the source", list(self.sensors), sensors), self.sensors.values(), strict=True)
        named = spelt("activity of the source", list(self.activities), activities)
        renamed = dict(zip(named, self.activities.values(), strict=True))
        return replace(self, sensors={name: match and next(theirs) for name, match in ours}, activities=renamed)


def read_mapping(path: Path) -> Mapping:
    """Names are read from YAML's nodes, so that `on`, `01` and `1.0` stay text and nothing is constructed."""
    try:
        root = compose(path)
    except OSError as error:
        raise InputError(f"Cannot read the mapping {path}: {error.strerror}.") from None
    except YamlError as error:
        raise InputError(str(error)) from None
    entries = _entries(root, path)
    keys = zip(find_names(entries, KEYS), entries.items(), strict=True)
    parts = {known if known and known not in entries else key: node for known, (key, node) in keys}
    version = (_text(parts["format_version"], path) if "format_version" in parts else None) or "1"
    if not version.isdecimal() or len(version) > 9:
        raise InputError(f"{path} has the format_version '{version}'. Set it to {FORMAT_VERSION}.")
    check_version(path, int(version), FORMAT_VERSION)
    for key in parts:
        if key not in KEYS:
            raise unknown("key", key, KEYS, f" in {path}")
    if not parts.keys() & {"sensors", "activities"}:
        raise InputError(
            f"{path} has neither 'sensors:' nor 'activities:'. Start from the file of `hdatune homes map`."
        )
    sensors, activities = (
        {name: _text(node, path) for name, node in _entries(parts.get(key), path).items()} for key in KEYS[2:]
    )
    return Mapping(path, _text(parts["source"], path) if "source" in parts else None, sensors, activities)


def _is_null(node: yaml.Node | None) -> bool:
    return node is None or node.tag.endswith(":null")


def _entries(node: Any, path: Path) -> dict[str, yaml.Node]:
    if _is_null(node):
        return {}
    if not isinstance(node, yaml.MappingNode):
        raise InputError(f"{path}, line {node.start_mark.line + 1}: expected lines of the form 'name: name'.")
    entries = {}
    for key, value in node.value:
        name = _text(key, path) or key.value
        if name in entries:
            raise InputError(f"{path}, line {key.start_mark.line + 1}: '{name}' is listed twice. Keep one line.")
        entries[name] = value
    return entries


def _text(node: yaml.Node, path: Path) -> str | None:
    if not isinstance(node, yaml.ScalarNode):
        raise InputError(f"{path}, line {node.start_mark.line + 1}: expected one name, in quotes if it has signs.")
    return None if _is_null(node) else tidy_name(node.value) or None


def _quoted(name: str | None) -> str:
    return json.dumps(name, ensure_ascii=not (name or "").isprintable())


def check_replaceable(path: Path) -> None:
    """Only a mapping is overwritten, never a log that was named by a slip."""
    try:
        read_mapping(path)
    except InputError:
        raise InputError(
            f"{path} is not a valid mapping, so it is not replaced. Remove it, or choose another."
        ) from None


def write_mapping(path: Path, described: dict[str, Any]) -> None:
    """Write the matches of one source, as the result lists them."""
    write_text(path, mapping_text(described))


def mapping_text(described: dict[str, Any]) -> str:
    lines = [f"format_version: {FORMAT_VERSION}", f"source: {_quoted(described['source'])}"]
    for key in KEYS[2:]:
        lines.append(f"{key}:")
        for match in described[key]:
            remark = "borrowed" if match.get("borrowed") else match["strength"]
            lines.append(f"  {_quoted(match['source'])}: {_quoted(match['target'])}" + f"  # {remark}" * bool(remark))
    return HEADER + "\n".join(lines) + "\n"
