"""Where seeds are played: on this machine, or on a Dask cluster."""

import os
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

from ...actors.values.errors import InvalidError, NotFoundError
from .jobs import Job, with_files
from .seed_record import Erred, Played
from .workers import Workers

Outcomes = list[Played | Erred]
_IDLE_S = 10


class Pool(NamedTuple):
    """`slots` says how many seeds it can play at once, and `most_seeds` how many make a task."""

    submit: Callable[[Job, range], Future[Outcomes]]
    slots: Callable[[], int]
    most_seeds: int


def _cores() -> int:
    """Those that this process may use. `os.process_cpu_count` needs Python 3.13."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local(jobs: int | None) -> Iterator[Pool]:
    slots = jobs or _cores()
    with ThreadPoolExecutor(slots, "evenfall-batch") as threads, closing(Workers()) as workers:
        yield Pool(lambda job, seeds: threads.submit(workers.play, job, seeds), lambda: slots, 1)


_workers_of: dict[str, Workers] = {}
"""On a Dask worker, the processes that each batch has there."""


def _play_there(batch: str, job: Job, seeds: range) -> Outcomes:
    # A machine that is going down may kill the process first, which is no fault of the seed's.
    workers = _workers_of.setdefault(batch, Workers(tries=2))
    try:
        return workers.play(job, seeds)
    finally:
        workers.rest_after(_IDLE_S)  # In case the client dies, and never dismisses it.


def _dismiss(batch: str) -> None:
    if workers := _workers_of.pop(batch, None):
        workers.close()


@contextmanager
def cluster(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise InvalidError("Dask is not installed. Install Evenfall's `cluster` extra.") from None
    try:
        client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise NotFoundError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    batch, shipped = uuid.uuid4().hex, cache(with_files)
    with client:
        tasks = client.get_executor(pure=False)

        @lru_cache(maxsize=1)
        def threads(second: int) -> int:
            return int(sum(client.nthreads().values()))

        if not threads(-1):
            print(f"Waiting for a Dask worker to join {address}.", file=sys.stderr)
        try:
            yield Pool(
                lambda job, seeds: tasks.submit(_play_there, batch, shipped(job), seeds),
                lambda: threads(int(time.monotonic())) or 1,
                16,
            )
        except Exception as error:
            reason = str(error) or "its tasks were cancelled"
            raise NotFoundError(
                f"the Dask cluster at {address} failed ({reason}). See that it is running, and "
                "that this version of Evenfall is installed on all of it."
            ) from error
        finally:
            with suppress(Exception):  # The cluster may be what has failed.
                tasks.shutdown(wait=False)
                client.run(_dismiss, batch, on_error="ignore")
