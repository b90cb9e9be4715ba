"""The file in which a user corrects which columns and labels of two tables correspond."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from hdatune.errors import InputError, excerpt, unknown
from hdatune.tasks.mapping_file import entries, keyed, place, quoted, read_sections, text
from hdatune.tasks.tables.matching.matches import Match, Matching
from hdatune.tasks.tables.matching.units import Conversion
from hdatune.utils.printable import printable

FORMAT_VERSION = 1
SECTIONS, COLUMN_KEYS = ("columns", "labels"), ("to", "factor", "offset", "categories")
HEADER = """\
# Each line takes a name of the source to one of the target, or to null for none.
# Correct it, and pass it to `hdatune search --mapping`. Every line is then fixed; what has no line is matched anew.
# A column in another unit:  "height": {to: "height_cm", factor: 2.54, offset: 0}
# One with other categories: "sex": {to: "gender", categories: {"1": "male", "2": "female"}}
"""
# So that the file stays within the limits of YAML that is read, and of what a person can check.
MOST_COLUMNS, MOST_CATEGORIES = 2000, 30


@dataclass(frozen=True)
class Mapping:
    path: Path
    source: str | None
    columns: list[Match]
    labels: dict[str, str | None]


def read_mapping(path: Path) -> Mapping:
    source, (columns, labels) = read_sections(path, SECTIONS, FORMAT_VERSION, "hdatune tables map")
    matches = [_column(name, node, path) for name, node in columns.items()]
    return Mapping(path, source, matches, {name: text(node, path) for name, node in labels.items()})


def _column(name: str, node: yaml.Node, path: Path) -> Match:
    if not isinstance(node, yaml.MappingNode):
        return Match(name, text(node, path))
    parts = keyed(node, COLUMN_KEYS, path)
    for key in parts:
        if key not in COLUMN_KEYS:
            raise unknown("key", key, COLUMN_KEYS, f" in {place(parts[key], path)}")
    if "to" not in parts:
        raise InputError(f"{place(node, path)}: '{excerpt(name)}' has no 'to:'. Name the target's column with it.")
    match = Match(name, text(parts["to"], path))
    numbers = {key: _number(parts[key], path) for key in ("factor", "offset") if key in parts}
    conversion = Conversion(numbers.get("factor", 1.0), numbers.get("offset", 0.0))
    if conversion.factor == 0:
        raise InputError(f"{place(parts['factor'], path)}: a factor of 0 would erase the column. Take it to null.")
    categories = {old: text(new, path) for old, new in entries(parts.get("categories"), path).items()}
    return replace(match, conversion=None if conversion == Conversion() else conversion, categories=categories or None)


def _number(node: yaml.Node, path: Path) -> float:
    """A fraction such as 1/2.54 is one too."""
    written = text(node, path) or ""
    above, slash, below = written.replace("−", "-").partition("/")
    try:
        number = float(above) / float(below if slash else 1)
    except (ValueError, ZeroDivisionError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{place(node, path)}: '{excerpt(written)}' is no number. Write one such as 2.54 or 1/2.54.")
    return number


def mapping_text(matching: Matching) -> str:
    lines = [f"format_version: {FORMAT_VERSION}", f"source: {quoted(matching.source)}", "columns:"]
    urgent = sorted(matching.columns, key=lambda match: (not match.doubt, not match.conversion, match.target is None))
    listed = {match.source for match in urgent[:MOST_COLUMNS]}
    lines += [line for match in matching.columns if match.source in listed for line in _lines(match)]
    lines += [f"  # {len(urgent) - len(listed):,} more columns are not listed."] * (len(urgent) > len(listed))
    lines.append("labels:")
    for match in matching.labels:
        (line,) = _lines(match)
        # The user must confirm it, and later answers may show the class under another name.
        lines.append(f"  # {line.strip()}" if match.is_open else line)
    for lead, names in (
        ("Only the target has", matching.own_columns),
        ("The target's unmatched labels", matching.own_labels),
    ):
        lines += [_comment(f"{lead}: {excerpt(', '.join(names), 2000)}").strip()] * bool(names)
    return HEADER + "\n".join(lines) + "\n"


def _lines(match: Match) -> list[str]:
    name, remark, details = quoted(match.source), _comment(match.remark), []
    if conversion := match.conversion:
        details += [f"factor: {conversion.factor!r}", *[f"offset: {conversion.offset!r}"] * bool(conversion.offset)]
    categories = match.categories or {}
    if len(categories) > MOST_CATEGORIES:
        categories = {old: new for old, new in categories.items() if new not in (old, None)}
    if categories:
        details += ["categories:", *(f"  {quoted(old)}: {quoted(new)}" for old, new in categories.items())]
    if not details:
        return [f"  {name}: {quoted(match.target)}{remark}"]
    return [f"  {name}:{remark}", *(f"    {line}" for line in (f"to: {quoted(match.target)}", *details))]


def _comment(remark: str) -> str:
    """A user's name must not break out of it."""
    shown = "".join(character if character.isprintable() else " " for character in printable(remark))
    return f"  # {shown}" * bool(remark)
