"""Reading Home Assistant: its entities, its history and its live changes."""

from hdatune.live.addresses import LinkError
from hdatune.live.home_assistant.client import Server
from hdatune.live.home_assistant.fetching import check, fetch
from hdatune.live.home_assistant.following import Follower

__all__ = ["Follower", "LinkError", "Server", "check", "fetch"]
