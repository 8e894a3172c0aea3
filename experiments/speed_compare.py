"""A whole comparison beside the same loop in scikit-activeml 1.0.1, in CPU seconds on one core.

    python experiments/speed_compare.py

Digits, 20 rounds of 10, margin and BADGE, 10 seeds. Both sides use the same splits and scikit-learn's
logistic regression, fitted once a round. Neither draws a plot.
"""

import time
import warnings

import numpy as np
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import Badge, UncertaintySampling
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import metaal
from metaal.datasets import split_dataset
from metaal.datasets.loading import load_datasets


def ours(task, seeds):
    comparison = metaal.compare(task, "margin,badge", baseline="margin", learner="logistic", seeds=seeds)
    return comparison.table["score"].mean()


def theirs(task, seeds):
    accuracies = []
    for seed in range(seeds):
        split = split_dataset(task, seed)
        for strategy in (UncertaintySampling("margin_sampling", random_state=seed), Badge(random_state=seed)):
            y = np.full(len(split.pool.y), np.nan)
            model = SklearnClassifier(LogisticRegression(max_iter=300), classes=range(10), random_state=seed)
            model.fit(split.pool.X, y)
            for _ in range(20):
                rows = strategy.query(split.pool.X, y, clf=model, fit_clf=False, batch_size=10)
                y[rows] = split.pool.y[rows]
                accuracies.append(np.mean(model.fit(split.pool.X, y).predict(split.test.X) == split.test.y))
    return np.mean(accuracies)


def main():
    warnings.simplefilter("ignore")
    (task,), seconds = load_datasets("digits"), []
    print("| library | seconds | mean accuracy |\n| --- | --: | --: |")
    for name, run in (("metaal", ours), ("scikit-activeml", theirs)):
        with threadpool_limits(1):
            run(task, 1)
            start = time.process_time()
            accuracy = run(task, 10)
        seconds.append(time.process_time() - start)
        print(f"| {name} | {seconds[-1]:.2f} | {accuracy:.1%} |")
    print(f"\nmetaal is {seconds[1] / seconds[0]:.1f} times as fast.")


if __name__ == "__main__":
    main()
