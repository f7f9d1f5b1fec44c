"""Runs one job's tasks on a Dask cluster. Importing this needs the `dask` extra."""

from __future__ import annotations

import io
import itertools
import pickle
import threading
import uuid
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from typing import Any

from structk.errors import warn
from structk.gramstore import import_extra
from structk.modelfile.structures import build_tree, flatten

distributed, cloudpickle = import_extra("distributed"), import_extra("cloudpickle")

_TASKS_A_THREAD = 3  # submitted ahead, so that no worker waits for the client


def connect(address: str, timeout: float = 10.0) -> Any:
    try:
        return distributed.Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError):
        raise OSError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`, "
            "and give the address that it prints"
        ) from None


def count_threads(client: Any) -> int:
    """The threads of all the workers that the cluster has now."""
    if not isinstance(client, distributed.Client):
        raise ValueError(f"client must be a dask.distributed.Client, not {client!r}")
    return sum(client.nthreads().values())


class _Pickler(cloudpickle.Pickler):  # type: ignore[name-defined]
    def reducer_override(self, value: Any) -> Any:
        # pickle recurses, so a deep nltk tree has to go flat.
        if isinstance(value, list) and (tree := flatten(value)):
            return build_tree, tuple(tree[1])
        return super().reducer_override(value)


def _pack(value: Any) -> bytes:
    _Pickler(packed := io.BytesIO(), 5).dump(value)
    return packed.getvalue()


class _Delivery(distributed.WorkerPlugin):  # type: ignore[name-defined]
    """A job, which the scheduler hands to each worker once: also to one that joins or restarts.

    Scattered data would be lost with its workers, and its copies dropped and sent again.
    """

    def __init__(self, packed: bytes) -> None:
        self.packed, self.job = packed, None

    def setup(self, worker: Any) -> None:
        self.lock = threading.Lock()

    def open(self) -> Any:
        with self.lock:
            if self.job is None:
                self.job, self.packed = pickle.loads(self.packed), b""
        return self.job


class _Cleanup(distributed.SchedulerPlugin):  # type: ignore[name-defined]
    """Takes a job off the cluster if its client goes without doing so."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.name)
            if self.name in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)


def _work(name: str, task: bytes) -> Any:
    delivery = distributed.get_worker().plugins.get(name)
    if delivery is None:
        raise RuntimeError("the job has been taken off this worker")
    return delivery.open()(pickle.loads(task))


def run(
    client: Any, job: Callable[[Any], Any], tasks: Iterable[Any], take: Callable[[int, Any], None]
) -> None:
    """Calls `job` on each task out there, and `take` here on the task's number and result."""
    name, waiting = f"structk-{uuid.uuid4().hex}", enumerate(tasks)
    running: dict[Any, int] = {}
    finishing = distributed.as_completed(loop=client.loop)

    def submit() -> None:
        room = _TASKS_A_THREAD * max(1, count_threads(client)) - len(running)
        for number, task in itertools.islice(waiting, max(0, room)):
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")  # each goes only once
                future = client.submit(_work, name, _pack(task), key=(name, number))
            running[future] = number
            finishing.add(future)

    if count_threads(client) == 0:
        warn("the cluster has no workers yet; waiting for one, which `dask worker` starts")
    with ExitStack() as undo:
        client.register_plugin(_Cleanup(name, client.id), name=name)
        undo.callback(_if_connected, client, client.unregister_scheduler_plugin, name)
        client.register_plugin(_Delivery(_pack(job)), name=name)
        undo.callback(_if_connected, client, client.unregister_worker_plugin, name)
        undo.callback(_if_connected, client, lambda futures: client.cancel([*futures]), running)
        submit()
        for batch in finishing.batches():
            for future, result in zip(batch, client.gather(batch), strict=True):
                take(running.pop(future), result)
                future.release()  # or Dask would compute it again if its worker died
            submit()


def _if_connected(client: Any, step: Callable[[Any], object], argument: Any) -> None:
    # A lost connection must not hide the error that led here; _Cleanup sees to the rest.
    if client.status == "running":
        with suppress(OSError):
            step(argument)
