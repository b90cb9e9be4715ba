"""The matches between two tables, as a search on all the target's rows would make them."""

import numpy as np

from hdatune.config import SearchOptions
from hdatune.errors import InputError
from hdatune.kinds import TABLES, find_inputs
from hdatune.tasks.reading import reading_files
from hdatune.tasks.tables.matching.matches import Matching
from hdatune.tasks.tables.matching.sharing import match_tables
from hdatune.tasks.tables.sources import read_mappings
from hdatune.tasks.tables.splits import read_tables


def map_tables(options: SearchOptions) -> tuple[Matching, list[str]]:
    """Return them with the notes on reading the tables."""
    with reading_files(options.encoding):
        kind, inputs, names = find_inputs(options)
        if kind is not TABLES:
            raise InputError("These are the logs of homes, not tables. Match them with `hdatune homes map`.")
        source, target = read_tables(inputs, options)
        (mapping,) = read_mappings(names[:1], options)
    matching = match_tables(names[0], source, target, np.arange(len(target.labels.codes)), mapping)
    unnamed = [
        f"{data} has no column names, so only its labels can be matched."
        for data, table in zip(inputs, (source, target), strict=True)
        if table.schema.columns is None
    ]
    return matching, [*source.notes, *target.notes, *unnamed]
