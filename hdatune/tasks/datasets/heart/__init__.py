"""The two tasks on heart disease at two hospitals, whose tables share most of their columns."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hdatune.config import SearchOptions
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tasks.tables.sources import tie_sources
from hdatune.tasks.tables.splits import table_split
from hdatune.tasks.task import Task

FOLDER = Path(__file__).parent
TASKS = ("cleveland-hungary", "hungary-cleveland")
LABELLED, TEST_SHARE = 20, 0.5


def heart_task(name: str, options: SearchOptions) -> Task:
    """The target's labelled rows and its test part have the classes in their true shares. The rest is unlabelled."""
    hospitals = name.split("-")
    source, target = (read_labelled(FOLDER / f"{hospital}.csv", hospital) for hospital in hospitals)
    random, codes = np.random.default_rng(options.seed), target.labels.codes
    by_class = [random.permutation(np.flatnonzero(codes == code)) for code in np.unique(codes)]
    labelled = np.concatenate([rows[: round(LABELLED * len(rows) / len(codes))] for rows in by_class])
    test = np.sort(np.concatenate([rows[-round(TEST_SHARE * len(rows)) :] for rows in by_class]))
    training = np.setdiff1d(np.arange(len(codes)), test)

    target = replace(target, labels=target.labels.only(np.union1d(labelled, test)))
    (tied,) = tie_sources(hospitals[:1], [source, target], training, options)
    split = table_split(target.features, target.labels, training, test, options.seed, shared=[tied.shared])
    return Task(name, "accuracy", "test", [tied.table.domain()], [split], target.rows(), target.schema, tied.notes)
