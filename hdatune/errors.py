"""The errors that reach users as one message."""

from collections.abc import Iterable
from difflib import get_close_matches

# The characters that a message may quote of a file, and of one name in it.
QUOTED, QUOTED_NAME = 100, 60


class InputError(ValueError):
    """A mistake in a file or an option. The message gives the cause and the remedy."""


class SearchError(RuntimeError):
    """A search on valid input ended without a model: Ray stopped, or every candidate failed."""


def unknown(kind: str, name: object, known: Iterable[str], where: str = "") -> InputError:
    """Build the error for a name that does not exist, with the nearest that does."""
    choices = list(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.5)
    guess = excerpt(by_folded[nearest[0]]) if nearest else ""
    hint = f" Did you mean '{guess}'?" if nearest else ""
    offered = listing(choices, 12, QUOTED - len(guess))
    return InputError(f"Unknown {kind} '{excerpt(name)}'{where}.{hint} Choose from: {offered}.")


def excerpt(text: object, longest: int = QUOTED_NAME) -> str:
    """Cut the middle out of a text that is too long to quote."""
    whole, end = str(text), longest // 3
    return whole if len(whole) <= longest else f"{whole[: longest - end - 3]}...{whole[-end:]}"


def listing(names: Iterable[object], most: int = 6, room: int | None = None) -> str:
    """Join names for a message, as far as they fit in ``room`` characters. Asking for over a dozen makes more room."""
    texts, room = list(names), room or (QUOTED if most <= 12 else QUOTED_NAME * most)
    shown = [excerpt(text, min(QUOTED_NAME, room)) for text in texts[:most]]
    while sum(map(len, shown)) > room:
        shown.pop()
    return ", ".join(shown) + (f" and {len(texts) - len(shown)} more" if len(texts) > len(shown) else "")


def last_lines(log: str, most: int = 5, longest: int = 200) -> str:
    """Quote the end of a log in a message."""
    lines = [line for line in log.splitlines() if line.strip()][-most:]
    return "\n".join(line[:longest] + "..." * (len(line) > longest) for line in lines)
