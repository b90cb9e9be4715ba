"""Publishing by MQTT discovery. All is retained, so the entities come back by themselves when Home Assistant does."""

import json
import os
import socket
import sys
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from hdatune import __version__
from hdatune.live import answers
from hdatune.live.addresses import CONNECT_SECONDS, Address, LinkError
from hdatune.live.messages import Deliver
from hdatune.live.publishers.base import Publisher
from hdatune.live.publishers.entities import ENTITIES, entity_id

PASSWORD_VARIABLE = "HDATUNE_MQTT_PASSWORD"
NAME, STATUS, BROKER = "hdatune", "hdatune/status", "the MQTT broker"
# The broker declares the entities unavailable after one and a half times this silence.
KEEP_ALIVE_SECONDS, LONGEST_RETRY = 20, 10


def discovery(key: str) -> dict[str, Any]:
    """The entity is no enum, since Home Assistant would silently keep the old state on meeting a new activity."""
    definition = ENTITIES[key]
    return {
        "name": definition.name,
        "unique_id": f"{NAME}_{key}",
        "default_entity_id": entity_id(key),
        "availability_topic": STATUS,
        "state_topic": f"{NAME}/{key}",
        "value_template": "{{ value_json.state }}",
        "json_attributes_topic": f"{NAME}/{key}",
        "json_attributes_template": "{{ value_json.attributes | tojson }}",
        "device": {"identifiers": [NAME], "name": NAME, "sw_version": __version__},
        **definition.details,
        **({"payload_on": "on", "payload_off": "off"} if definition.domain == "binary_sensor" else {}),
    }


class MqttPublisher(Publisher):
    def __init__(self, url: str, deliver: Deliver, patient: bool = False) -> None:
        super().__init__(deliver)
        self._address = address = Address.of(
            url, {"mqtt": 1883, "mqtts": 8883}, "--mqtt", "mqtt://user@192.168.1.5:1883"
        )
        # In a lasting session, the broker keeps the answers that come while hdatune is not running.
        self._client = client = Client(CallbackAPIVersion.VERSION2, NAME, clean_session=False)
        self._is_accepted = self._is_refused = False
        if address.user:
            client.username_pw_set(address.user, address.password or os.environ.get(PASSWORD_VARIABLE))
        if context := address.tls():
            client.tls_set_context(context)
        client.will_set(STATUS, "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, LONGEST_RETRY)
        client.connect_timeout = CONNECT_SECONDS
        client.on_socket_open, client.on_connect_fail = self._on_socket, self._on_no_socket
        client.on_connect, client.on_disconnect, client.on_message = self._on_reply, self._on_end, self._on_answer
        client.connect_async(address.host, address.port, KEEP_ALIVE_SECONDS)
        client.loop_start()
        self._open(patient, address.failure(BROKER, TimeoutError()))

    def _on_socket(self, _: Client, __: object, connection: Any) -> None:
        """Otherwise the second of two small messages waits some 40 ms."""
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._is_accepted = self._is_refused = False

    def _on_no_socket(self, *_: object) -> None:
        """paho calls this while it handles the error, but does not pass it on."""
        error = sys.exception()
        self._note(self._address.failure(BROKER, error if isinstance(error, OSError) else TimeoutError()))

    def _on_reply(self, client: Client, _: object, __: object, reason: ReasonCode, ___: object) -> None:
        if reason.is_failure:
            self._is_refused = True
            remedy = f"Name the user as in mqtt://user@host, and set {PASSWORD_VARIABLE}."
            refusal = f"The MQTT broker at {self._address} refuses hdatune: {str(reason).lower()}. {remedy}"
            self._note(LinkError(refusal, may_pass=reason == "Server unavailable"))
            return
        self._is_accepted = True
        client.subscribe(answers.TOPIC, qos=1)
        # The broker may have lost what it retained.
        with self._lock:
            for key, definition in ENTITIES.items():
                self._retain(f"homeassistant/{definition.domain}/{NAME}/{key}/config", json.dumps(discovery(key)))
            self._send_all()
        self._note(None)

    def _on_end(self, *_: object) -> None:
        if self._is_accepted:
            self._note(LinkError(f"The connection to {BROKER} at {self._address} was lost.", may_pass=True))
        elif not self._is_refused:
            self._note(self._address.failure(BROKER, ConnectionResetError()))

    def _on_answer(self, _: Client, __: object, message: MQTTMessage) -> None:
        """A retained answer would come again at each connection, and overrule later corrections."""
        if not message.retain:
            answers.receive_answer(message.payload, self._deliver)

    def _retain(self, topic: str, payload: str) -> None:
        """Without a connection it is dropped, not queued: the next connection sends what holds then."""
        if self._client.is_connected():
            self._client.publish(topic, payload, retain=True)

    def _send(self, keys: list[str]) -> None:
        for key in keys:
            self._retain(f"{NAME}/{key}", json.dumps(self._shown[key]._asdict()))

    def _send_all(self) -> None:
        self._send([*ENTITIES])
        self._retain(STATUS, "online" if self._is_available else "offline")

    def close(self) -> None:
        """The broker sends no will after an orderly end."""
        with self._lock:
            self._is_open = self._is_available = False
        with suppress(RuntimeError):  # there is no connection
            self._client.publish(STATUS, "offline", qos=1, retain=True).wait_for_publish(2)
        self._client.disconnect()
        self._client.loop_stop()
