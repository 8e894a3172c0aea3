"""Where the runs are made: in processes on this machine, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from joblib import Parallel, delayed

from metaal.errors import MetaalError, require

T = TypeVar("T")
# Each call holds a split, so only this many are sent ahead, unless the cluster has more threads.
SENT_AHEAD = 64


@dataclass(frozen=True)
class Workers:
    processes: int | None
    scheduler: str | None

    def map(self, function: Callable[..., T], calls: Iterator[tuple[Any, ...]]) -> Iterator[T]:
        """The results, in the order in which they finish."""
        if self.scheduler is not None:
            return _on_cluster(self.scheduler, function, calls)
        parallel = Parallel(self.processes, return_as="generator_unordered", max_nbytes=None, batch_size=1)
        return parallel(delayed(function)(*call) for call in calls)


def _on_cluster(address: str, function: Callable[..., T], calls: Iterator[tuple[Any, ...]]) -> Iterator[T]:
    """Not through joblib's Dask backend, which waits forever for a call whose worker died."""
    require("distributed", extra="dask", purpose="Running on a cluster")
    from distributed import Client, as_completed

    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MetaalError(
            f"No Dask scheduler answers at {address!r} ({error}). "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from error
    with client:
        futures = (client.submit(function, *call, pure=False) for call in calls)
        ahead = max(SENT_AHEAD, 2 * sum(client.nthreads().values()))
        running = as_completed(list(islice(futures, ahead)), loop=client.loop)
        for future in running:
            yield future.result()
            running.update(list(islice(futures, 1)))
