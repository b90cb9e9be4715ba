"""Where candidates run. Each executor is imported only when it is chosen."""

from contextlib import AbstractContextManager, nullcontext
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hdatune.utils.locks import check_platform

if TYPE_CHECKING:
    from hdatune.config import ExecutorOptions
    from hdatune.executors.base import Executor

EXECUTORS = {
    "ray": "hdatune.executors.ray_tune.executor:RayExecutor",
    "inline": "hdatune.executors.inline:InlineExecutor",
}


def make_executor(options: "ExecutorOptions") -> "Executor":
    """Tests give a subclass of Executor in place of a name."""
    from hdatune.config import ExecutorOptions  # late, as each of Ray's processes imports this package

    check_platform()
    # The other options may hold held-out labels, which no worker may see.
    own = ExecutorOptions(**options.model_dump(include=ExecutorOptions.model_fields.keys() - {"executor"}))
    return resolve_name(EXECUTORS[chosen])(own) if isinstance(chosen := options.chosen_executor, str) else chosen(own)


def warm_up(options: "ExecutorOptions") -> AbstractContextManager[None]:
    """Let Ray start while the caller loads its libraries."""
    from hdatune.executors.ray_tune.process import standby

    return standby(options.address) if options.chosen_executor == "ray" else nullcontext()
