"""Run the manual's Slurm script on a real Slurm, whose nodes are namespaces of this machine.

    python -m scripts.check_slurm [--nodes 3] [--script FILE]

It needs root, and Debian's slurmctld, slurmd, slurm-client and munge, none of which need run or be configured. The job
is sent the signal that announces its time limit, and is then submitted again to end the search. All runs in namespaces
of its own, so it reaches no network, and no process outlives it.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from hdatune.executors.ray_tune.startup import QUIET_ENVIRONMENT
from scripts.cluster import RAY
from tests import simulated

ROOT = Path(__file__).parents[1]
PATIENCE_SECONDS = 900
CONFIGURATION = """
ClusterName=check
SlurmctldHost=login
SlurmUser=root
AuthInfo=socket=/run/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool-%n
SlurmdPidFile={folder}/%n.pid
SlurmctldPidFile={folder}/login.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=node[1-{nodes}] CPUs=16
PartitionName=all Nodes=ALL Default=YES
"""
# The nodes share one machine and must stay off the network, so each `ray start` is made small and quiet.
RAY_COMMAND = f"""#!{sys.executable}
import socket, sys
if sys.argv[1] == "start":
    sys.argv += ["--num-cpus=1", "--num-gpus=0", '--resources={{"TPU":0}}', "--object-store-memory=200000000"]
sys.argv.insert(1, "10.77.0." + socket.gethostname().removeprefix("node"))
{RAY}"""


def shell(commands: str) -> str:
    return subprocess.run(["sh", "-ec", commands], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def start(name: str, *command: str) -> None:
    with Path(f"{name}.log").open("w") as log:
        subprocess.Popen(command, stdout=log, stderr=log)


def wait_until(what: str, condition: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> None:
    give_up = time.monotonic() + seconds
    while not condition():
        check(time.monotonic() < give_up, f"Gave up waiting until {what}.")
        time.sleep(0.5)


def check(holds: object, complaint: str) -> None:
    if not holds:
        logs = [*sorted(Path().glob("*.log")), *sorted(Path().glob("slurm-*.out"))]
        sys.exit("".join(f"--- {log}\n{log.read_text()[-3000:]}\n" for log in logs) + complaint)


def prepare_environment(folder: Path) -> None:
    """The ``folder`` is the home that the nodes share."""
    (folder / "bin").mkdir()
    for name, text in {"ray": RAY_COMMAND, "hdatune": f'#!/bin/sh\nexec {sys.executable} -m hdatune "$@"'}.items():
        (folder / "bin" / name).write_text(text)
        (folder / "bin" / name).chmod(0o755)
    # With this file, Ray asks no cloud's metadata address where it runs.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    path = os.pathsep.join([str(folder / "bin"), str(Path(sys.executable).parent), "/usr/sbin", os.environ["PATH"]])
    os.environ.update(QUIET_ENVIRONMENT, HOME=str(folder), PATH=path, PYTHONPATH=str(ROOT), no_proxy="*")
    os.environ.update(SLURM_CONF=str(folder / "slurm.conf"), RAY_TMPDIR="/run/scratch")


def start_slurm(folder: Path, nodes: int) -> None:
    addresses = {"login": "10.77.0.254"} | {f"node{each}": f"10.77.0.{each}" for each in range(1, nodes + 1)}
    for host in addresses:
        # As on any Debian, a machine finds its own name at 127.0.1.1.
        lines = [f"{'127.0.1.1' if name == host else address} {name}\n" for name, address in addresses.items()]
        Path(f"{host}.hosts").write_text("127.0.0.1 localhost\n" + "".join(lines))
    Path("nsswitch.conf").write_text("passwd: files\ngroup: files\nhosts: files\n")
    Path("slurm.conf").write_text(CONFIGURATION.format(folder=folder, nodes=nodes))
    shell(f"""
        mount -t tmpfs -o mode=755 tmpfs /run; mkdir /run/scratch; hostname login
        mount --bind login.hosts /etc/hosts; mount --bind nsswitch.conf /etc/nsswitch.conf
        ip link set lo up; ip link add lan type bridge
        ip address add {addresses["login"]}/24 dev lan; ip link set lan up
        mungekey --keyfile /run/munge.key
        munged --force --key-file /run/munge.key --socket /run/munge.socket --pid-file /run/munge.pid \\
            --seed-file /run/munge.seed --log-file {folder}/munged.log
    """)
    start("login", "slurmctld", "-D")
    for node in list(addresses)[1:]:
        shell(f"""
            ip netns add {node}; ip link add {node} type veth peer name lan netns {node}
            ip link set {node} master lan up; ip -n {node} link set lo up
            ip -n {node} address add {addresses[node]}/24 dev lan; ip -n {node} link set lan up
        """)
        own = (
            f"hostname {node}; mount --bind {node}.hosts /etc/hosts; mount -t tmpfs tmpfs /run/scratch; slurmd -D; exit"
        )
        start(node, "nsenter", f"--net=/run/netns/{node}", "unshare", "-upf", "--mount-proc", "sh", "-ec", own)
    wait_until("the nodes are idle", lambda: shell("sinfo --noheader --format '%D %t' || true") == f"{nodes} idle", 60)


def run_job(nodes: int, interrupt_when: Callable[[], object] | None = None) -> None:
    job = shell(f"sbatch --parsable --nodes={nodes} search.sh")

    def has_ended() -> bool:
        return not shell("squeue --noheader")

    if interrupt_when:
        wait_until("the search is under way", lambda: has_ended() or interrupt_when())
        check(not has_ended(), "The job ended before it could be interrupted.")
        shell(f"scancel --batch --signal=TERM {job}")
    wait_until("the job has ended", has_ended)
    status = re.findall(r"ExitCode=(\d+)", shell(f"scontrol show job {job}"))
    check(status == ["143" if interrupt_when else "0"], f"The job's status was {status}.")
    wait_until("Ray has gone", lambda: not any("raylet" in str(each.info) for each in psutil.process_iter(["exe"])), 60)
    check(Path("run/result.json").exists(), "The job left no result.")
    result = json.loads(Path("run/result.json").read_text())
    print(f"Job {job}: {result['tried']} of {result['planned']} candidates; on each node {result['nodes']}", flush=True)
    check((result["tried"] == result["planned"]) != bool(interrupt_when), "The job did not do its share.")
    check(interrupt_when or len(result["nodes"]) == nodes, "A node did nothing.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--nodes", type=int, default=3)
    parser.add_argument("--script", type=Path, help="a script to run in place of the manual's")
    given = parser.parse_args()
    if os.getpid() != 1:
        apart = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
        os.execvp(apart[0], [*apart, sys.executable, "-m", "scripts.check_slurm", *sys.argv[1:]])

    manual = (ROOT / "docs" / "how-to" / "clusters.md").read_text()
    script = given.script.read_text() if given.script else re.findall(r"```bash\n(.*?)```", manual, re.DOTALL)[0]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        Path("search.sh").write_text(script)
        simulated.table(0, 100, 30).to_csv("old.csv", index=False)
        simulated.table(1, 100, 20, labelled=20).to_csv("new.csv", index=False)
        prepare_environment(Path(folder))
        start_slurm(Path(folder), given.nodes)
        journal = Path("run", "candidates.jsonl")
        run_job(given.nodes, interrupt_when=lambda: journal.exists() and journal.read_text().count("\n") > 10)
        run_job(given.nodes)
        print(f"The script works on {shell('sinfo --version')}.")


if __name__ == "__main__":
    main()
