"""Whether labeling should stop, and how sure that is."""

from dataclasses import dataclass
from typing import Literal

from metaal.project.accuracy import Accuracy
from metaal.project.model import ProjectModel


@dataclass(frozen=True)
class Stop:
    rule: Literal["target", "budget", "stable"]
    message: str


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
    if stable and (recent := model.stability()) and recent.agreement >= stable:
        return Stop(
            "stable",
            f"Predictions are stable: they agree {recent.agreement:.1%} with those of {recent.labels:,} "
            "labels ago. That is weak evidence, as a model can be stable and wrong.",
        )
    return None
