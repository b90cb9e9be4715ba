import json
import subprocess
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from paho.mqtt import publish, subscribe

from hdatune.live.home_assistant import LinkError
from hdatune.live.messages import Answer, Trouble
from hdatune.live.now.state import Now
from hdatune.live.publishers.mqtt import MqttPublisher
from tests.conftest import wait_for
from tests.real_home_assistant import Broker, private_network

SPAN = {"start": "2026-03-02T07:30+01:00", "end": "2026-03-02T07:50+01:00"}


@pytest.fixture(autouse=True)
def network():
    with private_network():
        yield


def retained(broker, topic):
    return subscribe.simple(topic, hostname="127.0.0.1", port=broker.port).payload.decode()


def test_it_waits_for_a_broker_that_is_down_and_then_sends_what_holds(tmp_path):
    broker, heard = Broker(tmp_path), []
    with closing(MqttPublisher(broker.url, heard.append, patient=True)) as publisher:
        publisher.set_available(True)
        for activity in ("Sleep", "Cook"):
            publisher.publish(Now(activity))
        with broker:
            wait_for(lambda: heard[-1] == Trouble("publisher", None), 20)
            assert "connection refused" in heard[0].text
            assert retained(broker, "hdatune/status") == "online"
            assert json.loads(retained(broker, "hdatune/activity"))["state"] == "Cook"
            publisher.close()
            assert retained(broker, "hdatune/status") == "offline"


def test_an_answer_waits_while_it_is_stopped_and_comes_once_even_if_it_is_retained(tmp_path):
    heard = []
    with Broker(tmp_path) as broker:
        for activity in ("Cook", "Eat", "Rest"):
            with closing(MqttPublisher(broker.url, heard.append)):
                retained(broker, "hdatune/status")
            answer = json.dumps(SPAN | {"activity": activity})
            publish.single("hdatune/answer", answer, qos=1, retain=True, hostname="127.0.0.1", port=broker.port)
    assert heard == [Answer(*map(datetime.fromisoformat, SPAN.values()), activity) for activity in ("Cook", "Eat")]


def test_a_wrong_address_password_or_certificate_gets_one_message(tmp_path, certificate, monkeypatch):
    def refusal(url):
        with pytest.raises(LinkError) as raised:
            MqttPublisher(url, print)
        assert "s3cret" not in str(raised.value)
        return str(raised.value)

    subprocess.run(["mosquitto_passwd", "-c", "-b", "users", "me", "s3cret/@"], check=True, capture_output=True)
    secure = ["listener 18883 127.0.0.1", f"certfile {certificate[0]}", f"keyfile {certificate[1]}"]
    with Broker(tmp_path, *secure, f"password_file {Path('users').absolute()}"):
        for url, expected in {
            "mqtt://me:s3cret@127.0.0.1:11883": "refuses hdatune: not authorized",
            "mqtt://me:s3cret@127.0.0.1": "Cannot reach the MQTT broker at mqtt://127.0.0.1: connection refused",
            "mqtt://me:s3cret/@@127.0.0.1": "must be an address that starts with mqtt:// or mqtts://",
            "mqtt://127.0.0.1:18883": "mqtt:// or mqtts://",
            "mqtts://127.0.0.1:11883": "mqtt:// or mqtts://",
            "mqtts://127.0.0.1:18883": "is not trusted: self-signed certificate",
        }.items():
            assert expected in refusal(url)
        MqttPublisher("mqtt://me:s3cret%2F%40@127.0.0.1:11883", print).close()
        monkeypatch.setenv("HDATUNE_MQTT_PASSWORD", "s3cret/@")
        monkeypatch.setenv("SSL_CERT_FILE", certificate[0])
        MqttPublisher("mqtts://me@127.0.0.1:18883", print).close()
