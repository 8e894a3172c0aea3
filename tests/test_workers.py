import socket
import time

import pytest

from metaal import MetaalError
from metaal.workers import Workers


def test_results_come_in_the_order_of_the_calls_on_processes_and_on_a_cluster():
    def slow_square(number):
        time.sleep(0.2 * (number == 0))
        return number**2

    calls, squares = [(number,) for number in range(5)], [0, 1, 4, 9, 16]
    with Workers(2) as workers:
        assert workers.map(slow_square, calls) == squares
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=1, threads_per_worker=3, processes=False, dashboard_address=None
    )
    with cluster, Workers(scheduler=cluster.scheduler_address) as workers:
        assert workers.count == 3
        assert workers.map(slow_square, calls) == squares
        with pytest.raises(ZeroDivisionError):
            workers.map(divmod, [(1, 0)])


def test_a_scheduler_that_does_not_answer_is_named():
    dask = pytest.importorskip("dask")
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(MetaalError, match="No Dask scheduler answers"), Workers(scheduler=address):
            pass
