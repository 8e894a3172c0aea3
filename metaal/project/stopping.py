"""Whether labeling should stop, and how sure that is."""

from dataclasses import dataclass
from typing import Literal

from metaal.project.accuracy import Accuracy
from metaal.project.model import ProjectModel, predictions

# Predictions hardly change from one batch to the next even while there is much to gain, so look further back.
LOOK_BACK_LABELS, LOOK_BACK_SHARE = 30, 0.25
ROWS_COMPARED = 2_000


@dataclass(frozen=True)
class Stop:
    rule: Literal["target", "budget", "stable"]
    message: str


@dataclass(frozen=True)
class Stability:
    """How well the predictions agree with those made `labels` labels ago, by Cohen's kappa."""

    agreement: float
    labels: int


def reason_to_stop(model: ProjectModel, accuracy: Accuracy | None) -> Stop | None:
    target, budget, stable = model.settings.target, model.settings.budget, model.settings.stable
    if target and accuracy and accuracy.low >= target:
        return Stop(
            "target",
            f"The target accuracy of {target * 100:g}% is reached, with 95% confidence, "
            f"judging by {accuracy.audited:,} random rows.",
        )
    if budget and model.now.spent >= budget:
        return Stop("budget", f"The budget of {budget:,} labels is spent. That says nothing about accuracy.")
    if stable and (recent := stability(model)) and recent.agreement >= stable:
        return Stop(
            "stable",
            f"Predictions are stable: they agree {recent.agreement:.1%} with those of {recent.labels:,} "
            "labels ago. That is weak evidence, as a model can be stable and wrong.",
        )
    return None


def stability(model: ProjectModel) -> Stability | None:
    """None until there are enough labels to look back on."""
    rows = list(model.trained)
    back = max(LOOK_BACK_LABELS, int(LOOK_BACK_SHARE * len(rows)))
    if len(rows) < 2 * back or len(rows) - model.now.n_from_data < back:
        return None
    sample = model.features[model.random_order[:ROWS_COMPARED]]
    (now, _), (before, _) = model.predict(sample), predictions(model.trained_on(sorted(rows[:-back])), sample)
    # Plain agreement would call a model stable that says "no" to everything while a rare class is sought.
    by_chance = sum((now == name).mean() * (before == name).mean() for name in set(now))
    kappa = ((now == before).mean() - by_chance) / (1 - by_chance) if by_chance < 1 else 0
    return Stability(float(kappa), back)
