"""The answers in plain words: does active learning help, which strategy, and how many labels."""

from collections.abc import Iterator
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from metaal.comparison.statistics import LEVEL
from metaal.comparison.wording import Wording, money, whole
from metaal.names import counted, listed

if TYPE_CHECKING:
    from metaal.comparison.result import Comparison

FEW_UNITS = 5


def verdict(comparison: "Comparison") -> list[str]:
    """Sentences, of which the first is the headline."""
    words = Wording(comparison)
    ranking = _ranking(comparison, words)
    return [*ranking, *_labels_needed(comparison, words), *_cheapest(comparison)]


def as_text(comparison: "Comparison") -> str:
    words = Wording(comparison)
    table = words.summary().rename_axis(None).to_string(col_space=8)
    paragraphs = [words.method, comparison.verdict, *(f"Warning: {text}" for text in comparison.warnings)]
    return "\n\n".join(
        [words.setup, table, *(fill(text, 100, break_on_hyphens=False) for text in paragraphs)]
    )


def _ranking(comparison: "Comparison", words: Wording) -> Iterator[str]:
    others = comparison.table.drop(words.baseline)
    if others["p"].isna().all():
        yield "One seed on one dataset can't tell the strategies apart."
        yield "Run more seeds."
        return
    clear = others[others["p"] < LEVEL]
    winners, losers = (list(clear.index[side]) for side in (clear["gain"] > 0, clear["gain"] < 0))
    yield from _winners(comparison, words, winners) if winners else _no_winner(comparison, words)
    if losers:
        yield f"{listed(losers)} {'does' if len(losers) == 1 else 'do'} worse than {words.baseline}."


def _winners(comparison: "Comparison", words: Wording, winners: list[str]) -> Iterator[str]:
    best, pairs = winners[0], comparison.pairs
    gain = words.amount(comparison.table["gain"][best])
    yield f"{best} beats {words.baseline} here."
    yield f"It gains {gain}, averaged over the rounds."
    if len(winners) > 1:
        yield f"{listed(winners[1:])} also {'beats' if len(winners) == 2 else 'beat'} {words.baseline}."
    behind = pairs[(pairs["strategy"] == best) & (pairs["p"] < LEVEL)]["against"].tolist()
    rivals = [name for name in comparison.table.index if name not in (best, words.baseline)]
    if close := [name for name in rivals if name not in behind]:
        yield f"These runs can't tell {best} from {listed(close)}."
    elif rivals:
        yield f"{best} is ahead of every other strategy too."


def _no_winner(comparison: "Comparison", words: Wording) -> Iterator[str]:
    others, datasets = comparison.table.drop(words.baseline), len(comparison.datasets)
    leader, row = others.index[0], others.iloc[0]
    tested_within = datasets > 1 and comparison.seeds > 1
    if tested_within and row["wins"] == datasets:
        yield f"{leader} beats {words.baseline} on each of these {datasets} datasets."
        yield "They are too few, or its gains too uneven, to show that it does so in general."
        return
    yield f"No strategy {'clearly ' if row['gain'] > 0 else ''}beats {words.baseline} here."
    if row["gain"] > 0:
        doubt = f"more {words.unit}s would settle it" if row["low"] > 0 else "that may be chance"
        yield f"{leader} is ahead by {words.amount(row['gain'])}; {doubt}."
    if tested_within and row["wins"]:
        yield f"{leader} does win on {row['wins']:.0f} of the {datasets} datasets."
    if (units := datasets if datasets > 1 else comparison.seeds) < FEW_UNITS:
        yield f"It takes a large gain to show on just {counted(units, words.unit)}."


def _labels_needed(comparison: "Comparison", words: Wording) -> Iterator[str]:
    needed, target = comparison.table["labels_to_target"], f"{words.score(comparison.target)} {words.metric}"
    budget = f"{comparison.labels[-1]:,}"
    if needed.isna().all():
        yield f"No strategy reaches {target} within {budget} labels."
        return
    quickest, base = needed.idxmin(), needed[words.baseline]
    if needed[quickest] == base:
        yield f"Reaching {target} took {whole(base)} labels with {words.baseline}, and none took fewer."
    else:
        fewest, theirs = whole(needed[quickest]), f"more than {budget}" if np.isnan(base) else whole(base)
        yield f"Reaching {target} took {fewest} labels with {quickest}, and {theirs} with {words.baseline}."


def _cheapest(comparison: "Comparison") -> Iterator[str]:
    if comparison.costs is None:
        return
    name = comparison.table["least_cost"].idxmin()
    budget, cost = comparison.table.loc[name, ["cheapest_budget", "least_cost"]]
    yield f"At your prices, {whole(budget)} labels chosen by {name} cost least: {money(cost)} in all."
    if budget == comparison.protocol.budget:
        yield "That is the whole budget, so a larger one may cost less still."
