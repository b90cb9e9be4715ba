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
    """Return a row for each distinct source label and a column for each target label, as `LSDHTLWIA` takes them.

    The options are those of `hdatune ngd`. A similarity lies in [0, 1], and is 0 where the distance is infinite or
    unknown; ``values="ngd"`` gives the distances, with inf and NaN for those. ``attrs`` has the counts' origin.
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
