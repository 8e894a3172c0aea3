"""The answers in plain words: does active learning help, which strategy, and how many labels."""

from collections.abc import Iterator
from textwrap import fill

import numpy as np

from metaal.comparison.analysis import Analysis
from metaal.comparison.statistics import LEVEL
from metaal.comparison.wording import Wording, money
from metaal.names import counted, listed

FEW_UNITS = 5
LINE_LENGTH = 100


def verdict(analysis: Analysis) -> list[str]:
    """Sentences, of which the first is the headline. All the advice is about one strategy."""
    words = Wording(analysis)
    effort = _labels_needed if analysis.reading is None else _reading_needed
    return [*_ranking(analysis, words), *effort(analysis, words), *_cheapest(analysis, words)]


def as_text(analysis: Analysis) -> str:
    words = Wording(analysis)
    table = words.summary().rename_axis(None).to_string(col_space=8)
    warnings = [f"Warning: {text}" for text in analysis.warnings]
    paragraphs = [words.method, " ".join(verdict(analysis)), *warnings]
    wrapped = [fill(text, LINE_LENGTH, break_on_hyphens=False) for text in paragraphs]
    return "\n\n".join([words.setup, table, *wrapped])


def _ranking(analysis: Analysis, words: Wording) -> Iterator[str]:
    others = analysis.table.drop(words.baseline)
    if others["p"].isna().all():
        yield "One seed on one dataset can't tell the strategies apart."
        yield "Run more seeds."
        return
    yield from _winners(analysis, words) if analysis.winners else _no_winner(analysis, words)
    if losers := list(others.index[(others["p"] < LEVEL) & (others["gain"] < 0)]):
        yield f"{listed(losers)} {'does' if len(losers) == 1 else 'do'} worse than {words.baseline}."


def _winners(analysis: Analysis, words: Wording) -> Iterator[str]:
    (best, *also), pairs = analysis.winners, analysis.pairs
    row = analysis.table.loc[best]
    yield f"{best} beats {words.baseline} here."
    span = f"{words.gain(row['low'])} to {words.gain(row['high'])}"
    yield f"It gains {words.amount(row['gain'])} ({span}), averaged over the budget."
    if also:
        yield f"{listed(also)} also {'beats' if len(also) == 1 else 'beat'} {words.baseline}."
    behind = pairs[(pairs["strategy"] == best) & (pairs["p"] < LEVEL)]["against"].tolist()
    rivals = [name for name in analysis.ranking if name not in (best, words.baseline)]
    if close := [name for name in rivals if name not in behind]:
        yield f"These runs can't tell {best} from {listed(close)}."
    elif rivals:
        yield f"{best} is ahead of every other strategy too."


def _no_winner(analysis: Analysis, words: Wording) -> Iterator[str]:
    others, datasets = analysis.table.drop(words.baseline), len(analysis.datasets)
    leader, row = others.index[0], others.iloc[0]
    tested_within = datasets > 1 and analysis.seeds > 1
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
    if (units := datasets if datasets > 1 else analysis.seeds) < FEW_UNITS:
        yield f"It takes a large gain to show on just {counted(units, words.unit)}."


def _labels_needed(analysis: Analysis, words: Wording) -> Iterator[str]:
    needed, axis = analysis.table["labels_to_target"], words.axis
    target = f"{words.score(analysis.target)} {words.metric}"
    if needed.isna().all():
        yield f"No strategy reaches {target} within {words.budget} {axis.unit}."
        return
    # Where no strategy is shown to be better, a head start at one point of a noisy curve is no finding.
    named = [analysis.recommended, words.baseline] if analysis.winners else [analysis.recommended]
    amounts = [
        f"more than {words.budget} {axis.unit}" if np.isnan(spent) else axis.amount(spent)
        for spent in needed[named]
    ]
    took = dict.fromkeys(f"{amount} with {name}" for amount, name in zip(amounts, named, strict=True))
    yield f"Reaching {target} took {', and '.join(took)}."


def _reading_needed(analysis: Analysis, words: Wording) -> Iterator[str]:
    name, target = analysis.recommended, words.recall
    row, base = analysis.table.loc[name], analysis.table.loc[words.baseline, "read_at_recall"]
    if np.isnan(row["read_at_recall"]):
        yield f"{name} does not always reach {target} recall within the budget."
        return
    versus = "" if name == words.baseline or np.isnan(base) else f", and {words.baseline} after {base:.0%}"
    read = f"{row['read_at_recall']:.0%} of the rows"
    yield f"{name} reaches {target} recall after reading {read}{versus}."
    if np.isnan(row["read_at_stop"]):
        yield "The budget can end before the stopping rule is met."
    else:
        yield (
            f"Its stop falls at {row['read_at_stop']:.0%} of the rows, "
            f"and is at or past the target in {row['stops_held']:.0%} of the runs."
        )


def _cheapest(analysis: Analysis, words: Wording) -> Iterator[str]:
    if analysis.bill is None:
        return
    name, axis = analysis.recommended, words.axis
    low, high, cost = analysis.table.loc[name, ["budget_low", "budget_high", "least_cost"]]
    if name != [*analysis.winners, *analysis.ranking][0]:
        yield f"At the budgets that cost least, though, {name} is clearly cheaper."
    yield (
        f"At your prices, use {name} with a budget of {axis.span(low, high)} {axis.unit}. "
        f"Labels and errors then cost about {money(cost)} in all."
    )
    if high > low:
        yield "The runs can't tell which budget in that range is cheapest."
    if high == axis.end and not axis.is_share:
        yield "The whole budget is among the cheapest, so a larger one may cost less still."
