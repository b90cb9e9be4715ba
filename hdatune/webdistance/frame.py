"""Label similarities as a data frame."""

import os
from collections.abc import Iterable
from itertools import product
from typing import Any

import pandas as pd

from hdatune.errors import unknown
from hdatune.webdistance.counting import Counter
from hdatune.webdistance.distance import check_conversion, similarity
from hdatune.webdistance.labels import measure
from hdatune.webdistance.providers import make_provider
from hdatune.webdistance.providers.base import CountProvider


def label_similarity(
    source_labels: Iterable[Any],
    target_labels: Iterable[Any],
    *,
    provider: str | CountProvider | None = None,
    endpoint: str | None = None,
    contact: str | None = None,
    cache: str | os.PathLike[str] | None = None,
    offline: bool = False,
    counting: str | None = None,
    conversion: str = "linear",
    sharpness: float = 1.0,
    values: str = "similarity",
    progress: bool = True,
) -> pd.DataFrame:
    """Measure how close in meaning each source label is to each target label.

    Two labels are close if their words tend to occur in the same documents. With f(x), f(y) and f(x, y) the numbers of
    documents that hold x, y and both, out of N, their Normalized Google Distance (NGD) is

        d = (max(log f(x), log f(y)) − log f(x, y)) / (log N − min(log f(x), log f(y))).

    It is 0 for terms that always occur together, and about 1 for unrelated ones. The result can be passed to
    `LSDHTLWIA` as ``similarity``. The command ``hdatune ngd`` measures the same.

    Parameters
    ----------
    source_labels, target_labels : iterable
        The labels of the two domains as you write them, such as "Wash_Dishes". Repeats are dropped, so a whole column
        of labels will do.
    provider : str or CountProvider, optional
        Where documents are counted. The default, "wordnet", is an index that comes with hdatune and needs no network.
        The others are "index" (made by ``hdatune counts index``), "wikipedia", "mediawiki", "elasticsearch",
        "opensearch" and "serpapi". You can also give the name of a plug-in, or a `CountProvider` of your own.
    endpoint : str, optional
        The URL of the named provider, or the file of an index.
    contact : str, optional
        Your e-mail address or web page, which is sent to a wiki so that its operators can reach you. A wiki requires
        it.
    cache : str or path, optional
        The file in which fetched counts are kept. The default is counts.sqlite in hdatune's cache folder.
    offline : bool, default=False
        Whether to use only the cached counts and never connect. A count that is missing is then an error.
    counting : {"words", "all-words", "phrase"}, optional
        How a label of several words is counted. "words" matches each word with the nearest word of the other label and
        averages the distances, "all-words" counts documents that hold all its words, and "phrase" counts those that
        hold them in a row. The default is what suits the provider.
    conversion : {"linear", "exponential"}, default="linear"
        How a distance d becomes a similarity: "linear" gives max(0, 1 − d), and "exponential" gives exp(−2d).
    sharpness : float, default=1.0
        The power to which similarities are raised. A larger value brings weak similarities closer to 0.
    values : {"similarity", "ngd"}, default="similarity"
        Whether to return the similarities or the distances themselves.
    progress : bool, default=True
        Whether to announce the requests and show a progress bar while counts are fetched.

    Returns
    -------
    DataFrame
        A row for each distinct source label and a column for each distinct target label. A similarity lies between 0
        and 1. A distance is inf for labels that no document holds together, and NaN for a label that none holds at all;
        the similarity is 0 in both cases. The frame's ``attrs`` say where the counts came from, and ``attrs["unseen"]``
        lists the terms that no document holds.

    Raises
    ------
    InputError
        If an option is not valid, or a count cannot be had.

    Examples
    --------
    >>> label_similarity(["nap", "run"], ["sleep", "jog"]).idxmax(axis=1).to_dict()
    {'nap': 'sleep', 'run': 'jog'}
    """
    check_conversion(conversion, sharpness)
    if values not in ("similarity", "ngd"):
        raise unknown("kind of values", values, ["similarity", "ngd"])
    rows, columns = (
        list(dict.fromkeys([each] if isinstance(each, str) else each)) for each in (source_labels, target_labels)
    )
    counter = Counter(make_provider(provider, endpoint, contact), cache, offline, progress)
    measurement = measure(list(product(map(str, rows), map(str, columns))), counter, counting)
    frame = measurement.frame(rows, columns)
    if values == "similarity":
        frame = frame.map(similarity, conversion=conversion, sharpness=sharpness)
    frame.attrs = {**measurement.origin, "unseen": measurement.unseen}
    return frame
