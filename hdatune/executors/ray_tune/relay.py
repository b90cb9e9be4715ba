"""The driver's work: it keeps the Tuner running, and passes messages between the caller and the Exchange."""

import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from hdatune.errors import InputError, SearchError
from hdatune.executors.ray_tune import startup
from hdatune.executors.ray_tune.exchange import Exchange, Load
from hdatune.executors.ray_tune.messages import Assign, Joined, Kill, News, Remark, Search
from hdatune.executors.ray_tune.worker_pool import WorkerPool
from hdatune.utils.imports import quick_imports

# Ray takes this memory only as it is filled, and keeps on disk what does not fit.
DATA_BYTES = 2**30
MOST_WORKERS = 1_000_000


class Relay:
    def __init__(self, scratch: Path, channel: Connection, address: str | None) -> None:
        self._scratch, self._channel, self._address = scratch, channel, address
        self._sending, self._has_search = threading.Lock(), threading.Event()
        self._pool = WorkerPool(address is not None, self._tell)

    def run(self) -> None:
        with self._reporting_errors():
            with quick_imports(), ThreadPoolExecutor(1) as helper:
                # Starting Ray is mostly waiting, so Tune is imported beside it.
                tuner = helper.submit(import_module, "hdatune.executors.ray_tune.tuner")
                self._connect()
                here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
                exchange = ray.remote(num_cpus=0, max_concurrency=MOST_WORKERS, scheduling_strategy=here)(
                    Exchange
                ).remote()
            for work in (self._pass_orders, self._pass_answers):
                self._in_thread(work, exchange)
            self._has_search.wait()
            tuner.result().run_tuner(self._pool, exchange, self._scratch)
            raise RuntimeError("its Tuner was stopped")

    def _connect(self) -> None:
        if self._address is None:
            startup.start_private(joblib.cpu_count(), DATA_BYTES, self._scratch)
        self._tell(*map(Remark, [] if self._address is None else startup.join(self._address)), Joined())

    def _pass_orders(self, exchange: Any) -> None:
        while True:
            match self._channel.recv():
                case Assign(batches):
                    exchange.assign.remote(batches)
                case Kill(worker):
                    exchange.kill.remote(worker)
                case Search() as search:
                    exchange.begin.remote(Load(search.number, search.file and _share(search.file)))
                    self._pool.begin(search)
                    if search.file:
                        self._has_search.set()

    def _pass_answers(self, exchange: Any) -> None:
        while True:
            answers = ray.get(exchange.collect.remote())
            for answer in answers:
                if answer.search:
                    self._pool.on_answer(answer.worker)
            self._tell(*answers)

    def _in_thread(self, work: Callable[[Any], None], exchange: Any) -> None:
        threading.Thread(target=self._reporting_errors()(work), args=(exchange,), daemon=True).start()

    def _tell(self, *news: News) -> None:
        with self._sending, suppress(OSError):  # the caller has gone, and this process is about to
            self._channel.send(news)

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (InputError, SearchError) as error:
            self._tell(error)
        except Exception as error:
            self._tell(SearchError(f"Ray could not run the search. {type(error).__name__}: {error}"))


def _share(file: Path) -> Any:
    """Put a packed fitter in the object store, whose arrays a worker reads without copying them."""
    payload, buffers = pickle.loads(file.read_bytes())
    file.unlink()
    return ray.put((payload, [np.frombuffer(each, np.uint8) for each in buffers]))
