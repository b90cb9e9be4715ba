"""What a search says of its matches."""

from collections.abc import Sequence

from casas.fileio import loose_name
from hdatune.errors import excerpt, listing
from hdatune.tasks.tables.matching.matches import RENUMBERED, Match, Matching

MOST_NAMED, MOST_DOUBTS = 15, 5
REMEDY = "`hdatune tables map` shows the evidence, in a file that you can correct and give to --mapping."


def source_roles(count: int) -> list[str]:
    """Return what follows "the" for each source."""
    if count == 1:
        return ["source"]
    endings = {1: "st", 2: "nd", 3: "rd"}
    return [f"{n}{'th' if n % 100 // 10 == 1 else endings.get(n % 10, 'th')} source" for n in range(1, count + 1)]


def source_titles(names: Sequence[str]) -> list[str]:
    """Call a source by its name, or by its place if that says nothing. One from Python is just named "source"."""
    return [
        role if name == "source" or names.count(name) > 1 else f"source {excerpt(name)}"
        for name, role in zip(names, source_roles(len(names)), strict=True)
    ]


def matching_notes(matching: Matching, source: str) -> list[str]:
    """``source`` is its title."""
    shared, notes = matching.shared, []
    if shared:
        share = f"{len(shared):,} of the target's {len(shared) + len(matching.own_columns):,} columns"
        notes.append(f"The {source} shares {share}: {listing(map(_pair, shared), MOST_NAMED)}.")
    if converted := [f"{excerpt(match.source, 20)} ({match.conversion})" for match in shared if match.conversion]:
        notes.append(f"The {source} has other units, which are converted: {listing(converted, MOST_NAMED)}.")
    # What is in use comes before what is only suggested.
    labels = [match for match in matching.labels if shared and not match.is_open]
    unmatched = [match for match in matching.columns if match.target is None]
    if doubted := [match for match in (*labels, *shared, *unmatched) if match.doubt]:
        doubts = " ".join(f"{_pair(match)}: {match.doubt}." for match in doubted[:MOST_DOUBTS])
        more = f" There are {len(doubted) - MOST_DOUBTS:,} more." * (len(doubted) > MOST_DOUBTS)
        notes.append(f"Check these matches with the {source}. {doubts}{more} {REMEDY}")
    return notes


def labels_complaint(matching: Matching, source: str) -> str:
    """Say why the labels keep the shared columns from being used, if they do."""
    if not matching.shared or matching.shares_labels:
        return ""
    ours, theirs = listing(match.source for match in matching.labels), listing(matching.target_labels)
    is_renumbered = any(match.evidence == RENUMBERED for match in matching.labels)
    relation = "are numbered differently from" if is_renumbered else "are not"
    return (
        f"The columns shared with the {source} cannot be used as such, since its labels ({ours}) {relation} the "
        f"target's ({theirs}). Match each in the file of `hdatune tables map`, and search with that as --mapping."
    )


def _pair(match: Match) -> str:
    is_same = match.target is None or loose_name(match.source) == loose_name(match.target)
    return excerpt(match.target or match.source) if is_same else f"{excerpt(match.source)} as {excerpt(match.target)}"
