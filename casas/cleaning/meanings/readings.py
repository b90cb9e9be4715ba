"""Which rule suits a sensor that measures, and with what threshold: by its kind, or else by its readings."""

import numpy as np

from casas.cleaning.meanings.meaning import Meaning

CYCLING_KINDS = ("power", "current", "flow")
TOTAL_KINDS = ("energy", "volume")
PAUSE_SECONDS = 300.0
LONE_INTERVALS = 4
# For each kind, the time in which a rise is sudden, the least rise in its own unit, and how far it must stand out.
RISES = {"humidity": (900.0, 5, 4), "light level": (60.0, 10, 2.5)}
UNKNOWN_RISE = (900.0, 0, 8)
STANDBY_WATTS, HIGH_STANDBY_WATTS = 5, 20


def meaning_of_readings(kind: str, seconds: np.ndarray, readings: np.ndarray, lasting: np.ndarray) -> Meaning:
    """Reading i was made at ``seconds[i]``, and held for ``lasting[i]`` seconds."""
    if len(readings) < 2 or readings.min() == readings.max():
        return Meaning("range")
    held = lasting + 1e-3
    if kind in CYCLING_KINDS:
        return _cycle(readings, held, kind)
    if kind in RISES and (rise := _rise(seconds, readings, held, *RISES[kind])):
        return rise
    if _is_total(readings, kind in TOTAL_KINDS):
        return _total(seconds, readings)
    # An appliance jumps through most of its range at once, where daylight and a drift creep.
    low, high = readings.min(), readings.max()
    if np.abs(np.diff(readings)).max() >= (high - low) / 2:
        if low >= -high / 100 and _top(readings) >= 4 * _quantile(readings, held, 0.3):
            return _cycle(readings, held, kind)
        if (np.abs(readings - (low + high) / 2) < (high - low) / 4).mean() < 0.05 and high - low >= abs(high) / 10:
            return Meaning("cycle", float(low + high) / 2)
    return (kind not in RISES and _rise(seconds, readings, held, *UNKNOWN_RISE)) or Meaning("range")


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = np.argsort(values)
    totals = weights[order].cumsum()
    return float(values[order[totals.searchsorted(share * totals[-1])]])


def _top(values: np.ndarray) -> float:
    """The largest value, but for a glitch or two among many."""
    rank = len(values) - 1 - min(len(values) // 100, 2)
    return float(np.partition(values, rank)[rank])


def _cycle(readings: np.ndarray, held: np.ndarray, kind: str) -> Meaning:
    """With b the reading at rest and p the peak, the threshold is 3b, and at most b + (p − b)/3.

    A washing machine turns its drum with a hundredth of the power that heats its water, so it must lie that low.
    Where b is 0, it is 5 if the readings seem to be watts, and otherwise p/300.
    """
    lowest, base, usual = (max(_quantile(readings, held, share), 0) for share in (0.02, 0.3, 0.5))
    peak = _top(readings)
    are_watts = peak > HIGH_STANDBY_WATTS and kind in ("power", "sensor", "")
    if peak < 2 * base:  # it is mostly on
        base = lowest
    elif are_watts and usual <= min(HIGH_STANDBY_WATTS, peak / 4):  # it may be switched off at the wall as well
        base = usual
    least = STANDBY_WATTS if are_watts else peak / 300
    return Meaning("cycle", min(max(3 * base, least), base + (peak - base) / 3), PAUSE_SECONDS)


def _is_total(readings: np.ndarray, is_named_so: bool) -> bool:
    """A total only grows, in steps that are small beside it, until it is set back to nearly nothing."""
    steps = np.diff(readings)
    falls = (steps < -np.abs(readings[:-1]) / 1000) if is_named_so else steps < 0
    if (readings[1:][falls] > readings[:-1][falls] / 4).sum() > len(steps) / 100 or not (steps > 0).any():
        return False
    return is_named_so or bool((steps > 0).sum() >= 3 * (1 + falls.sum()) and steps.max() < readings.max() / 2)


def _total(seconds: np.ndarray, readings: np.ndarray) -> Meaning:
    """Standby makes a total creep: by steps under a tenth of its large ones, or by its last digit now and then."""
    steps, gaps = np.diff(readings), np.diff(seconds)
    threshold = np.quantile(steps[steps > 0], 0.9) / 10
    in_use = gaps[(steps > threshold) & (gaps <= 1800)]
    interval, digit = float(np.median(in_use)) if len(in_use) else 60.0, 1.5 * steps[steps > 0].min()
    is_lone = gaps[steps > 0] > LONE_INTERVALS * interval
    # A meter that only ever ticks alone, such as a cistern's, has nothing else to tell.
    creeps = (~is_lone).sum() >= 10 and is_lone.any() and (steps[steps > 0][is_lone] < digit).mean() > 0.5
    return Meaning("total", float(threshold), interval, creep=float(digit * creeps))


def change_within(seconds: np.ndarray, readings: np.ndarray, window: float) -> np.ndarray:
    """Return each reading less the one that held ``window`` seconds before."""
    return readings - readings[(seconds.searchsorted(seconds - window, side="right") - 1).clip(0)]


def _rise(
    seconds: np.ndarray, readings: np.ndarray, held: np.ndarray, window: float, least: float, contrast: float
) -> Meaning | None:
    """With n the usual change within the window and t the largest rise, there are sudden rises if t ≥ contrast · n.

    The threshold is then the lesser of 6n and 0.4t, and at least 2n.
    """
    changes, steps = change_within(seconds, readings, window), np.abs(np.diff(readings))
    smallest = np.sort(steps[steps > 0])
    # From a sensor that reports only changes, the fall as a lamp goes out is held all night, and is no noise.
    usual = min(_quantile(np.abs(changes), weights, 0.75) for weights in (held, np.minimum(held, window)))
    noise = max(usual, smallest[len(smallest) // 4])
    if (top := _top(changes)) < max(contrast * noise, least):
        return None
    return Meaning("rise", float(max(least, 2 * noise, min(6 * noise, 0.4 * top))), window)
