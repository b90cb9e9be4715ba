"""Which columns of two tables are the same. A false match does more harm than a missed one.

Names propose pairs, and values then bear them out or not: the less alike the names, the more the values must show.
The pairs that hold are the anchors for a second round, in which each is also judged by how it goes with the others.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from hdatune.tasks.tables.matching import numbered
from hdatune.tasks.tables.matching.categories import doubt_of_codes
from hdatune.tasks.tables.matching.columns import Column
from hdatune.tasks.tables.matching.matches import Match
from hdatune.tasks.tables.matching.names import Likeness, affixes, likeness
from hdatune.tasks.tables.matching.numbers import ALIKE, CLOSE, FEWEST_VALUES, NEAR
from hdatune.tasks.tables.matching.pairs import MOST_NAME_PAIRS, MOST_VALUE_PAIRS, Pair
from hdatune.tasks.tables.matching.relations import AGREES, DISAGREES, MAY_AGREE, Link, Relations
from hdatune.tasks.tables.matching.suggestions import suggest

USUALLY_AGREES = 0.85
# The correlation from which two columns of a table measure nearly the same.
TWINS = 0.7
NAME_EVIDENCE = {
    Likeness.SAME: "same name",
    Likeness.SAME_MEANING: "names of the same meaning",
    Likeness.WELL_ABBREVIATED: "abbreviated name",
    Likeness.ABBREVIATED: "abbreviated name",
    Likeness.PARTLY: "part of the name",
    Likeness.NONE: "unlike names",
}


def match_columns(sources: Sequence[Column], targets: Sequence[Column], fixed: Sequence[Link] = ()) -> list[Match]:
    """Return a match for each of the ``sources``. The user has ``fixed`` those of the tables' other columns."""
    pairs, doubts = _vouched_for(list(_named_alike(sources, targets)), sources, targets, len(fixed))
    gaps = {pair: pair.numbers.gap for pair in pairs if pair.numbers and pair.likeness >= Likeness.WELL_ABBREVIATED}
    if len(gaps) > 2 and np.quantile(list(gaps.values()), 2 / 3, method="lower") <= ALIKE:
        pairs = [replace(pair, is_calm=True) if gaps.get(pair, 0) > NEAR else pair for pair in pairs]
    first_round = _choose(pairs, Relations())[0]
    anchors = [*fixed, *(link for link in first_round if not (link.match.categories and link.match.doubt))]
    relations = Relations.among(anchors)
    links, refused = _choose(pairs, relations)
    taken = {column for link in links for column in (link.source, link.target)}
    ours, theirs = ([column for column in side if column not in taken] for side in (sources, targets))
    unnamed = _by_values(ours, theirs, [*fixed, *links])
    found = {match.source: match for match in (*unnamed, *doubts, *refused)}
    found |= {match.source: match for match in (*unnamed, *(link.match for link in links)) if match.target}
    matched = {match.target for match in unnamed}
    silent = [column for column in ours if column.header not in found or not found[column.header].doubt]
    rest = [column for column in theirs if column.header not in matched]
    found |= {match.source: match for match in suggest(silent, rest, [*fixed, *links])}
    found |= {link.match.source: _with_doubt_of_codes(link, relations) for link in links}
    return [found.get(column.header, Match(column.header, None)) for column in sources]


def _with_doubt_of_codes(link: Link, relations: Relations) -> Match:
    doubts = link.match.doubt, doubt_of_codes(link, relations)
    return replace(link.match, doubt=", and ".join(filter(None, doubts)))


def _named_alike(sources: Sequence[Column], targets: Sequence[Column]) -> Iterator[Pair]:
    """Equal names are looked up, so only the few columns that are left need comparing each with each."""
    index: dict[Hashable, list[Column]] = defaultdict(list)
    for target in targets:
        for key in (target.name.key, target.name.gist):
            index[key].append(target)
    named = set()
    for source in sources:
        namesakes = dict.fromkeys([*index.get(source.name.key, []), *index.get(source.name.gist, [])])
        exact = [target for target in namesakes if target.header == source.header]
        for target in exact or list(namesakes)[: numbered.MOST_COMPARED]:
            named |= {source, target}
            yield Pair(source, target, likeness(source.name, target.name))
    ours, theirs = ([c for c in side if c not in named and not c.name.is_generic] for side in (sources, targets))
    if not 0 < len(ours) * len(theirs) <= MOST_NAME_PAIRS:
        return
    # If both tables have affixes, those are what tells them apart, as in left_width and right_width.
    found = [affixes([column.name for column in side]) for side in (sources, targets)]
    unwanted = set() if all(found) else found[0] | found[1]
    names = {column: column.name.without(unwanted) for column in (*ours, *theirs)}
    for source, target in product(ours, theirs):
        if alike := likeness(names[source], names[target]):
            yield Pair(source, target, alike)


def _vouched_for(
    pairs: list[Pair], sources: Sequence[Column], targets: Sequence[Column], n_fixed: int
) -> tuple[list[Pair], list[Match]]:
    """Drop the pairs of generic or numbered names that the values do not bear out. Say which of those look alike."""
    by_columns = {pair.columns: pair for pair in pairs}
    families = numbered.families(by_columns, (sources, targets))
    n_described = n_fixed + len(pairs) - sum(map(len, families))
    doubts = []
    for family in families:
        look_alike, name = numbered.look_alike(family), family[0][1].name
        if look_alike and numbered.are_told_apart(family):
            continue
        # Words say something, and so do other columns that are plainly shared.
        has_support = not name.is_learnt and n_described >= (numbered.SMALLEST_FAMILY if name.is_generic else 1)
        for source, target in family:
            match, gap, _ = by_columns[source, target].compare(Relations())
            is_close = bool(match.target) and gap <= NEAR and not (match.conversion and match.doubt)
            if not (is_close and (has_support or (source.categories and by_columns[source, target].is_distinctive))):
                del by_columns[source, target]
                reason = "the name says little, and the values do not tell it from the other columns"
                doubts += [Match(source.header, target.header).refused(reason)] * bool(look_alike or has_support)
    return list(by_columns.values()), doubts


def _choose(pairs: Sequence[Pair], relations: Relations) -> tuple[list[Link], list[Match]]:
    """Return the pairs that hold, each column in one at most, and why others with telling names do not."""
    judged = [(pair, *_judge(pair, relations)) for pair in pairs]
    refused = [m for pair, m, _ in sorted(judged, key=lambda each: each[0].likeness) if not m.target]
    holding = sorted((each for each in judged if each[1].target), key=lambda each: (-each[0].likeness, each[2]))
    rivals: dict[Column, list[tuple[Pair, float]]] = defaultdict(list)
    for pair, _, gap in holding:
        for column in pair.columns:
            rivals[column].append((pair, gap))
    links, taken = [], set[Column]()
    for pair, match, gap in holding:
        if taken.intersection(pair.columns):
            continue
        is_ambiguous = any(
            other is not pair
            and other.likeness == pair.likeness
            and own < gap + ALIKE
            and taken.isdisjoint(other.columns)
            for column in pair.columns
            for other, own in rivals[column]
        )
        if is_ambiguous and pair.source.header != pair.target.header:
            refused.append(match.refused("another column fits as well"))
        else:
            links.append(Link(pair.source, pair.target, match))
            taken.update(pair.columns)
    used = {link.target.header for link in links}
    open_pairs = {pair.source.header for pair in pairs if pair.target.header not in used}
    return links, [match for match in refused if match.source in open_pairs]


def _judge(pair: Pair, relations: Relations) -> tuple[Match, float]:
    """Return the match, or its refusal, and how far apart the values lie."""
    match, gap, is_fitted = pair.compare(relations)
    if match.target is None:
        # Unlike values are the end of it where the names were not much alike either.
        return match if pair.likeness >= Likeness.WELL_ABBREVIATED else Match(match.source, None), gap
    link = Link(pair.source, pair.target, match)
    agreement, is_trusted = relations.agreement(link), pair.likeness >= Likeness.WELL_ABBREVIATED and not is_fitted
    if agreement is not None and agreement < MAY_AGREE:
        # Where the other columns agree well, this one should too. Elsewhere a good name yields only to plain reversal.
        if relations.usual(without=link) >= USUALLY_AGREES:
            least = DISAGREES if is_trusted else MAY_AGREE
        else:
            least = -AGREES if is_trusted else DISAGREES
        if agreement < least:
            how = "the opposite way" if agreement <= -AGREES else "differently"
            return match.refused(f"it goes with the other columns {how}, so it may mean something else"), gap
    agrees = agreement is not None and agreement >= AGREES
    if pair.likeness == Likeness.PARTLY:
        holds = gap <= CLOSE and not is_fitted and (agrees or (agreement is None and pair.is_distinctive))
    elif pair.likeness == Likeness.ABBREVIATED:
        holds = agrees or (gap <= NEAR and not is_fitted)
    else:
        holds = True
    if not holds:
        return match.refused("neither the names nor the values are alike enough"), gap
    doubt = match.doubt or "the names agree only in part" * (pair.likeness == Likeness.PARTLY)
    related = [] if agreement is None else [f"correlations agree {agreement:.2f}"]
    return replace(match, evidence=(NAME_EVIDENCE[pair.likeness], *match.evidence, *related), doubt=doubt), gap


def _by_values(sources: list[Column], targets: list[Column], links: list[Link]) -> list[Match]:
    """Match columns of unlike names if each is just like the other and no third, and they go with the rest alike.

    Those that are only much alike are named in a doubt. So are those that closely follow another column, since a table
    that measures one thing in several ways has many that look the same.
    """
    ours, theirs = (
        [each for each in side if each.name.is_descriptive and len(each.sample) >= FEWEST_VALUES]
        for side in (sources, targets)
    )
    if not 0 < len(ours) * len(theirs) <= MOST_VALUE_PAIRS:
        return []
    gaps = np.array([[Pair(source, target, Likeness.NONE).plain_gap for target in theirs] for source in ours])
    likely = []
    for row, column in np.argwhere(gaps <= ALIKE):
        pair, rivals = Pair(ours[row], theirs[column], Likeness.NONE), np.append(gaps[row], gaps[:, column])
        match = pair.compare(Relations()).match
        is_alone = (rivals < gaps[row, column] + ALIKE).sum() == 2
        if is_alone and match.target and not (pair.is_contrast or match.conversion):
            likely.append((Link(*pair.columns, match), gaps[row, column]))
    relations, found = Relations.among([*links, *(link for link, _ in likely)]), []
    for link, gap in likely:
        if (agreement := relations.agreement(link)) is not None and agreement >= AGREES:
            evidence = (NAME_EVIDENCE[Likeness.NONE], *link.match.evidence, f"correlations agree {agreement:.2f}")
            match = replace(link.match, evidence=evidence, doubt="only the values are alike")
            is_sure = gap <= ALIKE / 3 and agreement >= USUALLY_AGREES and relations.strongest(link) < TWINS
            found.append(match if is_sure else match.refused("only the values are alike"))
    return found
