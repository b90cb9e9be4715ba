"""The sources of a table's task, each tied to the target as far as its columns and labels allow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from casas.fileio import FIRST_READING, find_names
from hdatune.config import SearchOptions
from hdatune.errors import listing
from hdatune.tasks.mapping_file import by_source
from hdatune.tasks.tables.identity import check_shared_apart, check_tables_apart
from hdatune.tasks.tables.labelled import LabelledTable
from hdatune.tasks.tables.matching.mapping_file import Mapping, read_mapping
from hdatune.tasks.tables.matching.sharing import express, match_tables, renamed
from hdatune.tasks.tables.matching.wording import labels_complaint, matching_notes, source_titles
from hdatune.tasks.task import SharedSource
from hdatune.utils.options import as_list


@dataclass(frozen=True)
class TiedSource:
    """Its ``table`` has the target's names for its labels. The ``notes`` are of the two tables together.

    It has a ``complaint`` if it shares columns, which its labels keep from being used.
    """

    table: LabelledTable
    shared: SharedSource | None
    notes: list[str]
    complaint: str = ""


def read_mappings(names: Sequence[str], options: SearchOptions) -> list[Mapping | None]:
    """Return the mapping of each source that has one."""
    found = by_source([read_mapping(Path(path)) for path in as_list(options.mapping)], names)
    return [found.get(number) for number in range(len(names))]


def tie_sources(
    names: Sequence[str], tables: Sequence[LabelledTable], training: np.ndarray, options: SearchOptions
) -> list[TiedSource]:
    """The last of the ``tables`` is the target, of which only the ``training`` rows count."""
    (*sources, target), mappings = tables, read_mappings(names, options)
    return [
        _tie(name, title, source, target, training, mapping)
        if mapping or options.reading > FIRST_READING
        else _unshared(title, source, target, [])
        for name, title, source, mapping in zip(names, source_titles(names), sources, mappings, strict=True)
    ]


def _tie(
    name: str, title: str, source: LabelledTable, target: LabelledTable, training: np.ndarray, mapping: Mapping | None
) -> TiedSource:
    matching = match_tables(name, source, target, training, mapping)
    notes = matching_notes(matching, title)
    if not (matching.shared or (mapping and mapping.labels)):
        return _unshared(title, source, target, notes)
    source = _noted(renamed(source, matching), {old: new for old, new in matching.label_names.items() if new}, title)
    overlap = check_tables_apart(source, target)
    if not matching.shared:
        return TiedSource(source, None, notes + overlap)
    if complaint := labels_complaint(matching, title):
        return TiedSource(source, None, [*notes, complaint, *overlap], complaint)
    shared = express(source, target, matching)
    if len(shared.X) < len(source.labels.codes):
        notes.append(f"The target is so wide that only {len(shared.X):,} rows of the {title} are put beside it.")
    return TiedSource(source, shared, notes + (overlap or check_shared_apart(source, shared, target)))


def _unshared(title: str, source: LabelledTable, target: LabelledTable, notes: list[str]) -> TiedSource:
    """Give a source class the target's name for it, where they differ only in case, spacing or a final ".0"."""
    ours, theirs = source.labels.classes.tolist(), target.labels.classes.tolist()
    # Spellings that either table keeps apart are different classes, so such a name matches only itself.
    forth, back = (dict(zip(a, find_names(a, b), strict=True)) for a, b in ((ours, theirs), (theirs, ours)))
    names = {old: new for old, new in forth.items() if new and back[new] == old}
    labels = source.labels.renamed([names.get(name, name) for name in ours])
    source = _noted(replace(source, labels=labels), names, title)
    return TiedSource(source, None, notes + check_tables_apart(source, target))


def _noted(source: LabelledTable, names: dict[str, str], title: str) -> LabelledTable:
    changes = [f"{old} as {new}" for old, new in names.items() if new != old]
    whose = "Source labels" if title == "source" else f"The labels of the {title}"
    note = f"{whose} are taken to be the target's: {listing(changes)}."
    return replace(source, notes=[*source.notes, note]) if changes else source
