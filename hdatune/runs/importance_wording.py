"""The result's ``importance`` and ``leaders`` in sentences, the same in the terminal and in the report."""

from typing import Any

from hdatune.errors import listing
from hdatune.runs.importance import NOT_VARIED, SAME_SCORE, TOO_FEW

UNRANKED = {
    TOO_FEW: "There are too few candidates to rank its parameters.",
    SAME_SCORE: "Its candidates scored alike, so no parameter is seen to matter.",
    NOT_VARIED: "No parameter was varied.",
}


def ranking_sentence(ranking: dict[str, Any]) -> str:
    if ranking["unranked"]:
        return UNRANKED[ranking["unranked"]]
    first = next(iter(ranking["shares"]))
    if not ranking["is_clear"]:
        return f"This ranking may be chance: {ranking['candidates']:,} candidates do not show that {first} matters."
    return f"{first} matters{' most' * (len(ranking['shares']) > 1)}."


def edge_sentence(ranking: dict[str, Any]) -> str:
    edges = [f"{each['parameter']} ({each['value']:g}, {each['end']} end)" for each in ranking["edges"]]
    if not edges:
        return ""
    return f"The best value is at the edge of its range for {', '.join(edges)}, so a wider one may do better."


def leaders_sentence(leaders: dict[str, Any] | None) -> str:
    if not leaders or leaders["close"] == 1:
        return ""
    tied, others = leaders["tied"], leaders["close"] - leaders["tied"]
    score, error = f"{100 * leaders['score']:.1f}%", f"a standard error ({100 * leaders['standard_error']:.1f} points)"
    verb = "is" if others == 1 else "are"
    if tied == 1:
        facts = f"{others:,} more {verb} within {error} of the best, {score}"
    else:
        facts = f"{tied:,} tie at {score}" + f", and {others:,} more {verb} within {error}" * bool(others)
    finer = " A finer score broke the tie." * (tied > 1 and leaders["tie_broken"])
    return f"Validation cannot tell the leading candidates of {listing(leaders['methods'], 3)} apart: {facts}.{finer}"


def remarks(result: dict[str, Any]) -> list[str]:
    """Say in brief what a user might act on, of the winning method alone."""
    leaders = result.get("leaders")
    # A winner that had a head start need not be among them.
    said = [leaders_sentence(leaders)] if leaders and leaders["score"] == result["validation"] else []
    if ranking := result.get("importance", {}).get(result["method"]):
        findings = [ranking_sentence(ranking) * ranking["is_clear"], edge_sentence(ranking)]
        said += [f"{result['method']}: {' '.join(filter(None, findings))}"] * any(findings)
    return [sentence for sentence in said if sentence]
