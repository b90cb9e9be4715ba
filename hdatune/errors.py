"""The errors that reach users as one message."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in a file or an option. The message gives the cause and the remedy."""


class SearchError(RuntimeError):
    """A search on valid input ended without a model: Ray stopped, or every candidate failed."""


def unknown(kind: str, name: object, known: Iterable[str], where: str = "") -> InputError:
    """Build the error for a name that does not exist, with the nearest that does."""
    choices = list(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.5)
    hint = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    return InputError(f"Unknown {kind} '{name}'{where}.{hint} Choose from: {listing(choices, 12)}.")


def listing(names: Iterable[object], most: int = 6) -> str:
    """Join names for a message, cutting a long list short."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def last_lines(log: str, most: int = 5, longest: int = 200) -> str:
    """Quote the end of a log in a message."""
    lines = [line for line in log.splitlines() if line.strip()][-most:]
    return "\n".join(line[:longest] + "..." * (len(line) > longest) for line in lines)
