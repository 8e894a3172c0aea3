"""Running many calls at once: in processes on this machine, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from numbers import Integral
from typing import Any, Self, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import threadpool_limits

from metaal.errors import MetaalError, require

T = TypeVar("T")
Arguments = tuple[Any, ...]
# Each call may hold a dataset, so only this many are sent ahead, unless the cluster has more threads.
SENT_AHEAD = 64


class Workers:
    """Use it in a `with` block, which holds the connection to the cluster.

    Each call gets one thread, so that its result doesn't depend on where it ran.

    Args:
        processes: How many, or -1 for one per core. None follows joblib's configuration.
        scheduler: The address of a Dask scheduler, whose workers then take the place of the processes.
    """

    def __init__(self, processes: int | None = None, scheduler: str | None = None) -> None:
        is_count = isinstance(processes, Integral) and processes > 0
        if not is_count and processes not in (None, -1):
            raise MetaalError(
                f"The number of workers must be 1 or more, or -1 for one per core, not {processes!r}."
            )
        self.processes = processes
        self.scheduler = scheduler
        self._client: Any = None

    def __enter__(self) -> Self:
        if self.scheduler is not None:
            self._client = _connect(self.scheduler)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._client is not None:
            self._client.close()
            self._client = None

    @property
    def count(self) -> int:
        """How many calls can run at once."""
        if self.scheduler is None:
            return int(effective_n_jobs(self.processes))
        return max(sum(self._client.nthreads().values()), 1)

    def map(self, function: Callable[..., T], calls: Iterable[Arguments]) -> list[T]:
        """The result of each call, in the order of the calls."""
        results = dict(self.as_completed(function, calls))
        return [results[number] for number in range(len(results))]

    def as_completed(self, function: Callable[..., T], calls: Iterable[Arguments]) -> Iterator[tuple[int, T]]:
        """Each call's number and result, as soon as it has finished. The calls are read lazily."""
        numbered = ((number, function, arguments) for number, arguments in enumerate(calls))
        if self.scheduler is not None:
            return self._on_cluster(numbered)
        parallel = Parallel(self.processes, return_as="generator_unordered", max_nbytes=None, batch_size=1)
        return parallel(delayed(_call)(*call) for call in numbered)

    def _on_cluster(self, calls: Iterator[Arguments]) -> Iterator[Any]:
        """Not through joblib's Dask backend, which waits forever for a call whose worker died."""
        from distributed import as_completed

        futures = (self._client.submit(_call, *call, pure=False) for call in calls)
        ahead = max(SENT_AHEAD, 2 * self.count)
        running = as_completed(list(islice(futures, ahead)), loop=self._client.loop)
        for future in running:
            yield future.result()
            running.update(list(islice(futures, 1)))


def _call(number: int, function: Callable[..., T], arguments: Arguments) -> tuple[int, T]:
    with threadpool_limits(1):
        return number, function(*arguments)


def _connect(address: str) -> Any:
    require("distributed", extra="dask", purpose="Running on a cluster")
    from distributed import Client

    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MetaalError(
            f"No Dask scheduler answers at {address!r} ({error}). "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from error
