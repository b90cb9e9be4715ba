"""Which categories of two columns are the same: by their names, or for codes by how their rows look."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment

from casas.fileio import loose_name
from hdatune.errors import listing
from hdatune.tasks.tables.matching.columns import Column
from hdatune.tasks.tables.matching.matches import Match
from hdatune.tasks.tables.matching.names import Likeness, Name, likeness, listed
from hdatune.tasks.tables.matching.numbers import Comparison, chance
from hdatune.tasks.tables.matching.relations import DISAGREES, Link, Relations

MOST_CODES, MOST_COMPARED = 20, 2500
# The share of each table's rows that matched categories must have, if they are words and if they are codes.
WORDS_COVER, CODES_COVER = 0.5, 0.8
# How far populations commonly differ: in the arcsine of a share's root, and in a mean, measured in deviations.
SHARE_SHIFT, MEAN_SHIFT = 0.08, 0.2
# By how much any other reading of the codes must raise χ², which makes it 20 times less likely.
CLEAR = 6
# The overlap of shares that bears a reading of codes out, and how much more of it sets one reading above another.
FITS, FITS_BETTER = 0.8, 0.2


def match_values(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Match categories or labels by name, one to one. A name that two others resemble equally matches neither."""
    found: dict[str, str] = {}
    _match_by_key(found, ours, theirs, lambda text, _: text)
    _match_by_key(found, ours, theirs, lambda text, _: loose_name(text))
    left = _open(found, ours, theirs)
    if not all(left):
        return found
    names = {text: Name.of_value(text) for text in (*left[0], *left[1])}
    _match_by_key(found, ours, theirs, lambda text, _: names[text].key)
    _match_by_key(found, ours, theirs, lambda text, _: names[text].gist)
    if len(ours) * len(theirs) > MOST_COMPARED:
        return found
    sides = [_without_common_words(each) for each in (ours, theirs)]
    _match_by_key(found, ours, theirs, lambda text, side: sides[side][text].gist)
    answers = [answers_of(each) for each in (ours, theirs)]
    _match_by_key(found, ours, theirs, lambda text, side: answers[side].get(text))
    for is_alike in (_is_abbreviation, _is_initial):
        pairs = [(a, b) for a, b in product(*_open(found, ours, theirs)) if is_alike(sides[0][a], sides[1][b])]
        uses = [Counter(pair[side] for pair in pairs) for side in (0, 1)]
        clear = {a: b for a, b in pairs if uses[0][a] == uses[1][b] == 1}
        # One initial may fit by chance, but hardly all of them.
        if is_alike is _is_abbreviation or len(found) + len(clear) == min(len(ours), len(theirs)) > 1:
            found |= clear
    return found


def _open(found: dict[str, str], ours: Sequence[str], theirs: Sequence[str]) -> tuple[list[str], list[str]]:
    taken = set(found.values())
    return [text for text in ours if text not in found], [text for text in theirs if text not in taken]


def _match_by_key(
    found: dict[str, str], ours: Sequence[str], theirs: Sequence[str], key: Callable[[str, int], Hashable]
) -> None:
    """Add the open names whose ``key``, of a name and the number of its side, is on each side once and is not None."""
    unique = []
    for side, texts in enumerate(_open(found, ours, theirs)):
        keys = [key(text, side) for text in texts]
        counts = Counter(keys)
        unique.append({k: text for k, text in zip(keys, texts, strict=True) if k is not None and counts[k] == 1})
    found |= {text: unique[1][k] for k, text in unique[0].items() if k in unique[1]}


def _without_common_words(texts: Sequence[str]) -> dict[str, Name]:
    """Iris-setosa is setosa, if all are irises."""
    names = {text: Name.of_value(text) for text in texts}
    common = {word for word in names[texts[0]].words if all(word in name.words for name in names.values())}
    rests = {text: [word for word in name.words if word not in common] for text, name in names.items()}
    # What is left of "class 1" is a code, which means nothing in another table.
    if common and all(any(word.isalpha() for word in rest) for rest in rests.values()):
        return {text: Name.of_value(" ".join(rest)) for text, rest in rests.items()}
    return names


def answers_of(texts: Sequence[str]) -> dict[str, bool]:
    """Return which names say yes and which say no, if there are both: 1 and 0, say, or smoker and non-smoker."""
    if set(texts) in ({"0", "1"}, {"-1", "1"}):
        return {text: text == "1" for text in texts}
    words = {text: Name.of_value(text).words for text in texts}
    answers = {
        text: word == "yes"
        for text, own in words.items()
        for word in ("yes", "no")
        if len(own) == 1 and own[0] in listed(word) and (len(texts) == 2 or len(own[0]) > 1)
    }
    if len(texts) == 2:
        for plain, negated in (texts, texts[::-1]):
            if is_negation(words[negated], words[plain]):
                answers = {plain: True, negated: False}
    return answers if len(set(answers.values())) == 2 else {}


def is_negation(words: Sequence[str], of: Sequence[str]) -> bool:
    return "".join(words) in {negation + "".join(of) for negation in listed("negations")}


def _is_abbreviation(a: Name, b: Name) -> bool:
    return likeness(a, b) >= Likeness.ABBREVIATED


def _is_initial(a: Name, b: Name) -> bool:
    short, full = sorted([a.key, b.key], key=len)
    meaning = "".join((b if full == b.key else a).meaning)
    return short.isalpha() and len(short) <= 2 < len(full) and (full.startswith(short) or meaning.startswith(short))


def are_coded(source: Column, target: Column) -> bool:
    """Whether two columns of numbers have as many codes, but other ones, such as 1 and 2 against 0 and 1."""
    count = source.n_distinct
    if not 2 <= count == target.n_distinct <= MOST_CODES // 2 or source.shares.keys() == target.shares.keys():
        return False
    if not (_has_codes(source) and _has_codes(target)):
        return False
    as_written = _overlap(source, target, {code: code for code in source.shares})
    # That one table counts from 0 and the other from 1 says as much as shares that fit.
    is_recounted = {tuple(np.unique(each.sample)) for each in (source, target)} == {
        tuple(range(start, start + count)) for start in (0, 1)
    }
    least = max(0 if is_recounted else FITS, as_written + FITS_BETTER)
    return count == 2 or _overlap(source, target, _in_order(source, target)) > least


def _has_codes(column: Column) -> bool:
    """Whether it has a few whole numbers, each in several rows on average."""
    is_few = 2 <= column.n_distinct <= min(MOST_CODES // 2, len(column.sample) / 5)
    return is_few and not (column.sample % 1).any() and all(map(_is_number, column.shares))


def doubt_of_codes(link: Link, relations: Relations) -> str:
    """A code means what its table's author chose. Say why one that is taken as written may mean something else."""
    source, target, match = link
    if match.conversion or (match.categories and match.doubt) or not (_has_codes(source) or _has_codes(target)):
        return ""
    if max(source.n_distinct, target.n_distinct) > MOST_CODES // 2:
        return ""
    found = {old: new for old, new in (match.categories or {code: code for code in source.shares}).items() if new}
    noise = chance(source.sample, target.sample)
    ours, theirs = (sorted(each.shares.values(), reverse=True) for each in (source, target))
    at_best = sum(min(pair) for pair in zip(ours, theirs, strict=False))
    covers = _covers(source, target, {old: new for old, new in found.items() if new in target.shares})
    if not np.isclose(covers, 1).any() and 1 - min(covers) > FITS_BETTER + noise:
        sign = f"the source has {listing(source.shares, 10)} and the target {listing(target.shares, 10)}"
    elif at_best > max(FITS, _overlap(source, target, found) + FITS_BETTER + noise / 2):
        sign = "their shares would fit much better in another order"
    elif (relations.agreement(link) or 0) <= -DISAGREES:
        sign = "they go with the other columns the opposite way"
    else:
        return ""
    return f"its codes may mean other things in the two tables, as {sign}"


def _in_order(source: Column, target: Column) -> dict[str, str]:
    return dict(zip(source.shares, target.shares, strict=True))


def _overlap(source: Column, target: Column, found: dict[str, str]) -> float:
    return sum(min(source.shares[old], target.shares.get(new, 0)) for old, new in found.items())


def _covers(source: Column, target: Column, found: dict[str, str]) -> tuple[float, float]:
    return sum(source.shares[old] for old in found), sum(target.shares[new] for new in found.values())


def compare_categories(source: Column, target: Column, relations: Relations) -> Comparison:
    match, ours, theirs = Match(source.header, target.header), list(source.shares), list(target.shares)
    if not (len(source.sample) and len(target.sample)):
        return Comparison(match.refused("one of them has no value to compare"))
    are_numbers = [all(map(_is_number, texts)) for texts in (ours, theirs)]
    if source.categories is None and target.categories is None and len(ours) > 2:
        found, basis = _in_order(source, target), "by their order"
    else:
        found, basis = match_values(ours, theirs), "by name"
    is_half_of_two = all(are_numbers) and len(ours) == len(theirs) == 2 and len(found) == 1
    # Several words in common are no chance, though a small table may lack most of a large one's categories.
    covers = _covers(source, target, found)
    if (max if len(found) > 2 and not any(are_numbers) else min)(covers) < WORDS_COVER or is_half_of_two:
        if not any(are_numbers):
            examples = f"{listing(ours, 3)} in the source, and {listing(theirs, 3)} in the target"
            return Comparison(match.refused(f"its categories are {examples}"))
        if max(len(ours), len(theirs)) > MOST_CODES:
            return Comparison(match.refused("it has other codes in the two tables, or amounts in one of them"))
        found, basis = _by_their_rows(source, target, relations), "by their rows"
        if min(_covers(source, target, found)) < CODES_COVER:
            return Comparison(match.refused("nothing shows clearly which of its codes is which"))
    overlap = _overlap(source, target, found)
    renamed = listing(f"{old} as {new}" for old, new in found.items() if loose_name(old) != loose_name(new))
    evidence = f"{len(found):,} of {len(ours):,} categories {basis}", f"shares overlap {overlap:.0%}"
    doubt = f"its codes are guessed {basis}: {renamed}" * (basis != "by name")
    categories = {old: found.get(old) for old in ours}
    return Comparison(replace(match, evidence=evidence, doubt=doubt, categories=categories), max(0.9 - overlap, 0))


def _is_number(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdecimal()


def _by_their_rows(source: Column, target: Column, relations: Relations) -> dict[str, str]:
    """Pair the categories whose shares, and whose means in the other shared columns, differ least.

    The cost of a pair is a χ², whose variances allow for chance and for a shift between the populations. A pair is kept
    only if it fits, and the best assignment without it costs clearly more.
    """
    sides = zip((source, target), relations.others(source, target), strict=True)
    (ours, our_noise), (theirs, their_noise) = (_profiles(column, anchors) for column, anchors in sides)
    shift = np.array([SHARE_SHIFT] + [MEAN_SHIFT] * (ours.shape[1] - 1))
    costs = ((ours[:, None] - theirs) ** 2 / (our_noise[:, None] + their_noise + shift**2)).sum(axis=2)
    best, found = linear_sum_assignment(costs), {}
    for row, column in zip(*best, strict=True):
        without = costs.copy()
        without[row, column] = costs.sum() + CLEAR
        is_clear = without[linear_sum_assignment(without)].sum() >= costs[best].sum() + CLEAR
        if is_clear and costs[row, column] <= len(shift) + 3 * np.sqrt(2 * len(shift)):
            found[list(source.shares)[row]] = list(target.shares)[column]
    return found if len(found) > 1 else {}


def _profiles(column: Column, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a row for each category, of its share and its means, and the variances that chance gives those."""
    members = np.array([column.cells == column.value_of(name) for name in column.shares])
    counts = members.sum(axis=1, keepdims=True).clip(min=1)
    means = members @ anchors.T * np.sqrt(len(column.cells)) / counts
    shares = np.arcsin(np.sqrt(list(column.shares.values())))[:, None]
    noise = np.hstack([np.full_like(shares, 0.25 / len(column.sample)), np.ones_like(means) / counts])
    return np.hstack([shares, means]), noise
