"""Whether what was read makes sense as a home's events. In many other files, lines start with a time too."""

import re
from collections.abc import Callable

import pandas as pd

from casas.arrays import holds_for
from casas.cleaning.kinds import KIND_OF_UNIT
from casas.cleaning.values import NO_READING, NUMBER, SWITCH_STATES, is_known_value

LOG_LEVEL = re.compile(r"(?:trace|debug|info|notice|warn|warning|error|critical|fatal|severe)\W*", re.IGNORECASE)
# So many distinct values are no states of a switch, and so many distinct labels no activities.
MOST_STATES, MOST_ACTIVITIES = 30, 200
FEWEST_ROWS = 20


def _most(column: pd.Series, condition: Callable[[str], object]) -> bool:
    return bool(holds_for(column, condition).mean() > 0.5)


def why_senseless(events: pd.DataFrame, has_header: bool) -> str | None:
    """Say what shows that these are no events. A header names its columns, so under one less is asked."""
    sensors, values = events["sensor"], events["value"]
    if _most(sensors, lambda name: name.upper() in SWITCH_STATES):
        return "its sensors would be states, such as ON"
    if _most(sensors, lambda name: NUMBER.fullmatch(name) and re.search(r"^-|[.,]\d*[1-9]", name)):
        return "its sensors would be measurements"
    if has_header:
        return None
    if _most(sensors, lambda name: LOG_LEVEL.fullmatch(name) or re.search(r"^[\[({<]|[:=]$|=|//|^\W+$", name)):
        return f"one of its sensors would be {sensors.mode()[0][:30]!r}"
    if len(events) >= FEWEST_ROWS and sensors.nunique() > 0.8 * len(events):
        return "nearly every line would have a sensor of its own"
    labels = events.get("label")
    is_labelled = labels is not None and _most(labels, bool)
    if _most(values, lambda value: not is_known_value(value) and value not in NO_READING):
        is_message = is_labelled or _most(values, lambda value: re.search(r"[^\w\s-]", value))
        if is_message or values.nunique() > MOST_STATES + 3 * sensors.nunique():
            return f"its values would be no states or readings, but words such as {values.mode()[0][:30]!r}"
    if labels is not None and is_labelled:
        are_readings = _most(
            labels, lambda label: label in KIND_OF_UNIT or all(map(_is_reading, label.split() or ["x"]))
        )
        are_codes = _most(labels, str.isdecimal) and not _most(sensors, str.isdecimal) and _most(values, str.isalpha)
        if (are_readings and not are_codes) or (labels.nunique() > MOST_ACTIVITIES and _most(labels, _is_message)):
            return f"one of its activities would be {labels[labels != ''].mode()[0][:30]!r}"
    return None


def _is_reading(word: str) -> bool:
    return bool(NUMBER.fullmatch(word)) or word.upper() in SWITCH_STATES


def _is_message(label: str) -> bool:
    return bool(re.search(r"\d", label))
