"""The home's time zone, and daylight saving."""

import re
from collections.abc import Mapping
from datetime import timedelta, timezone, tzinfo
from difflib import get_close_matches
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import numpy as np
import pandas as pd

from casas.errors import Faults, LogError
from casas.fileio.dates import offset_minutes
from casas.fileio.files import File

FIXED_OFFSET = re.compile(r"(?:UTC)?([-+](?:0\d|1[0-4]):[0-5]\d)")
# Loggers write some rows a little late. A step back as short as this is not the clock's.
JITTER = np.timedelta64(1, "m")
REMEDY = "Give the home's time zone, as in --timezone Europe/Amsterdam"
DAY_SECONDS = 86_400


def find_zone(name: str) -> tzinfo:
    if fixed := FIXED_OFFSET.fullmatch(name):
        return timezone(timedelta(minutes=offset_minutes(fixed[1])))
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        zones = sorted(available_timezones())
        known = {zone.rpartition("/")[2].casefold(): zone for zone in zones} | {zone.casefold(): zone for zone in zones}
        hint = "".join(f" Did you mean {known[near]}?" for near in get_close_matches(name.casefold(), known, 1, 0.8))
        raise LogError(f"Unknown time zone '{name}'.{hint} Give an IANA name, such as Europe/Amsterdam.") from None


def zone_from_offsets(offsets: Mapping[File, np.ndarray], faults: Faults) -> str | None:
    """Choose a fixed offset for a home whose zone was not given: the first written, unless a file is all in UTC."""
    written = {file: pd.unique(each[~np.isnan(each)]) for file, each in offsets.items() if not np.isnan(each).all()}
    if not written:
        return None
    local = [offset for each in written.values() if each.any() for offset in each]
    is_certain = len(set(local)) == 1
    for file, each in offsets.items():
        if np.isnan(each).any() and not is_certain:
            kind = "with offsets that vary" if local else "in UTC"
            raise LogError(f"{next(iter(written))} has times {kind}, but {file} has times without an offset. {REMEDY}.")
    if not local:
        faults.sentences.append(f"times are in UTC, so the time of day may be wrong. {REMEDY}")
        return "UTC"
    name = timezone(timedelta(minutes=int(local[0]))).tzname(None)
    if not is_certain:
        faults.sentences.append(
            f"offsets vary, and all times are put in {name}, so some times of day are wrong. {REMEDY}"
        )
    elif any((each != local[0]).any() for each in offsets.values()):
        faults.sentences.append(f"only some times have the offset {name}, which is assumed for all. {REMEDY}")
    return name


def in_zone(rows: pd.DataFrame, zone: tzinfo | None, faults: Faults) -> pd.DataFrame:
    """Turn the clock times and offsets of ``rows``, which are in the file's order, into the home's times."""
    if zone is None:
        return rows.drop(columns="offset")
    clock, offsets, lines = (rows[column].to_numpy() for column in ("timestamp", "offset", "line"))
    is_local = np.isnan(offsets)
    utc = clock - np.nan_to_num(offsets).astype(np.int64).astype("timedelta64[m]")
    if is_local.any():
        utc[is_local] = _localise(clock[is_local], lines[is_local], zone, faults)
    return rows.drop(columns="offset").assign(timestamp=from_instants(utc, zone))


def _localise(clock: np.ndarray, lines: np.ndarray, zone: tzinfo, faults: Faults) -> np.ndarray:
    """Return UTC. In the hour that occurs twice, the second pass starts where the rows step furthest back."""
    one, other = (
        pd.DatetimeIndex(clock)
        .tz_localize(zone, np.full(len(clock), summer), "shift_forward")
        .tz_convert(None)
        .to_numpy()
        for summer in (True, False)
    )
    utc, second_pass = np.minimum(one, other), np.maximum(one, other)
    skipped = wall_clock(from_instants(utc, zone)) != clock
    faults.add("times in the hour that daylight saving skips, moved to its end", lines[skipped])
    repeated, unresolved = np.flatnonzero(utc != second_pass), []
    for rows in np.split(repeated, np.flatnonzero(np.diff(repeated) > 1) + 1):
        steps = np.diff(clock[rows])
        if len(steps) and steps.min() < -JITTER:
            later = rows[steps.argmin() + 1 :]
            utc[later] = second_pass[later]
        else:
            unresolved += lines[rows].tolist()
    faults.add("times in the hour that daylight saving repeats, taken as its first pass", unresolved)
    return utc


def wall_clock(times: pd.Series | pd.Index) -> np.ndarray:
    """Return what the home's clock showed, for the day and the time of day."""
    return pd.DatetimeIndex(times).tz_localize(None).to_numpy("datetime64[us]")


def instants(times: pd.Series | pd.Index) -> np.ndarray:
    """Return times that are right to compare and subtract: UTC, if they have a zone."""
    index = pd.DatetimeIndex(times)
    return (index if index.tz is None else index.tz_convert(None)).to_numpy("datetime64[us]")


def from_instants(times: np.ndarray, zone: tzinfo | None) -> pd.DatetimeIndex:
    """The reverse of `instants`."""
    return pd.DatetimeIndex(times) if zone is None else pd.DatetimeIndex(times).tz_localize("UTC").tz_convert(zone)


def local_days(times: pd.Series | pd.Index) -> np.ndarray:
    return wall_clock(times).astype("datetime64[D]")
