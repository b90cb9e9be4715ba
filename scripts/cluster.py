"""A Ray cluster of real processes on this machine, for tests and for trying hdatune out.

    python scripts/cluster.py start FOLDER [--workers N] [--cpus N] [--namespaces] [--no-token]
    python scripts/cluster.py run FOLDER COMMAND ...    run a command on the head node, with the cluster's token
    python scripts/cluster.py add FOLDER [--cpus N]     start another worker node
    python scripts/cluster.py kill FOLDER NODE          kill one node without warning; 0 is the head
    python scripts/cluster.py stop FOLDER

Each node has a working folder and a home of its own in FOLDER, whose path must be short. With --namespaces (Linux, as
root) each has a network of its own too, joined to the head's and to nothing else. Otherwise all are on loopback.
Processes are ended by their ids, so other Ray clusters are left alone.
"""

import argparse
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil

from hdatune.executors.ray_tune.startup import QUIET_ENVIRONMENT

STATE_FILE = "cluster.json"
START_SECONDS = 120
# Ray's sockets lie 71 bytes below a node's folder, and a socket's path has at most 103.
LONGEST_FOLDER = 28
# A worker node refuses to start on loopback alone, and otherwise looks up a route to a public DNS server.
RAY = """
import sys, ray._private.services as services, ray._private.ray_constants as constants
address = sys.argv.pop(1)
constants.ENABLE_RAY_CLUSTER = True
services.node_ip_address_from_perspective = lambda _=None: address
from ray.scripts.scripts import main
main()
"""


@dataclass
class Cluster:
    """Each of ``nodes`` is a list of [pid, creation time]. A namespace's first process only keeps it alive."""

    folder: str
    namespaces: bool
    port: int
    dashboard_port: int
    has_token: bool = True
    nodes: list[list[tuple[int, float]]] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> "Cluster":
        if not (folder / STATE_FILE).is_file():
            sys.exit(f"No cluster was started in {folder}.")
        return cls(**json.loads((folder / STATE_FILE).read_text()))

    def ip(self, node: int) -> str:
        return f"10.77.0.{node + 1}" if self.namespaces else "127.0.0.1"

    @property
    def address(self) -> str:
        return f"{self.ip(0)}:{self.port}"

    @property
    def dashboard(self) -> str:
        return f"http://127.0.0.1:{self.dashboard_port}"

    def inside(self, node: int) -> list[str]:
        return ["nsenter", "--net", "--target", str(self.nodes[node][0][0])] if self.namespaces else []

    def environment(self) -> dict[str, str]:
        token = {
            "RAY_AUTH_MODE": "token" if self.has_token else "disabled",
            "RAY_AUTH_TOKEN_PATH": f"{self.folder}/token",
        }
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        inherited = {name: value for name, value in os.environ.items() if name not in ("RAY_AUTH_TOKEN", "RAY_ADDRESS")}
        return {**inherited, **token, "PATH": path, "no_proxy": "*"}

    def _spawn(self, node: int, command: list[str]) -> subprocess.Popen[bytes]:
        home = Path(self.folder, str(node))
        environment = {**self.environment(), **QUIET_ENVIRONMENT, "HOME": str(home)}
        with (home / "node.log").open("ab") as log:
            process = subprocess.Popen(
                command,
                cwd=home,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.nodes[node].append((process.pid, psutil.Process(process.pid).create_time()))
        Path(self.folder, STATE_FILE).write_text(json.dumps(asdict(self)))
        return process

    def _ip_command(self, node: int, words: str) -> None:
        subprocess.run([*self.inside(node), "ip", *words.split()], check=True)

    def _make_network(self, node: int) -> None:
        keeper = self._spawn(node, ["unshare", "--net", "sleep", "infinity"])
        while keeper.poll() is None and psutil.Process(keeper.pid).name() != "sleep":
            time.sleep(0.01)
        if keeper.poll() is not None:
            sys.exit("This user may not make a network namespace. Leave out --namespaces.")
        if node == 0:
            self._ip_command(0, "link add lan type bridge")
        else:
            self._ip_command(0, f"link add port{node} type veth peer name lan netns {keeper.pid}")
            self._ip_command(0, f"link set port{node} master lan up")
        for words in ("link set lo up", f"address add {self.ip(node)}/24 dev lan", "link set lan up"):
            self._ip_command(node, words)

    def launch(self, cpus: int) -> subprocess.Popen[bytes]:
        node = len(self.nodes)
        home = Path(self.folder, str(node))
        home.mkdir(exist_ok=True)
        (home / "node.log").write_bytes(b"")
        # With this file the dashboard asks no cloud's metadata address where it runs.
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        self.nodes.append([])
        if self.namespaces:
            self._make_network(node)
        options = [f"--node-ip-address={self.ip(node)}", f"--num-cpus={cpus}", f"--temp-dir={home}", "--block"]
        options += ["--num-gpus=0", '--resources={"TPU":0}', "--object-store-memory=200000000", "--disable-usage-stats"]
        options += ["--dashboard-agent-listen-port=0", "--min-worker-port=0", "--max-worker-port=0"]
        if node == 0:
            options += ["--head", f"--port={self.port}", f"--dashboard-port={self.dashboard_port}"]
            options += ["--dashboard-host=127.0.0.1", f"--ray-client-server-port={free_port()}"]
        else:
            options += [f"--address={self.address}"]
        return self._spawn(node, [*self.inside(node), sys.executable, "-uc", RAY, self.ip(node), "start", *options])

    def add(self, cpus: int) -> None:
        process, give_up = self.launch(cpus), time.monotonic() + START_SECONDS
        log = Path(self.folder, str(len(self.nodes) - 1), "node.log")
        while "Ray runtime started" not in log.read_text(errors="replace"):
            if process.poll() is not None or time.monotonic() > give_up:
                sys.exit(f"A node did not start:\n{log.read_text(errors='replace')[-2000:]}")
            time.sleep(0.1)

    def processes(self, node: int) -> list[psutil.Process]:
        found = []
        for pid, created in self.nodes[node]:
            with suppress(psutil.NoSuchProcess):
                if abs((root := psutil.Process(pid)).create_time() - created) < 2:  # else the id is another's by now
                    found += [root, *root.children(recursive=True)]
        return found

    def kill(self, node: int) -> None:
        """Freeze the whole tree first, so that no process starts another or loses its parent."""
        frozen: set[psutil.Process] = set()
        while running := set(self.processes(node)) - frozen:
            frozen |= running
            for process in running:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
        for process in frozen:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def stop(self) -> None:
        for node in reversed(range(len(self.nodes))):
            self.kill(node)
        Path(self.folder, STATE_FILE).unlink(missing_ok=True)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def start(folder: Path, workers: int, cpus: int, namespaces: bool, has_token: bool = True) -> Cluster:
    if len(str(folder)) > LONGEST_FOLDER or (folder / STATE_FILE).exists():
        sys.exit(f"FOLDER needs a path of at most {LONGEST_FOLDER} characters, and no cluster in it.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / "token").touch(0o600)
    (folder / "token").write_text(secrets.token_hex(32))
    cluster = Cluster(str(folder), namespaces, *((6379, 8265) if namespaces else (free_port(), free_port())), has_token)
    try:
        for _ in range(1 + workers):
            cluster.add(cpus)
    except BaseException:
        cluster.stop()
        raise
    return cluster


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    actions = parser.add_subparsers(dest="action", required=True)
    commands = {name: actions.add_parser(name) for name in ("start", "run", "add", "kill", "stop")}
    for name, command in commands.items():
        command.add_argument("folder", type=lambda text: Path(text).absolute())
        if name in ("start", "add"):
            command.add_argument("--cpus", type=int, default=1)
    commands["start"].add_argument("--workers", type=int, default=1)
    commands["start"].add_argument("--namespaces", action="store_true")
    commands["start"].add_argument("--no-token", action="store_true")
    commands["run"].add_argument("command", nargs=argparse.REMAINDER)
    commands["kill"].add_argument("node", type=int)
    given = parser.parse_args()

    if given.action == "start":
        cluster = start(given.folder, given.workers, given.cpus, given.namespaces, not given.no_token)
        print(f"--address {cluster.address}\n--dashboard {cluster.dashboard}")
        return
    cluster = Cluster.load(given.folder)
    if given.action == "run":
        if not given.command or not shutil.which(given.command[0], path=cluster.environment()["PATH"]):
            parser.error("give a command that exists")
        words = [*cluster.inside(0), *given.command]
        os.execvpe(words[0], words, cluster.environment())
    elif given.action == "add":
        cluster.add(given.cpus)
    elif given.action == "kill":
        if not 0 <= given.node < len(cluster.nodes):
            parser.error(f"the nodes are 0 to {len(cluster.nodes) - 1}")
        cluster.kill(given.node)
    else:
        cluster.stop()


if __name__ == "__main__":
    main()
