"""One function over many tasks: in this process, in local workers, or on a Dask cluster."""

import logging
import os
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.process_executor import TerminatedWorkerError
from threadpoolctl import threadpool_limits

from butfor import memory
from butfor.errors import ButforError
from butfor.progress import progress_bar
from butfor.study.run import RunSettings

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")
Work = Callable[[Any, Any], Any]
Finished = Iterator[tuple[int, Any]]  # results, by the position of their task

CONNECT_SECONDS = 5
WORKER_SECONDS = 60  # how long a cluster may be without any, at the start or later
# Above this, the data is not copied to processes but shared by threads. The time then goes to
# compiled kernels, so Python's lock costs little.
MOST_COPIED_BYTES = 32e6
PROCESS_BYTES = 1e9  # with its libraries, and what it makes of that much data
THREAD_GROWTH = 5  # a thread's own arrays, as a multiple of the shared ones

# Per thread, since a worker of Dask may run several tasks at once.
_unpacked = threading.local()

# Dask's client logs a traceback for a lost connection, which we explain ourselves.
logging.getLogger("distributed.client").addFilter(lambda record: not record.exc_info)
# Loky replaces a worker that has grown, and loses nothing. One that dies is an error of its own.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


@dataclass(frozen=True)
class Compute:
    """Where work runs. It never changes a number."""

    workers: int = 1
    scheduler: str | None = None
    on_threads: bool = False

    @classmethod
    def of(cls, settings: RunSettings) -> "Compute":
        return cls(settings.workers or _affordable(), settings.scheduler)

    @classmethod
    def here(cls, settings: RunSettings) -> "Compute":
        """On threads, for a short step in compiled kernels: a process takes seconds to start."""
        return cls(cls.of(settings).workers, on_threads=True)

    def stream(
        self,
        work: Callable[[Shared, Task], Result],
        shared: Shared,
        tasks: Sequence[Task],
        *,
        label: str,
    ) -> Iterator[tuple[Task, Result]]:
        """Each task with `work(shared, task)`, as it finishes. A worker unpacks `shared` once."""
        if not tasks:
            return
        with progress_bar(label, len(tasks)) as bar:
            for position, result in self._finished(work, shared, tasks):
                bar.advance()
                yield tasks[position], result

    def map(
        self,
        work: Callable[[Shared, Task], Result],
        shared: Shared,
        tasks: Sequence[Task],
        *,
        label: str,
    ) -> dict[Task, Result]:
        """Results by task, in the order of `tasks`."""
        results = dict(self.stream(work, shared, tasks, label=label))
        return {task: results[task] for task in tasks}

    def _finished(self, work: Work, shared: Any, tasks: Sequence[Any]) -> Finished:
        if self.scheduler:
            return _on_cluster(work, pickle.dumps(shared), tasks, self.scheduler)
        if self.workers == 1 or len(tasks) == 1:
            return enumerate(_on_one_thread(work, shared, task) for task in tasks)
        if (size := _bytes_in(shared)) <= MOST_COPIED_BYTES and not self.on_threads:
            return _in_workers(work, pickle.dumps(shared), tasks, self.workers)
        room = int(memory.available_bytes() / (THREAD_GROWTH * size))
        return _in_threads(work, shared, tasks, max(1, min(self.workers, room)))


def _affordable() -> int:
    """Every core, as far as memory allows a process on each beside this one."""
    return max(1, min(int(cpu_count()), int(memory.total_bytes() / PROCESS_BYTES) - 1))


def _bytes_in(shared: Any) -> int:
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(shared, protocol=5, buffer_callback=arrays.append)
    return len(rest) + sum(each.raw().nbytes for each in arrays)


def _on_one_thread(work: Work, shared: Any, task: Any) -> Any:
    """Threads would compete with the other workers, and would change the order of sums."""
    with threadpool_limits(1):
        return work(shared, task)


def _unpack_and_run(work: Work, payload: bytes, task: Any) -> Any:
    if getattr(_unpacked, "payload", None) != payload:
        _unpacked.shared, _unpacked.payload = pickle.loads(payload), payload
    return _on_one_thread(work, _unpacked.shared, task)


def _in_threads(work: Work, shared: Any, tasks: Sequence[Any], workers: int) -> Finished:
    # BLAS has one limit for the process, and OpenMP one for each thread.
    with threadpool_limits(1):
        pool = ThreadPoolExecutor(workers, initializer=threadpool_limits, initargs=(1, "openmp"))
        try:
            yield from _as_finished(pool, partial(work, shared), tasks)
        finally:
            pool.shutdown(cancel_futures=True)


def _as_finished(pool: Executor, work: Callable[[Any], Any], tasks: Sequence[Any]) -> Finished:
    pending = {pool.submit(work, task): position for position, task in enumerate(tasks)}
    for future in as_completed(pending):
        yield pending.pop(future), future.result()


def _in_workers(work: Work, payload: bytes, tasks: Sequence[Any], workers: int) -> Finished:
    pool = _pool(workers)
    try:
        yield from _as_finished(pool, partial(_unpack_and_run, work, payload), tasks)
    except BaseException as error:
        _pool.cache_clear()
        pool.shutdown(kill_workers=True)
        if isinstance(error, TerminatedWorkerError | MemoryError):
            raise ButforError(
                f"One of the {workers} worker processes was killed or ran out of memory. Each "
                "holds its own copy of the data, so run again with fewer: "
                f"`--params workers={workers // 2}`."
            ) from None
        raise


@cache
def _pool(workers: int) -> ProcessPoolExecutor:
    """Kept between steps, since a new worker takes seconds to import the learners."""
    return ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=(os.getpid(),))


def _follow_parent(parent: int) -> None:
    """End this worker when the run is killed, which gives it no other notice."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(work: Work, payload: bytes, tasks: Sequence[Any], scheduler: str) -> Finished:
    try:
        import dask
        import distributed
    except ImportError as error:
        raise ButforError("`scheduler` needs Dask: install butfor's `cluster` extra.") from error
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ButforError(
            f"No Dask scheduler answers at {scheduler}.\n"
            "Check the address (tcp://HOST:PORT), or leave `scheduler` out to run here."
        ) from error
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        # A task, not a scatter: the scheduler can then send it again when its holders die.
        data = client.submit(bytes, payload, pure=False)
        pending = {
            client.submit(
                _unpack_and_run, work, data, task, pure=False, priority=-position
            ): position
            for position, task in enumerate(tasks)
        }
        threading.Thread(target=_cancel_when_deserted, args=(client, data), daemon=True).start()
        try:
            for future in distributed.as_completed(pending, loop=client.loop):
                yield pending.pop(future), future.result()
        except distributed.KilledWorker:
            raise ButforError(
                f"The workers of the Dask scheduler at {scheduler} keep dying, most likely for "
                "want of memory. Start them with a higher `--memory-limit` or fewer `--nthreads`."
            ) from None
        except (CancelledError, distributed.comm.core.CommClosedError):
            raise ButforError(
                f"The Dask scheduler at {scheduler} has stopped, or has had no workers running for "
                f"{WORKER_SECONDS} s. Start one with `dask worker {scheduler}`, or leave "
                "`scheduler` out to run here."
            ) from None


def _cancel_when_deserted(client: Any, data: Any) -> None:
    """Dask would wait for a worker without end. Cancelling `data` cancels every task on it."""
    with suppress(Exception):  # the client may close at any moment
        while client.status == "running":
            try:
                client.wait_for_workers(1, timeout=WORKER_SECONDS)
            except TimeoutError:
                data.cancel()
            time.sleep(1)
