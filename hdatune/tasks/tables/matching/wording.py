"""What a search says of its matches."""

from casas.fileio import loose_name
from hdatune.errors import excerpt, listing
from hdatune.tasks.tables.matching.matches import Match, Matching

MOST_NAMED, MOST_DOUBTS = 15, 5
REMEDY = "`hdatune tables map` shows the evidence, in a file that you can correct and give to --mapping."


def matching_notes(matching: Matching) -> list[str]:
    shared, notes = matching.shared, []
    # One that comes from Python has no name of its own.
    source = "source" if matching.source == "source" else f"source {excerpt(matching.source)}"
    if shared:
        share = f"{len(shared):,} of the target's {len(shared) + len(matching.own_columns):,} columns"
        notes.append(f"The {source} shares {share}: {listing(map(_pair, shared), MOST_NAMED)}.")
    if converted := [f"{excerpt(match.source, 20)} ({match.conversion})" for match in shared if match.conversion]:
        notes.append(f"The {source} has other units, which are converted: {listing(converted, MOST_NAMED)}.")
    if doubted := [match for match in (*matching.columns, *matching.labels * bool(shared)) if match.doubt]:
        doubts = " ".join(f"{_pair(match)}: {match.doubt}." for match in doubted[:MOST_DOUBTS])
        more = f" There are {len(doubted) - MOST_DOUBTS:,} more." * (len(doubted) > MOST_DOUBTS)
        notes.append(f"Check these matches with the {source}. {doubts}{more} {REMEDY}")
    return notes


def _pair(match: Match) -> str:
    is_same = match.target is None or loose_name(match.source) == loose_name(match.target)
    return excerpt(match.target or match.source) if is_same else f"{excerpt(match.source)} as {excerpt(match.target)}"
