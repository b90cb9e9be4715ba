"""A source is matched to the target, and its rows are put in the target's feature space."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hdatune.methods.domain import UNLABELLED
from hdatune.tasks.tables.labelled import LabelledTable
from hdatune.tasks.tables.matching.columns import Column, columns_of
from hdatune.tasks.tables.matching.corrections import corrected_labels, fixed_columns
from hdatune.tasks.tables.matching.labels import match_labels
from hdatune.tasks.tables.matching.mapping_file import Mapping
from hdatune.tasks.tables.matching.matcher import match_columns
from hdatune.tasks.tables.matching.matches import Match, Matching
from hdatune.tasks.tables.matching.relations import Link
from hdatune.tasks.task import Labels, SharedSource

# The matrix is dense, and every worker gets a copy.
MOST_CELLS = 50_000_000


def match_tables(
    name: str, source: LabelledTable, target: LabelledTable, training: np.ndarray, mapping: Mapping | None = None
) -> Matching:
    """Of the target, only the ``training`` rows are looked at, and of their labels only which names occur."""
    ours, theirs = columns_of(source), columns_of(target, training)
    fixed = {match.source: match for match in fixed_columns(mapping, ours, theirs)} if mapping else {}
    links = [Link(ours[match.source], theirs[match.target], match) for match in fixed.values() if match.target]
    taken = {link.target for link in links}
    rest = [each for each in ours.values() if each.header not in fixed], [c for c in theirs.values() if c not in taken]
    found = fixed | {match.source: match for match in match_columns(*rest, links)}
    classes, shown = source.labels.classes.tolist(), target.labels.only(training).classes.tolist()
    labels = corrected_labels(mapping, classes, shown) if mapping else match_labels(classes, shown)
    matched = {match.target for match in found.values()}
    own_columns = [header for header in theirs if header not in matched]
    return Matching(name, [found[header] for header in ours], labels, own_columns, shown)


def renamed(source: LabelledTable, matching: Matching) -> LabelledTable:
    return replace(source, labels=source.labels.renamed(list(matching.label_names.values())))


def express(source: LabelledTable, target: LabelledTable, matching: Matching) -> SharedSource:
    """The ``source`` has the target's names for its labels already."""
    ours, theirs, schema = columns_of(source), columns_of(target), target.schema
    rows = _affordable_rows(source.labels, MOST_CELLS // schema.width)
    X = np.full((len(rows), schema.width), np.nan)
    columns = [theirs[str(match.target)] for match in matching.shared]
    for match, column in zip(matching.shared, columns, strict=True):
        written = ours[match.source].values(rows)
        values, first = _translated(written, match, ours[match.source], column), column.features[0]
        if column.categories is not None:
            is_known = ~np.isnan(written)
            X[np.ix_(is_known, column.features)] = values[is_known, None] == np.arange(len(column.features))
        else:
            mean, deviation = schema.moments[first] if schema.moments else (0, 1)
            X[:, first] = (values - mean) / deviation
    shared = np.sort(np.concatenate([column.features for column in columns]))
    categorical = [column.features for column in theirs.values() if column.categories is not None]
    return SharedSource(X, Labels.of(source.labels.names(rows)), shared, categorical, matching)


def _translated(values: np.ndarray, match: Match, source: Column, target: Column) -> np.ndarray:
    if match.categories is None:
        return match.conversion(values) if match.conversion else values
    pairs = {source.value_of(old): target.value_of(new) for old, new in match.categories.items() if new is not None}
    return np.append(list(pairs.values()), np.nan)[pd.Index(list(pairs), dtype=float).get_indexer(pd.Index(values))]


def _affordable_rows(labels: Labels, most: int) -> np.ndarray:
    """Take all rows, or else a sample in which the labelled ones come first."""
    order = np.random.default_rng(0).permutation(len(labels.codes))
    return np.sort(order[np.argsort(labels.codes[order] == UNLABELLED, kind="stable")][:most])
