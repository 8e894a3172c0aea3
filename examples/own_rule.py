"""Write a rule of your own, and see how it does beside margin sampling and the learned policy."""

import argparse

import numpy as np

import metaal


def close_calls_in_turn(pool: metaal.Pool, n: int, rng: np.random.Generator) -> np.ndarray:
    """The closest call of each predicted class, then the second closest of each, and so on."""
    if pool.model is None:  # fewer than two classes have been seen
        return pool.sample(n, rng)
    proba = pool.proba(pool.open)
    second, best = np.sort(proba)[:, -2:].T
    order = np.argsort(best - second)
    predicted = proba.argmax(1)[order]
    turn = np.eye(pool.n_classes)[predicted].cumsum(0)[np.arange(len(order)), predicted]
    return pool.open[order[np.argsort(turn, kind="stable")[:n]]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()

    strategies = [close_calls_in_turn, "margin", "learned"]
    print(metaal.compare("digits", strategies, budget=10 * arguments.rounds, seeds=arguments.seeds))
