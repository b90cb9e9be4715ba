"""Starting a private Ray that reaches nothing but loopback, or joining the cluster that the user names."""

import os
import secrets
from pathlib import Path

import casas
import hdatune
import searchspaces

OBJECT_STORE_SPARE = 200 * 2**20

# Ray reads some of these on import, so they must be in the environment of the process from its start.
QUIET_ENVIRONMENT = {
    # Otherwise Ray finds its own address by a route look-up to a public DNS server, and listens on every interface.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_AIR_NEW_OUTPUT": "0",
    "RAY_worker_niceness": "0",
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    # candidates.jsonl is the record of a search, so Tune's snapshots would be wasted.
    "TUNE_GLOBAL_CHECKPOINT_S": "1e9",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def driver_environment(private: bool) -> dict[str, str]:
    environment = {**os.environ, **QUIET_ENVIRONMENT}
    if private:
        # A token of its own keeps other users of the machine out, and Ray out of the home folder.
        environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    return environment


def start_private(cpus: int, data_bytes: int, scratch: Path) -> None:
    import ray
    import ray._private.node

    # The API server asks cloud metadata addresses where it runs, even with the dashboard and usage reports off.
    # No setting stops that, so it is not started. If Ray renames the method, stop here rather than probe.
    if not hasattr(ray._private.node.Node, "start_api_server"):
        raise RuntimeError(f"Ray {ray.__version__} is not a version that hdatune can keep off the network.")
    ray._private.node.Node.start_api_server = lambda *_, **__: None
    ray.init(
        address="local",
        num_cpus=cpus,
        num_gpus=0,
        resources={"TPU": 0},
        include_dashboard=False,
        object_store_memory=data_bytes + OBJECT_STORE_SPARE,
        log_to_driver=False,
        logging_level="ERROR",
        _temp_dir=str(scratch),
    )


def join(address: str) -> int:
    """Join a cluster, send it our three packages, and return its number of CPUs."""
    import ray

    packages = [package.__path__[0] for package in (hdatune, casas, searchspaces)]
    ray.init(address=address, runtime_env={"py_modules": packages}, log_to_driver=False, logging_level="ERROR")
    cpus = int(ray.cluster_resources().get("CPU", 0))
    if not cpus:
        raise RuntimeError(f"the cluster at {address} has no CPU to run trials on")
    return cpus
