"""The file in which a user corrects which sensors and activities of two homes correspond."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hdatune.tasks.mapping_file import quoted, read_sections, spelt, text
from hdatune.utils.storage import write_text

FORMAT_VERSION = 1
SECTIONS = ("sensors", "activities")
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
        theirs = iter(spelt("sensor of the target", filter(None, self.sensors.values()), target_sensors, self.path))
        ours = zip(spelt("sensor of the source", self.sensors, sensors, self.path), self.sensors.values(), strict=True)
        named = spelt("activity of the source", self.activities, activities, self.path)
        renamed = dict(zip(named, self.activities.values(), strict=True))
        return replace(self, sensors={name: match and next(theirs) for name, match in ours}, activities=renamed)


def read_mapping(path: Path) -> Mapping:
    source, sections = read_sections(path, SECTIONS, FORMAT_VERSION, "hdatune homes map")
    sensors, activities = ({name: text(node, path) for name, node in each.items()} for each in sections)
    return Mapping(path, source, sensors, activities)


def write_mapping(path: Path, described: dict[str, Any]) -> None:
    """Write the matches of one source, as the result lists them."""
    write_text(path, mapping_text(described))


def mapping_text(described: dict[str, Any]) -> str:
    lines = [f"format_version: {FORMAT_VERSION}", f"source: {quoted(described['source'])}"]
    for key in SECTIONS:
        lines.append(f"{key}:")
        for match in described[key]:
            remark = "borrowed" if match.get("borrowed") else match["strength"]
            lines.append(f"  {quoted(match['source'])}: {quoted(match['target'])}" + f"  # {remark}" * bool(remark))
    return HEADER + "\n".join(lines) + "\n"
