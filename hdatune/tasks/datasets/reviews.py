"""The twelve tasks on reviews in two languages, by the protocol of Xiao and Guo."""

from itertools import permutations

import numpy as np

from hdatune.config import FilePath
from hdatune.errors import InputError
from hdatune.methods.domain import Domain
from hdatune.tasks.datasets.review_files import LANGUAGES, find_reviews, read_languages
from hdatune.tasks.datasets.review_schema import ReviewSchema
from hdatune.tasks.tables.schema import TableRows
from hdatune.tasks.tables.splits import table_split
from hdatune.tasks.task import Labels, Task

TASKS = tuple(f"{source}-{target}" for source, target in permutations(LANGUAGES, 2))
# In each category of a language. The reviews that are left over are unlabelled.
REVIEWS, SOURCE_LABELLED, TARGET_LABELLED, TEST = 4000, 2000, 100, 1000
NOTE = (
    "The features are TF-IDF weights of the tokens in {place}. The SCP paper used plain counts, and perhaps other "
    "tokens: no checksum is known by which to recognise the published archive."
)


def reviews_task(name: str, data_dir: FilePath | None, seed: int, progress: bool) -> Task:
    """The class is a review's category. A seed draws the same target rows whatever the source is."""
    place, languages = find_reviews(data_dir, progress), name.split("-")
    (source, source_labels), (target, labels) = read_languages(place, languages, str(place))
    notes = [NOTE.format(place=place.name)]
    for language, each in zip(languages, (source_labels, labels), strict=True):
        notes += _check_sizes(each, f"{place}: {language}")
    random = np.random.default_rng(seed)
    labelled, test = _draw(labels, random, TARGET_LABELLED, TEST)
    (source_labelled,) = _draw(source_labels, random, SOURCE_LABELLED)

    source_features = ReviewSchema.fit(source, np.arange(len(source_labels.codes))).features(source)
    domain = Domain.from_codes(source_features, source_labels.classes, source_labels.only(source_labelled).codes)
    training = np.setdiff1d(np.arange(len(labels.codes)), test)
    schema = ReviewSchema.fit(target, training)
    features = schema.features(target)
    split = table_split(features, labels.only(np.union1d(labelled, test)), training, test, seed)
    return Task(name, "accuracy", "test", [domain], [split], TableRows(features, {}), schema, notes)


def _check_sizes(labels: Labels, where: str) -> list[str]:
    notes = []
    for category, size in zip(labels.classes, np.bincount(labels.codes), strict=True):
        remark = f"{where}/{category} has {size:,} reviews, where the paper has {REVIEWS:,}."
        if size < max(SOURCE_LABELLED, TARGET_LABELLED + TEST):
            raise InputError(f"{remark} That is too few for its protocol. Get the whole archive.")
        if size != REVIEWS:
            notes.append(remark)
    return notes


def _draw(labels: Labels, random: np.random.Generator, *sizes: int) -> list[np.ndarray]:
    """Return disjoint sets of rows, with so many of each class."""
    shuffled = [random.permutation(np.flatnonzero(labels.codes == code)) for code in range(len(labels.classes))]
    parts = np.split(np.array([rows[: sum(sizes)] for rows in shuffled]), np.cumsum(sizes)[:-1], axis=1)
    return [np.sort(part.ravel()) for part in parts]
