"""What the user says of sensors, in a file of `hdatune homes sensors` or in a home folder's list of sensors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from casas.fileio import FIRST_READING, File, find_names, fold_name, read_cells, tidy_name
from casas.readers import belongs_to_home
from casas.simulation import OBJECTS, ROOMS, SENSOR_TABLES, WAYS, Vocabulary
from hdatune.errors import InputError, listing
from hdatune.tasks import limits
from hdatune.tasks.homes.roles.words import vocabulary_of
from hdatune.tasks.reading import reading_files

PARTS = {"room": ("rooms", ROOMS), "object": ("objects", tuple(OBJECTS)), "way": ("ways", WAYS)}
COLUMNS = ("sensor", *PARTS, "use", "successor_of", "evidence")
HEADINGS = {fold_name(name): name for name in COLUMNS} | {"entity id": "sensor", "area": "room"}
NOTHING = ("none", "-", "unknown")
# A spreadsheet writes TRUE and FALSE in its user's language.
USES = {
    **dict.fromkeys("yes y true 1 x ja oui si sí sì sim tak wahr waar vrai verdadero vero".split(), True),  # noqa: SIM905
    **dict.fromkeys("no n false 0 ignore nein nee non não nie nej nei falsch onwaar faux falso".split(), False),  # noqa: SIM905
}

Row = dict[str, str]


@dataclass
class Corrections:
    """``parts`` has what is said of each sensor's role, and ``successors`` takes a sensor to the next in its place."""

    parts: dict[str, dict[str, str]] = field(default_factory=dict)
    use: dict[str, bool] = field(default_factory=dict)
    successors: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def chain(self, name: str) -> list[str]:
        """Return the sensor and all that came after it."""
        names = [name]
        while names[-1] in self.successors:
            names.append(self.successors[names[-1]])
            if names[-1] in names[:-1]:
                raise InputError(f"These sensors succeed each other in a circle: {listing(names)}. Empty one cell.")
        return names

    def latest(self) -> dict[str, str]:
        return {old: self.chain(old)[-1] for old in self.successors}


def sensor_list_of(home: File) -> File | None:
    files = home.iterdir() if home.is_dir() else ()
    return next((file for file in files if belongs_to_home(file) and file.name.lower().startswith("sensors.")), None)


def read_corrections(names: Sequence[str], own: File | None, given: Path | None, options: Any) -> Corrections:
    """The file that is ``given`` overrules the folder's ``own``, which may have been written for other purposes."""
    found = Corrections()
    if own and options.reading > FIRST_READING:
        _add(found, own, names, options, is_strict=False)
    if given:
        _add(found, given, names, options, is_strict=True)
    return found


def read_rows(file: File, encoding: str | None, is_strict: bool = True) -> tuple[dict[int, Row], list[str]]:
    """Return the known cells of each line that names a sensor, and the other columns' headings."""

    def check_shape(sheet: File, shape: tuple[int, int]) -> None:
        limits.check(sheet, shape[0] * shape[1], 1000 * limits.SENSORS, "cells", "Is it a list of sensors?")

    with reading_files(encoding):
        frame = read_cells(file, COLUMNS, check_shape).frame
    headings = [HEADINGS.get(fold_name(name.replace("-", " ")), "") for name in frame.columns]
    known = [*filter(None, headings)]
    if "sensor" not in known or len(known) < 2 or len(set(known)) < len(known):
        if not is_strict:
            return {}, []
        raise InputError(
            f"{file} must have the column sensor and one or more of {', '.join(COLUMNS[1:-1])}, each once. "
            f"It has: {listing(frame.columns)}. `hdatune homes sensors` writes such a file."
        )
    rows = {
        line: {heading: tidy_name(cell) for heading, cell in zip(headings, cells, strict=True) if heading}
        for line, *cells in frame.itertuples()
    }
    others = [name for name, heading in zip(frame.columns, headings, strict=True) if name and not heading]
    return {line: row for line, row in rows.items() if row["sensor"]}, others


def _add(found: Corrections, file: File, names: Sequence[str], options: Any, is_strict: bool) -> None:
    rows, others = read_rows(file, options.encoding, is_strict)
    if is_strict and not rows:
        raise InputError(f"{file} lists no sensor below its header.")
    vocabulary = vocabulary_of([row.get(part, "") for row in rows.values() for part in PARTS], SENSOR_TABLES, options)
    spelt = _spellings({row.get(column, "") for row in rows.values() for column in ("sensor", "successor_of")}, names)
    said: dict[tuple[str, str], Any] = {}
    value: str | bool | None
    for line, row in rows.items():
        name, place = spelt[row["sensor"]], f"{file}, line {line}"
        for column, text in row.items():
            # The command writes all that it found, and always the evidence. In such a row, an empty cell is meant.
            if column in ("sensor", "evidence") or not (text or (column in PARTS and row.get("evidence"))):
                continue
            if column == "successor_of":
                if spelt[text] not in names and fold_name(text) in NOTHING:
                    continue
                key, value = (spelt[text], column), name
            else:
                key, value = (
                    (name, column),
                    USES.get(fold_name(text)) if column == "use" else _key(text, column, vocabulary),
                )
            if value is None:
                allowed = (
                    "yes or no" if column == "use" else f"none, or a word for one of: {', '.join(PARTS[column][1])}"
                )
                problem = f"{place}: '{text}' is not understood in the column {column}. Write {allowed}"
                if is_strict:
                    raise InputError(f"{problem}.")
                found.notes += [problem] * (column != "room")  # a folder's rooms may have any names
            elif said.setdefault(key, value) != value and (is_strict or column != "room"):
                what = "successor" if column == "successor_of" else column
                raise InputError(f"{place}: '{key[0]}' has another {what} further up. Keep one of the two.")
    for (name, column), value in said.items():
        if column in PARTS:
            found.parts.setdefault(name, {})[column] = value
        else:
            (found.use if column == "use" else found.successors)[name] = value
    mentioned = {spelt[row["sensor"]] for row in rows.values()} if is_strict else set()
    mentioned |= {name for (old, column), new in said.items() if column == "successor_of" for name in (old, new)}
    if absent := sorted(mentioned - set(names)):
        if is_strict and len(absent) == len(mentioned):
            raise InputError(f"{file} names none of the log's sensors ({listing(names)}). It has: {listing(absent)}.")
        found.notes.append(f"{file.name} names sensors that the log lacks: {listing(absent, 12)}")
    if is_strict and others:
        found.notes.append(f"These columns of {file.name} are not read: {listing(others)}")


def _spellings(written: Iterable[str], names: Sequence[str]) -> dict[str, str]:
    """An apostrophe kept a name such as =lamp from being run as a formula."""
    plain = {text: text if text in names else text.removeprefix("'") for text in written}
    return {text: name or plain[text] for text, name in zip(plain, find_names(plain.values(), names), strict=True)}


def _key(text: str, part: str, vocabulary: Vocabulary) -> str | None:
    table, keys = PARTS[part]
    if not text or fold_name(text) in NOTHING:
        return ""
    if (key := fold_name(text).replace(" ", "_")) in keys:
        return key
    found = {key for word in vocabulary.read(text) for key in word.keys(table)}
    found = found - {"door", "cupboard"} or found
    return found.pop() if len(found) == 1 else None


def check_replaceable(file: Path, encoding: str | None) -> None:
    """Only a file of `hdatune homes sensors` is overwritten, never a log or a folder's list of kinds."""
    rows, others = read_rows(file, encoding, is_strict=False)
    if others or not rows:
        raise InputError(
            f"{file} is not one that this command wrote, so it is not replaced. Choose another with --out."
        )
