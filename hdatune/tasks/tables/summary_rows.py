"""Rows of totals, means and the like under a table, told from its last rows of data.

Evidence is counted in digits: a row has d of them if a row of data would fit a statistic of the rows above it as well
only once in 10^d times. A heading, an odd look and a neighbour that is surely a summary each add some.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile

import numpy as np
import pandas as pd

from hdatune.tasks.tables.numbers import MISSING, Numbers
from hdatune.tasks.tables.summary_words import statistics_named
from hdatune.tasks.tables.table import Table

MOST_ROWS, MOST_COLUMNS = 12, 24
# So many rows show what is usual in a column. The statistics are those of all rows.
SAMPLE_ROWS = 2000
ENOUGH, HEADING, NEIGHBOUR, ODD_LOOK, MISFIT = 5.5, 4.5, 2.5, 1.5, -1.0
FITTING_SHARE = 0.6
# Ratings and other coarse cells often fit together, so without a heading a fit that is likelier than this is no
# evidence. Under a heading, every fit is a little.
COARSE_CHANCE, HEADED_CHANCE = 0.2, 0.8
# Under its heading, a total may be this much out of date.
STALE_SHARE = 0.2
# One row may have a sum under some columns and a mean under others.
TOTALS = ("sum", "mean", "count")


@dataclass(frozen=True)
class SummaryRows:
    """The last ``count`` rows are summaries. The ``doubtful`` rows above them, from 0, only have the heading of one."""

    count: int
    doubtful: list[int]


@dataclass(frozen=True)
class Look:
    """What a row shows besides arithmetic. Its heading ``names`` statistics."""

    names: set[str]
    is_odd: bool
    is_like_data: bool
    is_bare: bool


def find_summary_rows(table: Table, margin: pd.DataFrame, decimal: str | None) -> SummaryRows:
    """``margin`` has the columns without a name, where a heading may stand too."""
    n_rows, most = len(table.cells), min(MOST_ROWS, len(table.cells) - 1)
    if not most or table.cells.empty:
        return SummaryRows(0, [])
    cells = table.cells.iloc[:, _telling_columns(table.cells)]
    numbers = Numbers.leniently(table, cells.iloc[-SAMPLE_ROWS:], decimal)
    is_numeric = np.isfinite(numbers.values).sum(axis=1) > numbers.is_text.sum(axis=1)
    if n_rows > SAMPLE_ROWS:
        values = Numbers.leniently(table, cells.loc[:, is_numeric], decimal).values
    else:
        values = numbers.values[is_numeric]
    values = np.where(np.isfinite(values), values, np.nan)
    texts, headings = _texts(cells.iloc[-SAMPLE_ROWS:]), _texts(margin.iloc[-most:])
    looks = [_look(texts, is_numeric, values, headings[-back], back) for back in range(most, 0, -1)]
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)  # of columns that are empty or constant
        count = next((count for count in range(most, 0, -1) if _are_summaries(values, looks[-count:])), 0)
    rows = zip(range(n_rows - most, n_rows - count), looks, strict=False)
    return SummaryRows(count, [row for row, look in rows if look.names & {"sum", "mean"} and not look.is_like_data])


def _telling_columns(cells: pd.DataFrame) -> np.ndarray:
    """Of a wide table, take those at its edges, some of text, and some in which the last row is filled."""
    places, last = np.arange(cells.shape[1]), _texts(cells.iloc[-1:])[0]
    if len(places) <= MOST_COLUMNS:
        return places
    has_digit = np.array([bool(re.search(r"\d", text)) for text in last])
    filled, others = places[has_digit], places[~has_digit]
    spread = filled[:: 1 + len(filled) // MOST_COLUMNS]
    return np.unique([*places[:2], *places[-2:], *spread, *others[:4], *others[last[others] != ""][:4]])


def _texts(cells: pd.DataFrame) -> np.ndarray:
    values = cells.to_numpy(dtype=object)
    return np.frompyfunc(lambda cell: str(cell).strip(), 1, 1)(np.where(pd.isna(values), "", values))


def _look(texts: np.ndarray, is_numeric: np.ndarray, values: np.ndarray, margin: np.ndarray, back: int) -> Look:
    """Compare the row that is ``back`` from the end with those above it."""
    names, is_odd, is_like_data = set[str]().union(*map(statistics_named, margin)), False, False
    for text, above, has_numbers in zip(texts[-back], texts[:-back].T, is_numeric, strict=True):
        if re.match(MISSING, text):
            is_odd |= 2 * (above == text).sum() < 1 + len(above) // 10
        elif text in above:
            # A class may be called Average, which then tells nothing either way.
            is_like_data |= not has_numbers and not statistics_named(text)
        elif named := statistics_named(text):
            names |= named
        elif has_numbers:
            is_odd |= not re.search(r"\d", text)
        elif _shape(text) in map(_shape, above[-MOST_ROWS:]) and re.search(r"\d", text):
            is_like_data = True  # the next id or date
        else:
            is_odd |= 2 * len(set(above)) <= len(above)
    steps = np.diff(values[:, -back - MOST_ROWS : values.shape[1] - back + 1])
    is_like_data |= not names and bool((steps == 1).all(axis=1).any())
    return Look(names, is_odd, is_like_data, is_bare=(texts[-back] != "").sum() <= 1)


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _are_summaries(values: np.ndarray, looks: list[Look]) -> bool:
    """Whether the last rows, which have these looks, are all summaries of the rows above them."""
    data, rows = values[:, : -len(looks)], values[:, -len(looks) :].T
    if not _may_be_summary(data, rows[0], looks[0]):
        return False
    statistics = _statistics(data)
    evidence = (_evidence(data, statistics, row, look) for row, look in zip(rows, looks, strict=True))
    likely = list(takewhile(lambda digits: digits + NEIGHBOUR >= ENOUGH, evidence))
    return len(likely) == len(rows) and max(likely) >= ENOUGH


def _may_be_summary(data: np.ndarray, row: np.ndarray, look: Look) -> bool:
    """This spares a long table its statistics: without a heading, a summary starts near its middle or at an extreme."""
    if look.names or (look.is_bare and np.isnan(row).all()):
        return True
    if data.shape[1] <= SAMPLE_ROWS:
        return data.shape[1] > 2 and not np.isnan(row).all()
    sample = data[:, :: data.shape[1] // SAMPLE_ROWS]
    distance = np.fmin(abs(row - np.nanmean(sample, axis=1)), abs(row - np.nanmedian(sample, axis=1)))
    is_central = distance <= np.nanstd(sample, axis=1) / 5
    is_extreme = (row >= np.nanmax(sample, axis=1)) | (row <= np.nanmin(sample, axis=1))
    return (is_central | is_extreme).sum() >= max(FITTING_SHARE * (~np.isnan(row)).sum(), 1)


def _statistics(data: np.ndarray) -> list[tuple[str, np.ndarray, np.ndarray]]:
    """Return each one's name, its values, and how far off those may be if the cells were rounded afterwards."""
    count, total = (~np.isnan(data)).sum(axis=1), np.nansum(data, axis=1)
    rounding = np.array([min(map(_last_digit, column), default=1) for column in data[:, -2 * MOST_ROWS :]])
    exact, slack = np.zeros(len(data)), rounding / np.sqrt(count)
    # Whole numbers are seldom rounded ones.
    order_slack = np.where(rounding < 1, rounding / 2, 0)
    quantiles = np.nanquantile(data, [0, 0.25, 0.5, 0.75, 1], axis=1).reshape(5, -1)
    ordered = zip(("minimum", "lower quartile", "median", "upper quartile", "maximum"), quantiles, strict=True)
    variances = [np.nanvar(data, axis=1, ddof=ddof) for ddof in (0, 1)]
    return [
        ("sum", total, slack * count),
        ("mean", total / count, slack),
        ("count", count, exact),
        *((name, value, order_slack) for name, value in ordered),
        *(("deviation", np.sqrt(variance), slack) for variance in variances),
        *(("variance", variance, 2 * slack * np.sqrt(variance)) for variance in variances),
    ]


def _last_digit(value: float) -> float:
    """Return 0.01 for 3.14, and 1 for a whole or missing number."""
    exponent = Decimal(f"{value:.12g}").as_tuple().exponent
    return 10.0**exponent if isinstance(exponent, int) else 1.0


def _evidence(
    data: np.ndarray, statistics: list[tuple[str, np.ndarray, np.ndarray]], row: np.ndarray, look: Look
) -> float:
    is_filled = ~np.isnan(row)
    if not is_filled.any():
        # A title among the summaries, or formulas whose values were never saved.
        is_title = look.is_bare and not look.is_like_data and len(row) > 1
        return -np.inf if not is_title else ENOUGH if look.names & {"sum", "mean"} else ENOUGH - NEIGHBOUR
    sample, best = data[:, -SAMPLE_ROWS:], -np.inf
    # A row of zeros, or one that another row repeats, is what data often has.
    is_common = np.nanmin(row) == np.nanmax(row) and is_filled.sum() > 1
    is_common |= (data[is_filled] == row[is_filled, None]).all(axis=0).any()
    for names, chances in _fits(sample, statistics, row, look):
        fits, is_named = ~np.isnan(chances), bool(names & look.names)
        if fits.sum() < FITTING_SHARE * is_filled.sum() or (look.is_like_data and names != {"sum"}):
            continue
        chances = chances.clip(max=HEADED_CHANCE) if is_named else np.where(chances < COARSE_CHANCE, chances, 1)
        by_column = -np.log10(chances[fits])
        digits = by_column.sum() if names == {"sum"} else by_column @ _weights(sample[fits])
        digits += HEADING if is_named else ODD_LOOK * look.is_odd + MISFIT * (is_filled & ~fits).sum()
        best = max(best, min(digits, ENOUGH - NEIGHBOUR) if is_common and not is_named else digits)
    return best


def _weights(sample: np.ndarray) -> np.ndarray:
    """Columns that say the same, such as a length in two units, share one vote."""
    alike = pd.DataFrame(sample.T).corr().abs().to_numpy() > 0.98
    return 1 / alike.sum(axis=1).clip(1)


def _fits(
    sample: np.ndarray, statistics: list[tuple[str, np.ndarray, np.ndarray]], row: np.ndarray, look: Look
) -> Iterator[tuple[set[str], np.ndarray]]:
    """For each statistic, yield the chance that a cell of data is as near to it, or NaN where the row's cell is not."""
    rounding = np.array([_last_digit(value) / 2 for value in row]) + 1e-7 * abs(row)
    count, middle = (~np.isnan(sample)).sum(axis=1), np.nanmean(sample, axis=1)
    is_outside = (row > np.nanmax(sample, axis=1)) | (row < np.nanmin(sample, axis=1))
    spread = (2 * np.nanstd(sample, axis=1) + abs(row - middle)) * np.where(is_outside, count + 1, 1)
    totals = []
    for name, value, slack in statistics:
        if name == "sum" and name in look.names:
            slack = slack + STALE_SHARE * abs(value) * is_outside
        error = abs(row - value)
        near = np.maximum(error, rounding)
        seen = (abs(sample - value[:, None]) <= near[:, None]).sum(axis=1) / count
        chances = np.where(error <= rounding + slack, np.fmax(seen, 2 * near / spread), np.nan)
        totals += [chances] * (name in TOTALS)
        yield {name}, chances
    yield set(TOTALS), np.fmin.reduce(totals) * (1 if look.names else len(TOTALS))
