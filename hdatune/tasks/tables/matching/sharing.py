"""A source's rows in the target's feature space."""

import numpy as np

from casas.fileio import find_names
from hdatune.tasks.tables.labelled import LabelledTable
from hdatune.tasks.tables.matching.columns import columns_of
from hdatune.tasks.task import SharedSource


def share(source: LabelledTable, target: LabelledTable) -> SharedSource | None:
    ours, theirs = {each.name: each for each in columns_of(source)}, columns_of(target)
    rows = np.arange(len(source.labels.codes))
    pairs = [
        (ours[name], column)
        for name, column in zip(find_names([each.name for each in theirs], list(ours)), theirs, strict=True)
        if name and not name[-1].isdigit() and (ours[name].categories is None) == (column.categories is None)
    ]
    if not pairs:
        return None
    X = np.full((len(rows), target.schema.width), np.nan)
    for own, column in pairs:
        values = own.values(rows)
        if column.categories is None:
            X[:, column.features[0]] = values
        else:
            names = np.array(own.categories)[values[~np.isnan(values)].astype(int)]
            X[np.ix_(~np.isnan(values), column.features)] = names[:, None] == np.array(column.categories)
    shared = np.sort(np.concatenate([column.features for _, column in pairs]))
    return SharedSource(X, source.labels, shared, [each.features for each in theirs if each.categories])
