"""A user's mapping, checked against the two tables."""

import math
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from casas.fileio import find_names
from hdatune.errors import InputError, excerpt, unknown
from hdatune.tasks.limits import LARGEST_VALUE
from hdatune.tasks.mapping_file import spelt
from hdatune.tasks.tables.cell_values import plain_value
from hdatune.tasks.tables.matching.categories import match_values
from hdatune.tasks.tables.matching.columns import Column
from hdatune.tasks.tables.matching.labels import named_labels, renumbered_labels
from hdatune.tasks.tables.matching.mapping_file import Mapping
from hdatune.tasks.tables.matching.matches import Match
from hdatune.tasks.tables.matching.numbers import APART, Samples, compare_numbers

BY_THE_USER = ("by the mapping",)


def fixed_columns(mapping: Mapping, ours: dict[str, Column], theirs: dict[str, Column]) -> list[Match]:
    """Return its matches, with the tables' own spelling of each name."""
    path, written = mapping.path, mapping.columns
    sources = spelt("column of the source", [match.source for match in written], list(ours), path)
    targets = iter(spelt("column of the target", filter(None, (m.target for m in written)), list(theirs), path))
    return [
        _checked(match, ours[source], theirs[next(targets)], path) if match.target else Match(source, None, BY_THE_USER)
        for match, source in zip(written, sources, strict=True)
    ]


def _checked(written: Match, source: Column, target: Column, path: Path) -> Match:
    match = Match(source.header, target.header, BY_THE_USER, conversion=written.conversion)
    where = f"{path} takes '{excerpt(source.header)}' to '{excerpt(target.header)}'"
    if source.categories is None and target.categories is None and written.categories is None:
        largest = float(abs(source.sample).max(initial=0))
        if match.conversion and largest * abs(match.conversion.factor) + abs(match.conversion.offset) > LARGEST_VALUE:
            raise InputError(f"{where} with a factor or an offset that makes its values too large. Correct that.")
        return replace(match, doubt=_doubt_of_unit(match, source, target))
    if written.conversion:
        raise InputError(f"{where} with a factor or an offset, but those are for amounts, not categories. Remove them.")
    given = {
        _category(old, source, path): new and _category(new, target, path)
        for old, new in (written.categories or {}).items()
    }
    named = match_values(list(source.shares), list(target.shares)) if source.shares and target.shares else {}
    # Between numbers, a code that is not listed stays as it is, whether or not the target has shown it.
    stay = {code: code for code in source.shares if source.categories is None and target.categories is None}
    categories = dict.fromkeys(source.shares) | (stay or named) | given
    if not any(categories.values()):
        raise InputError(f"{where}, but none of their categories match. List them under 'categories:', or use null.")
    return replace(match, categories=categories)


def _doubt_of_unit(match: Match, source: Column, target: Column) -> str:
    if not (len(source.sample) and len(target.sample)) or Samples.of(source, target).distance(match.conversion) < APART:
        return ""
    likely = compare_numbers(source, target).match.conversion
    return "its values hardly overlap with the target's" + f", though they would if converted ({likely})" * bool(likely)


def _category(text: str, column: Column, path: Path) -> str:
    if column.categories is not None:
        if (found := find_names([text], column.categories)[0]) is None:
            raise unknown("category", text, column.categories, f" of '{excerpt(column.header)}' in {path}")
        return found
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{path} has '{excerpt(text)}' for '{excerpt(column.header)}', which holds numbers. Give one.")
    return str(plain_value(number))


def corrected_labels(mapping: Mapping, ours: Sequence[str], theirs: Sequence[str]) -> list[Match]:
    """Several classes may become one. One may take a name that the target has not shown, but gets a doubt."""
    fixed = {}
    for old, new in zip(
        spelt("label of the source", mapping.labels, ours, mapping.path), mapping.labels.values(), strict=True
    ):
        known = new and find_names([new], theirs)[0]
        is_odd = bool(new and not known and new != old and theirs)
        fixed[old] = Match(old, known or new, BY_THE_USER, "the target has no such label" * is_odd)
    taken = {match.target for match in fixed.values()}
    rest = [name for name in ours if name not in fixed]
    automatic = renumbered_labels(ours, theirs) or named_labels(rest, [name for name in theirs if name not in taken])
    found = {match.source: match for match in automatic} | fixed
    matches = [found[name] for name in ours]
    if len({match.source if match.is_open else match.target for match in matches} - {None}) < 2:
        raise InputError(f"{mapping.path} leaves the source fewer than two classes. Correct its 'labels:'.")
    targets = {match.target for match in matches if not match.is_open}
    unmatched = [name for name in theirs if name not in targets]
    is_usable = len(theirs) - len(unmatched) >= min(len(theirs), 2)
    return [
        _with_nearest(each, unmatched, is_usable, mapping.path) if each in fixed.values() else each for each in matches
    ]


def _with_nearest(match: Match, unmatched: list[str], is_usable: bool, path: Path) -> Match:
    """A name like an ``unmatched`` label of the target may be a slip. One that spoils the source is refused."""
    by_folded = {name.casefold(): name for name in unmatched}
    if not (match.doubt and (nearest := get_close_matches(str(match.target).casefold(), by_folded, 1, 0.5))):
        return match
    if not is_usable:
        raise unknown("label of the target", match.target, unmatched, f" in {path}")
    return replace(match, doubt=f"{match.doubt} (did you mean '{excerpt(by_folded[nearest[0]])}'?)")
