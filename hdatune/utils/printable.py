"""Users' text, made harmless to show."""

import re

# Control characters but for tab and line feed, overrides of the direction of writing, and bytes that were no text.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], text)
