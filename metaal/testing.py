"""The contract that every strategy keeps, as a test that you can run on your own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse

from metaal.arrays import Array, TaskKind
from metaal.jobs import StrategyLike, make_job
from metaal.loop import Loop

N_ROWS = 60


def check_strategy(
    strategy: StrategyLike, task: TaskKind = "classification", *, learner: Any = None, sparse_too: bool = True
) -> None:
    """Raise an AssertionError, naming the situation, unless the strategy keeps the contract.

    In each of many awkward situations it must return as many distinct open rows as it is asked for,
    return the same rows from the same seed, and leave the data as it was.

    Args:
        strategy: A name, the path of a policy file, or a callable.
        task: "classification" or "regression".
        learner: A name or an estimator. The default is a linear model.
        sparse_too: Whether the strategy must also take sparse matrices.
    """
    job = make_job(task)
    learner = job.practice_learners[0].removeprefix("quick_") if learner is None else learner
    for data_name, X in _datasets(sparse_too):
        for answers_name, answers in job.target.awkward_labels.items():
            before = X.copy()
            loops = [Loop(X, learner, strategy, seed=7, task=task) for _ in range(2)]
            with _situation(f"{data_name} and {answers_name}"):
                first, second = (_session(loop, answers) for loop in loops)
                if first != second:
                    raise AssertionError("the same seed gave other rows. Draw only from `rng`.")
                if (before != X).sum():
                    raise AssertionError("it changed X.")


def _session(loop: Loop, answers: list[Any]) -> list[list[int]]:
    """`Loop.ask` itself refuses anything but the right number of distinct open rows."""
    loop.tell(range(len(answers)), answers)
    batches = [loop.ask(6)]
    loop.reject(batches[0][:2])
    loop.skip(batches[0][2:4])
    batches += [loop.ask(1), loop.ask(loop.pool().n_open - 1), loop.ask(5)]
    return [batch.tolist() for batch in batches]


def _datasets(sparse_too: bool) -> Iterator[tuple[str, Array]]:
    X = np.random.default_rng(0).normal(size=(N_ROWS, 5))
    yield "plain rows", X
    yield "one column", X[:, :1].astype(np.float32)
    yield "a constant column", np.c_[X, np.ones(N_ROWS)]
    yield "only two distinct rows", X[np.arange(N_ROWS) % 2]
    yield "identical rows of zeros", np.zeros((N_ROWS, 3), int)
    if sparse_too:
        yield "a sparse matrix", sparse.csr_matrix(X * (X > 0.5))


@contextmanager
def _situation(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise AssertionError(f"With {name}, the strategy failed: {error}") from error
