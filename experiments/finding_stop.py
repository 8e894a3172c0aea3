"""Where the stops fall. Reading orders are stored once, so that judging a stop costs no new runs.

    python experiments/finding_stop.py record PROXY_FOLDER proxy.json --seeds 1 --thin
    python experiments/finding_stop.py calibrate proxy.json     # the constants in metaal/objectives/recall.py
    python experiments/finding_stop.py record DEV_FOLDER dev.json --seeds 3
    python experiments/finding_stop.py judge dev.json

Half of the runs start from nothing, and half from one relevant and one other row.
"""

import argparse
import json
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from finding_tasks import rare_classes, read, reviews
from scipy.optimize import minimize

from metaal.objectives import recall
from metaal.objectives.recall import Reading

SHARES = (0.01, 0.04)
"""Of a class that is made rare."""
CHECKED_EVERY = 10
SHARES_READ = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


def record(args):
    tasks = chain(
        reviews(args.folder, 2 * args.seeds, (None, 20, 40) if args.thin else (None,)),
        rare_classes(args.folder, "tables", args.seeds, SHARES),
        rare_classes(args.folder, "texts", 2 * args.seeds, SHARES),
    )
    runs = []
    for task in tasks:
        n_known = 2 * (len(runs) % 2)
        order = read(task, n_known > 0, lambda n_read: max(2, n_read // 6))
        finds = np.flatnonzero(task.y[order]).tolist()
        runs.append(
            {"kind": task.kind, "name": task.name, "rows": len(task.y), "known": n_known, "finds": finds}
        )
        args.orders.write_text(json.dumps(runs))


def reading_after(run, n_read):
    """After the last find, a run is taken to go on through the irrelevant rows."""
    places = np.arange(n_read)
    relevant = np.zeros(run["rows"], bool)
    relevant[run["finds"]] = True
    return Reading(relevant[:n_read], places >= run["known"], run["rows"] - n_read)


def stops(runs, test, target):
    """For each run, the share of the rows read at the stop, and whether the target was truly reached."""
    results = []
    for run in runs:
        checks = chain(range(CHECKED_EVERY, run["rows"], CHECKED_EVERY), [run["rows"]])
        readings = (reading_after(run, n_read) for n_read in checks)
        last = next(reading for reading in readings if recall.is_reached(reading, test, target))
        true_recall = last.found / len(run["finds"])
        results.append(
            (run["kind"], len(last.relevant) / run["rows"], true_recall, true_recall >= target - 1e-9)
        )
    return pd.DataFrame(results, columns=["kind", "read", "recall", "at target"])


def by_kind(results):
    table = 100 * results.groupby("kind").mean()
    table.loc["all"] = 100 * results.drop(columns="kind").mean()
    return table.round(1).assign(runs=[*results.groupby("kind").size(), len(results)])


def moments(runs):
    """Readings at several shares of each pool, with their true recall."""
    readings = [(reading_after(run, int(share * run["rows"])), run) for run in runs for share in SHARES_READ]
    return [(reading, reading.found / len(run["finds"])) for reading, run in readings if reading.found]


def estimate_errors(weights, cases):
    return np.array([recall.estimate(reading, weights) - truth for reading, truth in cases])


def calibrate(args):
    runs = json.loads(args.orders.read_text())
    print("For each LIFT_POWER, the share of the rows read and of the stops at the target of 0.95:")
    for power in (0.4, 0.5, 0.6, 0.7, 0.8, 0.9):
        table = by_kind(stops(runs, partial(recall.calibrated, lift_power=power), 0.95))
        print(power, *(f"| {kind}: {row.read}% read, {row['at target']}%" for kind, row in table.iterrows()))
    cases = moments(runs)
    fit = minimize(lambda weights: np.mean(estimate_errors(weights, cases) ** 2), [0, 1, 0.5], tol=1e-3)
    print("MISSED_WEIGHTS =", fit.x.round(2).tolist())


def judge(args):
    runs = json.loads(args.orders.read_text())
    tests = [("hypergeometric", 0.95), *(("calibrated", target) for target in (0.95, 0.8, 0.9, 0.99))]
    for name, target in tests:
        print(f"\n{name}, target {target}", by_kind(stops(runs, recall.STOPS[name], target)), sep="\n")
    cases = moments(runs)
    errors = 100 * estimate_errors(recall.MISSED_WEIGHTS, cases)
    holds = [recall.lower_bound(reading, recall.calibrated) <= truth + 1e-9 for reading, truth in cases]
    print(f"\nAt {len(cases)} moments, the calibrated bound holds in {np.mean(holds):.1%}.")
    print(f"The estimate is off by {np.abs(errors).mean():.1f} points, with a bias of {errors.mean():+.1f}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for command in (record, calibrate, judge):
        options = commands.add_parser(command.__name__)
        options.set_defaults(run=command)
        if command is record:
            options.add_argument("folder")
            options.add_argument("--seeds", type=int, default=3)
            options.add_argument("--thin", action="store_true", help="also reviews with few relevant records")
        options.add_argument("orders", type=Path)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
