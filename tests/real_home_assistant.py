"""A real Home Assistant Core and Mosquitto, for tests. Start them only within `private_network`."""

import ctypes
import json
import os
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path

import pytest
import requests
import yaml

from hdatune.live.addresses import Address
from hdatune.live.home_assistant.client import Server, connect
from tests.conftest import wait_for

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
HASS = Path(os.environ.get("HDATUNE_TEST_CORE") or CACHE / "hdatune-tests" / "home-assistant") / "bin" / "hass"
MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
NEW_NETWORK, ZONE = 0x40000000, "Europe/Berlin"
PHONE = '''"""Stands in for the companion app: each notification becomes the state of phone.messages."""
async def async_setup(hass, config):
    sent = []
    async def notify(call):
        sent.append(dict(call.data))
        hass.states.async_set("phone.messages", len(sent), {"sent": [*sent]})
    hass.services.async_register("notify", "mobile_app_phone", notify)
    return True
'''


@contextmanager
def private_network():
    """Leave this thread, and the threads and processes that it starts, with nothing but a loopback of their own."""
    if not (MOSQUITTO and shutil.which("ip")) or subprocess.run(["unshare", "-n", "true"]).returncode:
        pytest.skip("needs mosquitto, ip, and the right to make a network namespace")
    library = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as before:
        assert library.unshare(NEW_NETWORK) == 0
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            assert library.setns(before.fileno(), NEW_NETWORK) == 0


class Program:
    def __init__(self, folder, *command):
        self.folder, self._command, self.process = folder, command, None
        folder.mkdir(parents=True, exist_ok=True)

    def start(self):
        with (self.folder / "output.txt").open("a") as output:
            self.process = subprocess.Popen(self._command, stdout=output, stderr=output, cwd=self.folder)
        wait_for(lambda: self.process.poll() is not None or self.is_ready(), 180)
        assert self.process.poll() is None, self.output()
        return self

    def is_ready(self):
        return True

    def output(self):
        return (self.folder / "output.txt").read_text()

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()


class Broker(Program):
    """It forgets all that it retained when it stops."""

    def __init__(self, folder, *settings, port=11883):
        super().__init__(folder, MOSQUITTO, "-c", "mosquitto.conf")
        self.port, self.url = port, f"mqtt://127.0.0.1:{port}"
        lines = ["user root", f"listener {port} 127.0.0.1", *(settings or ["allow_anonymous true"])]
        (folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Core(Program):
    url = "http://127.0.0.1:18123"

    def __init__(self, folder, **configuration):
        super().__init__(folder, HASS, "--config", folder, "--skip-pip")
        self.token, self._session = None, requests.Session()
        self._session.trust_env = False
        # In the YAML, these would count as a trial, after which it listens on every address.
        http = {"version": 1, "key": "http", "data": {"server_host": ["127.0.0.1"], "server_port": 18123}}
        configuration |= {"homeassistant": {"time_zone": ZONE, "country": "DE"}, "history": None, "phone": None}
        files = {
            ".storage/http": json.dumps(http),
            "configuration.yaml": yaml.safe_dump(configuration | {"recorder": {"auto_purge": False}}),
            "custom_components/phone/__init__.py": PHONE,
            "custom_components/phone/manifest.json": json.dumps({"domain": "phone", "name": "Phone", "version": "1.0"}),
        }
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def is_ready(self):
        with suppress(requests.RequestException):
            self.token = self.token or self._onboard()
            return self.api("config")["state"] == "RUNNING"
        return False

    def _onboard(self):
        self.api("onboarding")
        user = {"name": "Owner", "username": "owner", "password": "a password", "language": "en"}
        code = self.api("onboarding/users", user | {"client_id": self.url})["auth_code"]
        return self._token_for(code)

    def _token_for(self, code):
        """It lasts half an hour."""
        form = {"grant_type": "authorization_code", "code": code, "client_id": self.url}
        return self._session.post(f"{self.url}/auth/token", form, timeout=30).json()["access_token"]

    def ordinary_token(self):
        """Make a user who is no administrator."""
        user = self.call("config/auth/create", name="Guest", group_ids=["system-users"])["user"]["id"]
        login = {"username": "guest", "password": "a password"}
        self.call("config/auth_provider/homeassistant/create", user_id=user, **login)
        flows, client = f"{self.url}/auth/login_flow", {"client_id": self.url}
        opening = client | {"handler": ["homeassistant", None], "redirect_uri": self.url}
        flow = self._session.post(flows, json=opening, timeout=30).json()["flow_id"]
        return self._token_for(self._session.post(f"{flows}/{flow}", json=login | client, timeout=30).json()["result"])

    def api(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        method = "GET" if body is None else "POST"
        reply = self._session.request(method, f"{self.url}/api/{path}", json=body, headers=headers, timeout=60)
        reply.raise_for_status()
        return reply.json()

    def call(self, command, **fields):
        with connect(Server(Address.of(self.url, {"http": 80}, "", ""), self.token)) as link:
            return link.call(command, **fields)

    def entity(self, entity_id):
        try:
            return self.api(f"states/{entity_id}")
        except requests.HTTPError:
            return {"state": None, "attributes": {}}

    def state(self, entity_id):
        return self.entity(entity_id)["state"]

    def render(self, template):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self._session.post(f"{self.url}/api/template", json={"template": template}, headers=headers).text.strip()

    def use(self, broker):
        flow = self.api("config/config_entries/flow", {"handler": "mqtt"})["flow_id"]
        other = {"set_client_cert": False, "set_ca_cert": "off"}
        settings = {"broker": "127.0.0.1", "port": broker.port, "other_settings": other}
        assert self.api(f"config/config_entries/flow/{flow}", settings)["type"] == "create_entry"

    def _database(self):
        return closing(sqlite3.connect(self.folder / "home-assistant_v2.db"))

    def plant(self, rows):
        """Put rows of entity, state and Unix time in the recorder of a Core that has run, and is stopped."""
        with self._database() as database, database:
            database.executemany("INSERT OR IGNORE INTO states_meta (entity_id) VALUES (?)", [row[:1] for row in rows])
            database.executemany(
                "INSERT INTO states (metadata_id, state, last_updated_ts, origin_idx) "
                "SELECT metadata_id, ?2, ?3, 0 FROM states_meta WHERE entity_id = ?1",
                rows,
            )

    def recorded(self, entity_id):
        """Return the time in microseconds and the state of each change in the recorder's own table."""
        query = (
            "SELECT last_updated_ts, state FROM states JOIN states_meta AS m USING (metadata_id) WHERE m.entity_id = ?"
        )
        with self._database() as database:
            rows = sorted(database.execute(query, [entity_id]))
        return [(round(next(own)[0] * 1e6), state) for state, own in groupby(rows, key=lambda row: row[1])]
