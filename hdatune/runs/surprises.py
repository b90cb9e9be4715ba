"""What `predict` warns of: values that the model has not seen, a batch that has drifted, and one class for all."""

from collections.abc import Iterator, Sequence
from math import lgamma
from typing import NamedTuple

import numpy as np

from hdatune.errors import excerpt, listing
from hdatune.methods.matrices import Matrix
from hdatune.models.average import members_of
from hdatune.models.predictor import Model
from hdatune.tasks.tables.named_columns import NamedColumns
from hdatune.tasks.tables.profile import MOST_COLUMNS, Profile, Spread, category_shares
from hdatune.tasks.tables.schema import TableRows

MOST_NAMED = 5
# A value is far if it lies beyond the range by so many times the distance from the middle to that end.
REACH = 2.0
# In a column with a long tail, it must also be so many times the greatest.
LONG_TAIL = 6
# Where only a mean and a deviation are known, by so many deviations from the mean.
DEVIATIONS = 20
# Of the target's own values, so many at each end may be slips, if each is so rare and the column has so many others.
MOST_SLIPS, COMMONEST_SLIP, FEWEST_VALUES = 2, 0.1, 10
# How often a batch like the model's own rows may be called drifted, and the least shift of a share that matters.
FALSE_ALARMS, LEAST_DRIFT = 0.01, 0.15
# So many rows of a batch give its shares to within a point or two.
DRIFT_ROWS = 5000
NEARLY_ALL, ONE_CLASS_BY_CHANCE = 0.95, 0.001


class Fence(NamedTuple):
    """The ``least`` and the ``most`` that a column's value may be without a warning, and what is ``usual`` in words."""

    least: float
    most: float
    usual: str


def surprises(
    model: Model, columns: NamedColumns, profile: Profile | None, rows: TableRows, labels: np.ndarray
) -> list[str]:
    """Return the warnings for these ``rows`` and their predicted ``labels``. A released run has no ``profile``."""
    if profile is None:
        return far_values(columns, _fences_by_scaling(model, columns), rows)
    far = far_values(columns, fences_of(profile), rows)
    return [*far, *drift(columns, profile, rows), *_one_class(model, profile, labels)]


def fences_of(profile: Profile) -> dict[int, Fence]:
    return {at: _fence(spread) for at, spread in enumerate(profile.numbers) if spread}


def usual_spread(column: np.ndarray) -> Spread | None:
    """Leave out the values at either end that are far from all the rest, or one slip would make its like look usual.

    One that is common may be meant, as 0 is among amounts. So may any in a column of few values.
    """
    values = column[~np.isnan(column)]
    for end_of in (np.min, np.max) if len(np.unique(values)) >= FEWEST_VALUES else ():
        for _ in range(MOST_SLIPS):
            rest = values[values != (end := end_of(values))]
            spread = Spread.of(rest) if len(rest) >= (1 - COMMONEST_SLIP) * len(values) else None
            if spread is None or (fence := _fence(spread)).least <= end <= fence.most:
                break
            values = rest
    return Spread.of(values)


def _fence(spread: Spread) -> Fence:
    """Each side has its own reach, as columns are often skewed, and few rows get more, as they show less of a tail.

    A column that keeps well above 0, such as an age, is also held to a ratio, so 0 and the codes -1 and -9 are far.
    One with a long tail, such as an income, often doubles its record.
    """
    low, middle, high, reach = spread.low, spread.middle, spread.high, REACH + 40 / spread.count
    least, most = (
        end + side * reach * max(abs(end - middle), (high - low) / 4) for end, side in ((low, -1), (high, 1))
    )
    if low > middle / 5 > 0 and spread.count >= 50:
        least = max(least, low * (low / middle) ** reach)
    if low >= 0 and high > 3 * middle:
        most = max(most, LONG_TAIL * high)
    return Fence(least, most, f"its usual range of {_number(low)} to {_number(high)}")


def _fences_by_scaling(model: Model, columns: NamedColumns) -> dict[int, Fence]:
    """A model that standardises its columns has their means and deviations. One that never varied was divided by 1."""
    for member in members_of(model):
        scaler = getattr(member, "scaler", None)
        if scaler and scaler.offset.any() and columns.n_numbers <= MOST_COLUMNS:
            moments = zip(range(columns.n_numbers), scaler.offset, scaler.divisor, strict=False)
            return {
                at: Fence(mean - DEVIATIONS * size, mean + DEVIATIONS * size, f"its usual {mean:.4g} ± {size:.2g}")
                for at, mean, size in moments
                if size != 1
            }
    return {}


def far_values(columns: NamedColumns, fences: dict[int, Fence], rows: TableRows) -> list[str]:
    if not fences:
        return []
    numbers = columns.numbers(rows.matrix)
    least, most = np.full((2, columns.n_numbers), np.nan)
    least[list(fences)], most[list(fences)], _ = zip(*fences.values(), strict=True)
    is_far, said = (numbers < least) | (numbers > most), []
    affected = np.flatnonzero(is_far.any(axis=0))
    for at in affected[:MOST_NAMED]:
        found = np.flatnonzero(is_far[:, at])
        shown = ", ".join(f"{_row_name(rows, row)} ({_number(numbers[row, at])})" for row in found[:MOST_NAMED])
        more = f" and {len(found) - MOST_NAMED:,} more" * (len(found) > MOST_NAMED)
        said.append(
            f"'{excerpt(columns.name(at))}' is far outside {fences[at].usual} in row{'s' * (len(found) > 1)} "
            f"{shown}{more}. Check for a slip, a code for missing or another unit, and do not trust those predictions."
        )
    if others := [columns.name(at) for at in affected[MOST_NAMED:]]:
        said.append(f"These columns have values far outside their usual range too: {listing(others)}.")
    return said


def _row_name(rows: TableRows, row: int) -> str:
    """A data frame's rows go by its index, and others are counted from 1. An id follows, if there is one."""
    name = excerpt(row + 1 if rows.index is None else rows.index[row])
    return name + "".join(f" [{excerpt(column)} {excerpt(ids[row])}]" for column, ids in list(rows.ids.items())[:1])


def _number(value: float) -> str:
    return f"{value:.7g}"


def drift(columns: NamedColumns, profile: Profile, rows: TableRows) -> list[str]:
    """A column has drifted if the share of its values below some cut, or in some category, has moved by a gap D.

    Between samples of n and m rows, D > d by chance at most 2 exp(−2 d² nm / (n + m)) of the time (Kolmogorov and
    Smirnov), whatever the column's shape. The columns share the rate of `FALSE_ALARMS`.
    """
    sample = np.random.default_rng(0).permutation(len(rows))[:DRIFT_ROWS]
    gaps = list(_gaps(columns, profile, rows.features(sample)))
    bound = np.log(2 * max(len(gaps), 1) / FALSE_ALARMS) / 2
    drifted = [each for each in gaps if each[0] > max(LEAST_DRIFT, (bound * each[1]) ** 0.5)]
    if not drifted:
        return []
    drifted.sort(key=lambda each: -each[0])
    more = f"; and {len(drifted) - MOST_NAMED:,} more columns differ" * (len(drifted) > MOST_NAMED)
    return [
        "These rows have drifted from those that the model has seen, so its scores may not hold for them: "
        f"{'; '.join(words for *_, words in drifted[:MOST_NAMED])}{more}."
    ]


def _gaps(columns: NamedColumns, profile: Profile, X: Matrix) -> Iterator[tuple[float, float, str]]:
    """Yield each column's gap, 1/n + 1/m, and the change in words."""
    numbers = list(columns.numbers(X).T) if profile.numbers else []
    for at, (spread, column) in enumerate(zip(profile.numbers, numbers, strict=True)):
        if spread and spread.below and len(values := np.sort(column[~np.isnan(column)])):
            below = values.searchsorted(spread.cuts) / len(values)
            # Between two codes lie several cuts, of which the central one reads best.
            off_centre = np.abs(np.array(spread.cuts) - (spread.low + spread.high) / 2)
            cut = int(np.lexsort((off_centre, -np.abs(below - spread.below)))[0])
            words = _change(excerpt(columns.name(at)), spread, values, cut, below[cut])
            yield abs(below[cut] - spread.below[cut]), 1 / len(values) + 1 / spread.count, words
    for at, pair in enumerate(zip(profile.categories, category_shares(X, columns), strict=True)):
        usual, shares = (np.append(max(1 - sum(each), 0), each) for each in pair)
        most, name = int(np.abs(shares - usual).argmax()), excerpt(columns.name(columns.n_numbers + at))
        value = f"'{excerpt(columns.categories[at][most - 1])}'" if most else "missing or unknown"
        words = f"'{name}' is {value} in {shares[most]:.0%}, not {usual[most]:.0%}"
        yield abs(shares[most] - usual[most]), 1 / X.shape[0] + 1 / profile.rows, words


def _change(name: str, spread: Spread, values: np.ndarray, cut: int, below: float) -> str:
    """Another unit multiplies a column's middle and its width alike. Degrees Fahrenheit do so only roughly."""
    levels = np.array([0.5, len(spread.means) / 2, len(spread.means) - 0.5]) / len(spread.means)
    low, middle, high = values[(levels * len(values)).astype(int)]
    factor = middle / spread.middle if spread.middle > 0 else 0
    widening = (high - low) / (spread.means[-1] - spread.means[0])
    if factor > 0 and not 0.65 < factor < 1.55 and 0.6 < widening / factor < 1.6 and len(np.unique(values)) > 5:
        return f"'{name}' is about {factor:.3g} times its usual size, so it may be in another unit"
    if abs(middle - spread.middle) > (spread.means[-1] - spread.means[0]) / 10 and len(spread.below) > 5:
        return f"'{name}' is typically {middle:.4g}, not {spread.middle:.4g}"
    return f"'{name}' is above {spread.cuts[cut]:.4g} in {1 - below:.0%}, not {1 - spread.below[cut]:.0%}"


def _one_class(model: Model, profile: Profile, labels: np.ndarray) -> list[str]:
    counts = class_counts(labels, model.classes)
    if (top := dominant_class(counts, profile.expected)) is None:
        return []
    expected, others = profile.expected[top], sum(profile.expected) - profile.expected[top]
    if _chance_of_so_many(counts[top], len(labels), expected + 1, others + 1) > ONE_CLASS_BY_CHANCE:
        return []
    return [
        f"The model predicts one class, '{excerpt(model.classes[top])}', for {counts[top]:,} of these {len(labels):,} "
        f"rows, where about {expected / (expected + others):.0%} would be expected. Unless they were picked for that "
        "class, do not trust these predictions."
    ]


def class_counts(labels: np.ndarray, classes: np.ndarray) -> list[int]:
    return [int((labels == name).sum()) for name in classes]


def dominant_class(counts: Sequence[int], expected: Sequence[int]) -> int | None:
    """Number the class that has nearly all of the ``counts``, if the others have under a third of their due."""
    top, share = int(np.argmax(counts)), max(counts) / sum(counts)
    return top if share >= NEARLY_ALL and 3 * (1 - share) < 1 - expected[top] / sum(expected) else None


def _chance_of_so_many(count: int, total: int, hits: int, misses: int) -> float:
    """Return the upper tail of the beta-binomial distribution, which allows for an expectation from few rows."""

    def log_beta(a: int, b: int) -> float:
        return lgamma(a) + lgamma(b) - lgamma(a + b)

    logs = [log_beta(hits + k, misses + total - k) - log_beta(k + 1, total - k + 1) for k in range(count, total + 1)]
    return float(np.exp(np.array(logs) - log_beta(hits, misses)).sum() / (total + 1))
