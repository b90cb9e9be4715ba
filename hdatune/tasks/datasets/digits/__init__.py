"""The two digit tasks, by the protocol of Xiao and Guo."""

from pathlib import Path

import numpy as np

from hdatune.methods.domain import Domain
from hdatune.tasks.tables.labelled import read_labelled
from hdatune.tasks.tables.splits import table_split
from hdatune.tasks.task import Task

FOLDER = Path(__file__).parent
TASKS = ("zer-fac", "fac-zer")
# Of each digit's 200 images: labelled source, unlabelled source, labelled target, unlabelled target, test.
PART_SIZES = (50, 50, 10, 70, 20)


def digits_task(name: str, seed: int) -> Task:
    """Both files describe the same images, so one shuffle deals them out and no image is in both domains."""
    source, target = (read_labelled(FOLDER / f"{view}.csv", view) for view in name.split("-"))
    random = np.random.default_rng(seed)
    codes = target.labels.codes
    shuffled = np.array([random.permutation(np.flatnonzero(codes == code)) for code in np.unique(codes)])
    parts = np.split(shuffled, np.cumsum(PART_SIZES)[:-1], axis=1)
    source_labelled, source_unlabelled, labelled, unlabelled, test = (np.sort(part.ravel()) for part in parts)

    source_rows = np.union1d(source_labelled, source_unlabelled)
    source_labels = source.labels.only(source_labelled)
    domain = Domain.from_codes(source.features[source_rows], source_labels.classes, source_labels.codes[source_rows])
    shown = target.labels.only(np.union1d(labelled, test))
    split = table_split(target.features, shown, np.union1d(labelled, unlabelled), test, seed)
    return Task(name, "accuracy", "test", [domain], [split], target.rows(), target.schema, [])
