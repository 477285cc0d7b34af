"""Running tasks on a Dask cluster, whose workers need the same termwise and no shared files."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from threadpoolctl import threadpool_limits

from termwise.errors import TermwiseError
from termwise.runtime.fingerprint import library_fingerprint
from termwise.runtime.tasks import as_worker, running_on

SCHEDULER_VARIABLE = "TERMWISE_SCHEDULER"
_PATIENCE = 10  # seconds
_ATTEMPTS = 3


@contextmanager
def cluster_from_environment() -> Iterator[None]:
    """Within this block, tasks go to the scheduler that the environment names, if it names one."""
    address = os.environ.get(SCHEDULER_VARIABLE, "").strip()
    with (
        closing(Cluster(address)) as cluster,
        running_on(cluster if address else None),
        threadpool_limits(1, "blas"),  # sums that it splits would differ with the number of cores
    ):
        yield


class Cluster:
    """A runner for `tasks.running_on`. It connects when it first has work."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._client: Any = None
        self._sent: dict[int, tuple[Any, Any]] = {}  # by id: the data, and its future

    def __call__(
        self, task: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any]
    ) -> Iterator[Any]:
        client = self._client = self._client or self._connect()
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        keys = list(shared) if type(shared) is dict else None
        done = 0
        for _ in range(_ATTEMPTS):
            try:
                parts = self._send([shared] if keys is None else list(shared.values()))
                futures = [
                    client.submit(_run, task, _Parcel((keys, item)), *parts, pure=False)
                    for item in items[done:]
                ]
                while futures:
                    yield futures.pop(0).result()
                    done += 1
                return
            except FutureCancelledError, KilledWorker:
                # Dask repeats a lost task by itself, but cannot bring back data that we sent.
                self._sent = {}
                self._wait_for_workers(client)
        raise self._failure("keeps losing its workers")

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _send(self, parts: list[Any]) -> list[Any]:
        """Each once, however many rounds in a row use it. Workers refetch it from each other."""
        self._sent = {id(part): self._sent[id(part)] for part in parts if id(part) in self._sent}
        for part in parts:
            if id(part) not in self._sent:
                future = self._client.scatter(_Parcel(part), broadcast=True, hash=False)
                self._sent[id(part)] = part, future
        return [self._sent[id(part)][1] for part in parts]

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise self._failure("needs Dask: install termwise's dask extra") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            client = Client(self.address, timeout=_PATIENCE, set_as_default=False)
        except OSError, ValueError:
            raise self._failure("does not answer") from None
        self._wait_for_workers(client)
        answers = client.run(library_fingerprint, on_error="return")
        if any(answer != library_fingerprint() for answer in answers.values()):
            raise self._failure("has a worker without this very version of termwise")
        return client

    def _wait_for_workers(self, client: Any) -> None:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except OSError, RuntimeError:
            raise self._failure("has no workers, or has gone") from None

    def _failure(self, what: str) -> TermwiseError:
        return TermwiseError(
            f"the Dask scheduler at {self.address} {what}."
            f" Unset {SCHEDULER_VARIABLE} to run on this machine"
        )


class _Parcel:
    """Keeps Dask from looking for tasks and keys inside our tuples, lists and strings."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents


def _run(task: Callable[[Any, Any], Any], work: _Parcel, *parts: _Parcel) -> Any:
    """Shared data that is a dict travels value by value, since a later round may need just one."""
    as_worker()
    (keys, item), values = work.contents, [part.contents for part in parts]
    return task(values[0] if keys is None else dict(zip(keys, values, strict=True)), item)
