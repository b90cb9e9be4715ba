"""The sources of a table's task, each tied to the target as far as its columns and labels allow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from casas.fileio import FIRST_READING, find_names
from hdatune.config import SearchOptions
from hdatune.errors import excerpt, listing
from hdatune.tasks.mapping_file import by_source
from hdatune.tasks.tables.identity import check_shared_apart, check_tables_apart
from hdatune.tasks.tables.labelled import LabelledTable
from hdatune.tasks.tables.matching.mapping_file import Mapping, read_mapping
from hdatune.tasks.tables.matching.sharing import express, match_tables, renamed
from hdatune.tasks.tables.matching.wording import matching_notes
from hdatune.tasks.task import SharedSource
from hdatune.utils.options import as_list


@dataclass(frozen=True)
class TiedSource:
    """Its ``table`` has the target's names for its labels. The ``notes`` are of the two tables together."""

    table: LabelledTable
    shared: SharedSource | None
    notes: list[str]


def read_mappings(names: Sequence[str], options: SearchOptions) -> list[Mapping | None]:
    """Return the mapping of each source that has one."""
    found = by_source([read_mapping(Path(path)) for path in as_list(options.mapping)], names)
    return [found.get(number) for number in range(len(names))]


def tie_sources(
    names: Sequence[str], tables: Sequence[LabelledTable], training: np.ndarray, options: SearchOptions
) -> list[TiedSource]:
    """The last of the ``tables`` is the target, of which only the ``training`` rows count."""
    *sources, target = tables
    return [
        _tie(name, source, target, training, mapping)
        if mapping or options.reading > FIRST_READING
        else _unshared(source, target, [])
        for name, source, mapping in zip(names, sources, read_mappings(names, options), strict=True)
    ]


def _tie(
    name: str, source: LabelledTable, target: LabelledTable, training: np.ndarray, mapping: Mapping | None
) -> TiedSource:
    matching = match_tables(name, source, target, training, mapping)
    notes = matching_notes(matching)
    if not (matching.shared or (mapping and mapping.labels)):
        return _unshared(source, target, notes)
    source = _noted(renamed(source, matching), {m.source: m.target for m in matching.labels if m.target})
    overlap, shown = check_tables_apart(source, target), target.labels.only(training).classes
    if not matching.shared:
        return TiedSource(source, None, notes + overlap)
    if len(shown) > 1 and len(set(shown) & set(source.labels.classes)) < 2:
        notes.append(
            f"The columns shared with {excerpt(name)} cannot be used as such, since its labels "
            f"({listing(source.labels.classes, 3)}) are not the target's ({listing(shown, 3)}). "
            "Match them in the file of `hdatune tables map`, and give that to --mapping."
        )
        return TiedSource(source, None, notes + overlap)
    shared = express(source, target, matching)
    if len(shared.X) < len(source.labels.codes):
        notes.append(f"The target is so wide that only {len(shared.X):,} rows of {excerpt(name)} are put beside it.")
    return TiedSource(source, shared, notes + (overlap or check_shared_apart(source, shared, target)))


def _unshared(source: LabelledTable, target: LabelledTable, notes: list[str]) -> TiedSource:
    """Give a source class the target's name for it, where they differ only in case, spacing or a final ".0"."""
    ours, theirs = source.labels.classes.tolist(), target.labels.classes.tolist()
    # Spellings that either table keeps apart are different classes, so such a name matches only itself.
    forth, back = (dict(zip(a, find_names(a, b), strict=True)) for a, b in ((ours, theirs), (theirs, ours)))
    names = {old: new for old, new in forth.items() if new and back[new] == old}
    source = _noted(replace(source, labels=source.labels.renamed([names.get(name, name) for name in ours])), names)
    return TiedSource(source, None, notes + check_tables_apart(source, target))


def _noted(source: LabelledTable, names: dict[str, str]) -> LabelledTable:
    changes = [f"{old} as {new}" for old, new in names.items() if new != old]
    note = f"Source labels are taken to be the target's: {listing(changes)}."
    return replace(source, notes=[*source.notes, note]) if changes else source
