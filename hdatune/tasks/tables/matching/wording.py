"""What a search says of its matches."""

from casas.fileio import loose_name
from hdatune.errors import excerpt, listing
from hdatune.tasks.tables.matching.matches import Match, Matching

MOST_DOUBTS = 5
REMEDY = "`hdatune tables map` shows the evidence, in a file that you can correct and give to --mapping."


def matching_notes(matching: Matching) -> list[str]:
    shared, whose = matching.shared, f"The source {excerpt(matching.source)}"
    notes = []
    if shared:
        total = len(shared) + len(matching.own_columns)
        notes.append(
            f"{whose} has {len(shared):,} of the target's {total:,} columns: {listing(map(_pair, shared), 13)}."
        )
    if converted := [f"{excerpt(match.source, 25)} ({match.conversion})" for match in shared if match.conversion]:
        notes.append(f"{whose} has other units, which are converted: {listing(converted, 13)}.")
    doubted = [match for match in (*matching.columns, *matching.labels * bool(shared)) if match.doubt]
    doubts = [f"{_pair(match)}: {match.doubt}" for match in doubted[:MOST_DOUBTS]]
    more = f"; and {len(doubted) - len(doubts):,} more" * (len(doubted) > len(doubts))
    return notes + [f"Check these matches of {excerpt(matching.source)}. {'; '.join(doubts)}{more}. {REMEDY}"] * bool(
        doubts
    )


def _pair(match: Match) -> str:
    is_same = match.target is None or loose_name(match.source) == loose_name(match.target)
    return excerpt(match.target or match.source) if is_same else f"{excerpt(match.source)} as {excerpt(match.target)}"
