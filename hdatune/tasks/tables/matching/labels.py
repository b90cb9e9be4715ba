"""Which of the source's classes are the target's. Only their names are looked at, never a row's label."""

import re
from collections.abc import Sequence

from casas.fileio import loose_name
from hdatune.tasks.tables.matching.categories import answers_of, is_negation, match_values
from hdatune.tasks.tables.matching.matches import NOT_SHOWN, RENUMBERED, Match
from hdatune.tasks.tables.matching.names import Name, listed


def match_labels(ours: Sequence[str], theirs: Sequence[str]) -> list[Match]:
    """A class that the target has not shown keeps its name."""
    return renumbered_labels(ours, theirs) or named_labels(ours, theirs)


def renumbered_labels(ours: Sequence[str], theirs: Sequence[str]) -> list[Match]:
    """Leave all classes open if the target's numbers look like the source's, shifted, as 1 to 3 do beside 0 to 2.

    The same number may then be another class. Names cannot show which, so the shift is only suggested.
    """
    if not all(re.fullmatch(r"-?\d{1,9}(\.0+)?", name) for name in (*ours, *theirs)):
        return []
    if len(match_values(ours, theirs)) == len(theirs):
        return []
    old, new = ({int(float(name)): name for name in names} for names in (ours, theirs))
    # A target that has shown only some classes can tell no more than whether it counts from 0 or from 1.
    shift = min(new) - min(old) if len(old) == len(new) else {0: 1, 1: -1}.get(min(old), 0)
    if not shift or not {code - shift for code in new} <= old.keys():
        return []
    guesses = {name: new.get(int(float(name)) + shift, str(int(float(name)) + shift)) for name in ours}
    return [Match(name, guess, RENUMBERED, f"not matched, but may be '{guess}'") for name, guess in guesses.items()]


def named_labels(ours: Sequence[str], theirs: Sequence[str]) -> list[Match]:
    named = match_values(ours, theirs)
    by_custom = _by_custom(ours, theirs, named) if len(ours) == len(theirs) == 2 and len(named) < 2 else {}
    matches = []
    for name in ours:
        if name in named:
            is_same = loose_name(name) == loose_name(named[name])
            matches.append(Match(name, named[name], ("same name" if is_same else "same meaning",)))
        elif name in by_custom:
            matches.append(Match(name, by_custom[name], doubt="this is the custom, but may be the other way round"))
        else:
            matches.append(Match(name, name, NOT_SHOWN))
    return matches


def _by_custom(ours: Sequence[str], theirs: Sequence[str], named: dict[str, str]) -> dict[str, str]:
    """Of two classes, one is commonly what is looked for, which is written 1 or yes, and the other is its absence."""
    positive, other = _positive(ours), _positive(theirs)
    for old, new in named.items():
        # Beside spam, ham is what the other table calls "not spam".
        if old == positive and not other and _is_negated(ours):
            other = new
        elif new == other and not positive and _is_negated(theirs):
            positive = old
    if positive is None or other is None:
        return {}
    found = {old: new for old in ours for new in theirs if (old == positive) == (new == other)}
    # That 1 is disease and that 1 is fraud does not make disease fraud.
    is_plain = bool(named) or any(answers_of(names) and not _is_negated(names) for names in (ours, theirs))
    return found if is_plain and named.items() <= found.items() else {}


def _is_negated(names: Sequence[str]) -> bool:
    first, second = (Name.of_value(name).words for name in names)
    return is_negation(first, second) or is_negation(second, first)


def _positive(names: Sequence[str]) -> str | None:
    """Return the one of two classes that says that something was found."""
    signs = [_sign(Name.of_value(name)) for name in names]
    if max(signs) > min(signs):
        return names[signs.index(max(signs))]
    return next((name for name, is_yes in answers_of(names).items() if is_yes), None)


def _sign(name: Name) -> int:
    words = set(name.meaning)
    sign = (not words.isdisjoint(listed("found"))) - (not words.isdisjoint(listed("not_found")))
    return sign if words.isdisjoint(listed("negations")) else -sign
