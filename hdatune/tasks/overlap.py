"""Whether a source holds the target's own rows, whose held-out labels would then be trained on."""

import numpy as np
import pandas as pd
from pandas.util import hash_array
from scipy import sparse
from sklearn.preprocessing import MaxAbsScaler

from casas.cleaning import instants
from hdatune.errors import InputError
from hdatune.methods.domain import UNLABELLED
from hdatune.tasks.homes.minutes import Minutes
from hdatune.tasks.tables.labelled import LabelledTable
from hdatune.tasks.task import Labels

SAME_DATA = "The same data is both source and target, so its held-out labels would be trained on."
# Two tables are compared on the columns that they name alike, if those are this share of all.
SHARED_COLUMNS = 0.75
MOMENTS_IN_A_KEY = 12
REFUSED_SHARE, NOTED_TIMES_CHANCE = 0.5, 3


def check_tables_apart(source: LabelledTable, target: LabelledTable) -> list[str]:
    """A row's key is two random sums of its values in single precision, so that the form of its file does not count."""
    tables, widths = (source, target), (source.schema.width, target.schema.width)
    matrices = [table.features for table in tables]
    if source.schema.columns and target.schema.columns:
        ours, theirs = (pd.Index(table.schema.feature_names) for table in tables)
        if len(shared := ours.intersection(theirs)) >= SHARED_COLUMNS * max(widths):
            matrices = [X[:, names.get_indexer_for(shared)] for X, names in zip(matrices, (ours, theirs), strict=True)]
    if matrices[0].shape[1] != matrices[1].shape[1]:
        return []
    matrices = [X if sparse.issparse(X) else np.nan_to_num(X) for X in matrices]
    sizes = np.maximum(*(MaxAbsScaler().fit(X).scale_ for X in matrices))
    weights = np.random.default_rng(0).normal(size=(len(sizes), 2)) / sizes[:, None]
    ours, theirs = (np.ascontiguousarray(X @ weights, np.float32).view(np.int64).ravel() for X in matrices)
    return _check_keys(pd.Series(source.labels.codes, ours), pd.Series(target.labels.codes, theirs), "rows")


def check_homes_apart(source: tuple[Minutes, Labels], target: tuple[Minutes, Labels]) -> list[str]:
    """A moment is a second with events. Its key is the pauses and values that led up to it.

    Those stay the same in a copy with another time zone, or with other names for its sensors.
    """

    def keyed(minutes: Minutes, labels: Labels) -> pd.Series:
        events = minutes.home.events
        seconds, firsts = np.unique(instants(events["timestamp"]).astype("M8[s]").view(np.int64), return_index=True)
        values = np.add.reduceat(hash_array(events["level"].fillna(-1).to_numpy()), firsts)
        moments = hash_array(np.diff(seconds, prepend=seconds[0]).astype(np.uint64) + values)
        keys = np.convolve(moments, hash_array(np.arange(1, MOMENTS_IN_A_KEY + 1)))[: len(moments)]
        return pd.Series(labels.codes[minutes.slices.numbers.searchsorted(seconds // 60)], keys)

    return _check_keys(keyed(*source), keyed(*target), "moments")


def _check_keys(source: pd.Series, target: pd.Series, noun: str) -> list[str]:
    """Refuse a copy, or a source that has most of the target's labelled rows. Return a note if it has some.

    Each series gives a label's code for each row's key. Rows of few possible values are equal by chance, so only those
    count that the source has once. By Good and Turing, a new row is one of those with the chance 2 N₂ / n, if N₂ keys
    occur twice among the source's n rows.
    """
    if len(source) == len(target) and (np.sort(source.index) == np.sort(target.index)).all():
        raise InputError(f"{SAME_DATA} Give a source from elsewhere, or leave it out.")
    chance = 2 * ((source.index.value_counts() == 2).sum() + 1) / len(source)
    singles, labelled = source[~source.index.duplicated(keep=False)], target.index[target != UNLABELLED].unique()
    count = labelled.isin(singles.index[singles != UNLABELLED]).sum()
    found = f"The source has {count:,} of the target's {len(labelled):,} labelled {noun}"
    if count > (REFUSED_SHARE + chance) * len(labelled):
        raise InputError(f"{SAME_DATA} {found}. Take them out of it.")
    return (
        [f"{found}, so transfer may score too high."] if count > 1 + NOTED_TIMES_CHANCE * chance * len(labelled) else []
    )
