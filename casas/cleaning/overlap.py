"""What a later log of a home adds to an earlier one, which it may overlap."""

import numpy as np
import pandas as pd

from casas.cleaning.timezones import instants


def joined_reports(earlier: pd.DataFrame, later: pd.DataFrame, numeric: np.ndarray) -> pd.DataFrame:
    """Join the reports of two logs that share their categories, so that each is there once, in order of time.

    Two exports of one event may differ in their decimals, so the same sensor and value in the same second are the same
    event, or in the same minute if one log has no seconds. A switch may go on twice in that time, so the n-th of such
    rows in one log is the n-th in the other.
    """
    times = [instants(rows["timestamp"]) for rows in (earlier, later)]
    unit = "M8[m]" if any((each == each.astype("M8[m]")).all() for each in times) else "M8[s]"

    def keys(rows: pd.DataFrame) -> pd.MultiIndex:
        sensors = rows["sensor"].cat.codes.to_numpy()
        values = np.where(numeric[sensors], rows["level"].fillna(np.inf), rows["value"].cat.codes)
        key = pd.DataFrame({"time": instants(rows["timestamp"]).astype(unit), "sensor": sensors, "value": values})
        return pd.MultiIndex.from_frame(key.assign(count=key.groupby(list(key), sort=False).cumcount()))

    is_known = keys(later).isin(keys(earlier[times[0] >= times[1].min().astype(unit)]))
    rows = pd.concat([earlier.assign(is_new=False), later[~is_known].assign(is_new=True)])
    rows = rows.sort_values("timestamp", kind="stable", ignore_index=True)
    # A download opens with the state that each sensor already had.
    values = rows["value"].cat.codes
    is_restated = rows["is_new"] & ~rows["is_event"] & (values == values.groupby(rows["sensor"].cat.codes).shift())
    return rows[~is_restated].drop(columns="is_new")
