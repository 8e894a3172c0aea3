"""Whether labeling should stop, and how sure that is."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Any

from metaal.project.finding import finding_progress
from metaal.project.results import Stability, Stop

if TYPE_CHECKING:
    from metaal.project.model import ProjectModel

# Predictions hardly change from one batch to the next even while there is much to gain, so look further back.
LOOK_BACK_LABELS, LOOK_BACK_SHARE = 30, 0.25
ROWS_COMPARED = 2_000


def reason_to_stop(model: "ProjectModel") -> Stop | None:
    return (
        _target_reached(model) or _recall_reached(model) or _budget_spent(model) or _predictions_stable(model)
    )


def _target_reached(model: "ProjectModel") -> Stop | None:
    """If a class is rare, to say "no" to everything is accurate. So no class may be missed either."""
    target = model.state.settings.target
    if not target or not model.accuracy or model.accuracy.low < target:
        return None
    if not all(it.found for it in model.by_class.values()):
        return None
    return Stop(
        "target",
        f"The target accuracy of {target * 100:g}% is reached, with 95% confidence, "
        f"judging by {model.accuracy.audited:,} random rows.",
    )


def _recall_reached(model: "ProjectModel") -> Stop | None:
    progress = finding_progress(model.state)
    if not progress or not progress.target or not progress.found or not progress.is_done:
        return None
    if progress.pending:
        return Stop("recall", "No more rows are handed out while those that are out can confirm the recall.")
    return Stop("recall", f"The target recall of {progress.target * 100:g}% is reached.")


def _budget_spent(model: "ProjectModel") -> Stop | None:
    """It is, once what is left of it would not pay for the cheapest row."""
    budget, rows = model.state.settings.budget, model.state.rows
    if not budget:
        return None
    costs = model.rows.costs
    cheapest = min(costs[some].min(initial=costs.max()) for some in (model.open_rows, rows.pending))
    if rows.spending.spent + cheapest <= budget + 1e-9:
        return None
    unit = "" if model.state.layout.priced else " labels"
    return Stop("budget", f"The budget of {budget:,.10g}{unit} is spent. That says nothing about accuracy.")


def _predictions_stable(model: "ProjectModel") -> Stop | None:
    wanted = model.state.settings.stable
    if not wanted or not (recent := stability(model)) or recent.agreement < wanted:
        return None
    return Stop(
        "stable",
        f"Predictions are stable: they agree {recent.agreement:.1%} with those of {recent.labels:,} "
        "labels ago. That is weak evidence, as a model can be stable and wrong.",
    )


def stability(model: "ProjectModel") -> Stability | None:
    """None until there are enough labels to look back on. It takes a fit, so the result is kept."""
    state, trained = model.state, list(model.state.trained)
    back = max(LOOK_BACK_LABELS, int(LOOK_BACK_SHARE * len(trained)))
    has_meaning = model.target.has_classes and state.layout.find is None
    if not has_meaning or len(trained) - max(back, state.rows.n_from_data) < back:
        return None

    def compute() -> Stability:
        rows = model.rows.tickets.argsort()[:ROWS_COMPARED].tolist()
        before = model.predict_rows(rows, model.trained_on(trained[:-back]))
        return Stability(_kappa(model.predict_rows(rows).labels, before.labels), back)

    return state.cached("stability", state.fit_key, Stability, compute)


def _kappa(now: list[Any], before: list[Any]) -> float:
    """Plain agreement would call a model stable that says "no" to everything while a rare class is sought."""
    counts_now, counts_before = Counter(map(json.dumps, now)), Counter(map(json.dumps, before))
    by_chance = sum(count * counts_before[label] for label, count in counts_now.items()) / len(now) ** 2
    same = sum(first == second for first, second in zip(now, before, strict=True)) / len(now)
    return (same - by_chance) / (1 - by_chance) if by_chance < 1 else 0.0
