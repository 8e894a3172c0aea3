"""Which rows are drawn for the audit, and which of them stand for the open rows.

Every row has a random ticket, and audit rows are drawn in the order of their tickets. All the rows below some
ticket are a random sample, whenever they came into the project. So after new rows were added, or old ones put
back, an audit row counts only once the draw has caught up with its ticket among those rows too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from metaal.arrays import Array, Rows
from metaal.project.store.state import Snapshot


@dataclass(frozen=True)
class Sample:
    """The audit rows that stand for the open rows. Those that were rejected are no part of the data."""

    labels: dict[int, Any]
    unknown: list[int]
    """The rows that were skipped, passed over in their batch, or are disputed."""
    n_open: int
    n_chosen: int
    """The rows that were taken out of the data in other ways."""
    picked_since: float
    """The share of the rows that it was drawn from which people have since picked for themselves."""
    n_waiting: int
    """Labeled audit rows that don't count yet."""

    @property
    def size(self) -> int:
        return len(self.labels) + len(self.unknown)


def draw_tickets(sizes: Sequence[int], seed: int) -> Array:
    """A number between 0 and 1 for each row, spread evenly within each lot of rows that came together."""
    # Streams of their own, so that no strategy's draws can coincide with them.
    streams = np.random.default_rng(seed).spawn(len(sizes))
    lots = []
    for size, stream in zip(sizes, streams, strict=True):
        ranks = np.argsort(stream.permutation(size))
        lots.append((ranks + stream.random()) / size)
    return np.concatenate(lots)


def next_draws(tickets: Array, open_rows: Rows, n: int) -> list[int]:
    """The `n` open rows with the lowest tickets."""
    if n < len(open_rows):
        open_rows = open_rows[np.argpartition(tickets[open_rows], n)[:n]]
    return list(open_rows[np.argsort(tickets[open_rows])].tolist())


def fair_sample(tickets: Array, open_rows: Rows, now: Snapshot) -> Sample:
    n_open = len(open_rows)
    reached = tickets[open_rows[~np.isin(open_rows, list(now.audit))]].min(initial=1.0)
    rejected, hard = set(now.rejected), {*now.skipped, *now.disputed}
    drawn = [row for row in now.audit if tickets[row] < reached and row not in rejected]
    labels = {row: now.labels[row] for row in drawn if row in now.labels}
    unknown = [row for row in drawn if row not in labels and (row in hard or now.audit[row].batch_begun)]
    n_waiting = sum(row in now.labels for row in now.audit) - len(labels)
    n_chosen = len(tickets) - n_open - len(rejected) - len(labels) - len(unknown)
    return Sample(
        labels, unknown, n_open, max(n_chosen, 0), _picked_since(now, [*labels, *unknown], n_open), n_waiting
    )


def _picked_since(now: Snapshot, rows: list[int], n_open: int) -> float:
    """The strategy takes audit rows as it takes others. A person who searches takes only open rows."""
    if not rows or not n_open:
        return 0.0
    drawn_after = [now.audit[row].after_event for row in rows]
    picked = len(now.hand_picked) - np.searchsorted(now.hand_picked, drawn_after, side="right")
    return float(np.mean(picked / (picked + n_open)))
