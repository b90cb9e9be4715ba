"""Keeping what a URI holds of passwords and tokens out of messages."""

import re
from urllib.parse import unquote

# A password that is not escaped may hold any character, so all up to the last @ counts as one.
URI = re.compile(r"(?P<scheme>[^:/]+://)(?:(?P<user>.*)@)?(?P<place>[^?#]*)(?P<query>.*)", re.DOTALL)


def without_secrets(uri: str) -> str:
    parts = URI.fullmatch(uri)
    if parts is None:
        return uri
    # An @ after a ? may end a password or stand in a query, so nothing around it is safe to show.
    return parts["scheme"] + ("..." if "?" in (parts["user"] or "") else parts["place"])


def scrub(message: str, uri: str) -> str:
    """Libraries quote a URI whole, decoded, or in the pieces into which they took it to fall."""
    if (parts := URI.fullmatch(uri)) is None:
        return message
    hidden = f"{parts['user'] or ''} {uri.partition('?')[2]}"
    words = sorted(set(re.findall(r"\w+", f"{hidden} {unquote(hidden)}")))
    message = message.replace(uri, without_secrets(uri))
    return re.sub(rf"\b({'|'.join(words)})\b", "***", message) if words else message
