"""Starting a private Ray that reaches nothing but loopback, or joining the cluster that the user names."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from hdatune.errors import InputError
from hdatune.utils import versions

PACKAGES = [Path(__file__).parents[3] / name for name in ("hdatune", "casas", "searchspaces")]
JOB_VARIABLE = "RAY_JOB_CONFIG_JSON_ENV_VAR"
NODE_CHECK_SECONDS = 30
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
    # Otherwise Tune starts one worker at a time.
    "TUNE_MAX_PENDING_TRIALS_PG": "100000",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def driver_environment(private: bool) -> dict[str, str]:
    environment = {**os.environ, **QUIET_ENVIRONMENT}
    # The driver starts elsewhere, and must find this very copy of the packages.
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(PACKAGES[0].parent), os.environ.get("PYTHONPATH")]))
    if private:
        # A token of its own keeps other users of the machine out, and Ray out of the home folder.
        environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        # Tune gives its actors an environment of their own, so workers started ahead would go unused.
        environment |= {"RAY_enable_worker_prestart": "0", "RAY_prestart_worker_first_driver": "0"}
        # Otherwise glibc hands the memory of each fit's arrays back to the system, and the next fit asks for it again.
        environment |= {"MALLOC_TOP_PAD_": str(2**26), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
    return environment


def start_private(cpus: int, data_bytes: int, scratch: Path) -> None:
    import ray
    import ray._private.node

    # The API server asks cloud metadata addresses where it runs, even with the dashboard and usage reports off.
    # No setting stops that, so it is not started. If Ray renames the method, stop here rather than probe.
    # A ~/ray_bootstrap_config.yaml does stop it, but would need another HOME for the workers, and costs 3 s of CPU.
    if not hasattr(ray._private.node.Node, "start_api_server"):
        raise RuntimeError(f"Ray {ray.__version__} is not a version that hdatune can keep off the network.")
    ray._private.node.Node.start_api_server = lambda *_, **__: None
    # These two serve an autoscaler and the workers' logs, and would take a second to start.
    ray._private.node.Node.start_monitor = ray._private.node.Node.start_log_monitor = lambda *_, **__: None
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


def join(address: str) -> list[str]:
    """Join a cluster, send it our three packages, and check its nodes. Return remarks on their versions."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    # A submitted job has brought them already.
    shipped = {} if JOB_VARIABLE in os.environ else {"py_modules": [str(folder) for folder in PACKAGES]}
    try:
        ray.init(address=address, runtime_env=shipped, log_to_driver=False, logging_level="ERROR")
    except Exception as error:
        raise InputError(
            f"Cannot join the Ray cluster at {address}: {' '.join(str(error).split())[:400]} "
            "Run the search on one of its nodes, with its versions of Ray and Python, and its token in RAY_AUTH_TOKEN."
        ) from None
    ask, asked = ray.remote(num_cpus=0, max_retries=0)(versions.installed), {}
    for node in ray.nodes():
        if node["Alive"] and node["Resources"].get("CPU"):
            there = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
            asked[ask.options(scheduling_strategy=there).remote()] = node["NodeManagerAddress"]
    answered, silent = ray.wait(list(asked), num_returns=len(asked), timeout=NODE_CHECK_SECONDS)
    ours, remarks = versions.installed(), [f"The node {asked[each]} did not answer its check." for each in silent]
    for answer in answered:
        with suppress(ray.exceptions.RayError):  # a node that has just died is no reason to stop
            remarks += versions.compare(ours, ray.get(answer), f"The node {asked[answer]}")
    return remarks
