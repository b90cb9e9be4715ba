"""Which of a sensor's states are active: by its domain, by known words, or else by their order and length."""

import re

import numpy as np

from casas.cleaning.meanings.meaning import Meaning
from casas.cleaning.sensors import ENTITY_ID
from casas.cleaning.values import NUMBER, known_level, level_by_value

PRESSED = ("event", "button", "input_button", "scene")
TRACKED = ("person", "device_tracker")
# The states of Home Assistant's other domains are a few English words.
FREE_TEXT = ("sensor", "select", "input_select", "text", "input_text")
MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")
MOST_STATES = 30
LONG_SHARE, LONG_SECONDS = 0.25, 6 * 3600
SHORTEST_WORK = 15 * 60


def level_of(value: str, meaning: Meaning | None) -> float:
    assert meaning is not None
    if meaning.rule != "switch":
        return float(meaning.rule == "press" or value == "HOME")
    known = known_level(value)
    return 0.0 if value in meaning.rest else level_by_value(value) if known is None else known


def meaning_of_states(name: str, words: list[str], states: np.ndarray, lasting: np.ndarray) -> Meaning:
    """Row i has the state ``words[states[i]]`` for ``lasting[i]`` seconds."""
    domain = entity[1] if (entity := ENTITY_ID.fullmatch(name)) else None
    if domain in TRACKED:
        return Meaning("presence")
    if domain in PRESSED or (words and all(map(MOMENT.match, words))):
        return Meaning("press")
    if domain not in (None, *FREE_TEXT):
        return Meaning("switch")
    if len(words) > MOST_STATES:
        return Meaning("press")
    known = [level_by_value(word) if NUMBER.fullmatch(word) else known_level(word) for word in words]
    levels = np.array([np.nan if level is None else level for level in known])
    is_damaged_switch = {"ON", "OFF"} <= set(words) and np.isnan(levels[states]).mean() < 0.1
    if len(words) < 2 or not lasting.any() or is_damaged_switch:
        return Meaning("switch")
    is_rest = _rest_by_behaviour(levels, states, lasting)
    return Meaning(
        "switch", rest=[word for word, rests in zip(words, is_rest & np.isnan(levels), strict=True) if rests]
    )


def _rest_by_behaviour(levels: np.ndarray, states: np.ndarray, lasting: np.ndarray) -> np.ndarray:
    """``levels`` is NaN for a word that is not known.

    A device spends most of its time at rest, so a state that lasts long is one of rest. So is the last of a cycle such
    as ready, run, finished, in which the device waits for someone to empty it. At least one state stays active.
    """
    begins = np.flatnonzero(np.diff(states, prepend=-1))
    states, lasting, count = states[begins], np.add.reduceat(lasting, begins), len(levels)
    is_unknown, share = np.isnan(levels), np.bincount(states, lasting, count) / max(lasting.sum(), 1)
    durations = [lasting[states == state] for state in range(count)]
    usual = np.array([np.median(own) for own in durations])
    is_long = (share >= LONG_SHARE) | (usual >= LONG_SECONDS) | (share == share.max())
    is_rest = (levels == 0) | (is_unknown & is_long)
    if is_rest.all() and is_unknown.any():
        is_rest[np.where(is_unknown, share, np.inf).argmin()] = False

    moves = np.zeros((count, count))
    np.add.at(moves, (states[:-1], states[1:]), 1)
    # Where one state of rest follows another in each cycle, the first of them is the wait.
    if moves[np.ix_(is_rest, is_rest)].sum() > moves[np.ix_(is_rest, ~is_rest)].sum() / 2:
        return is_rest
    is_active = ~is_rest
    for state in np.flatnonzero(is_active & is_unknown):
        entered, left = moves[:, state], moves[state]
        if entered[is_active].sum() > 0.8 * entered.sum() and left[is_active].sum() <= 0.2 * left.sum():
            work = usual[entered.argmax()]
            is_irregular = durations[state].std() > 0.3 * durations[state].mean() or usual[state] >= 2 * SHORTEST_WORK
            is_rest[state] = work >= min(SHORTEST_WORK, usual[state]) if is_active.sum() == 2 else is_irregular
    return is_rest
