"""Showing the current activity as entities of Home Assistant, through a broker or its REST API."""

from hdatune.live.home_assistant import Server
from hdatune.live.messages import Deliver
from hdatune.live.publishers.base import Publisher
from hdatune.live.publishers.mqtt import MqttPublisher
from hdatune.live.publishers.rest import RestPublisher, remove_posted

__all__ = ["Publisher", "open_publisher"]


def open_publisher(server: Server, broker: str | None, deliver: Deliver, patient: bool = False) -> Publisher:
    """Raise LinkError if it cannot publish, unless it is ``patient`` and the cause may pass."""
    if broker is None:
        return RestPublisher(server, deliver, patient)
    remove_posted(server)
    return MqttPublisher(broker, deliver, patient)
