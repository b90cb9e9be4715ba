"""What is going on, the sensors that say so, and the day so far."""

from typing import Any

from hdatune.live.web.strips import names_in, strip_of
from hdatune.live.web.visit import Visit

SURENESS = ((1.0, "As you said"), (0.8, "Very likely"), (0.55, "Likely"), (0.0, "Perhaps"))


def show(visit: Visit) -> dict[str, Any]:
    service, strip = visit.service, strip_of(visit, visit.today)
    now, connection = service.now(), service.connection
    is_answered = bool(strip.spans) and strip.spans[-1].is_given
    return {
        "now": now,
        "activity": now.activity,
        "since": now.since and int(now.since.timestamp()),
        "moment": int(service.moment()),
        "sureness": next(words for least, words in SURENESS[not is_answered :] if now.confidence >= least),
        "is_linked": connection is None or connection.loop.is_linked,
        "has_model": service.has_model if connection is None else connection.loop.has_model,
        "changes": connection and connection.loop.sensor_changes,
        "strip": strip,
        "legend": names_in(visit, [strip]),
    }
