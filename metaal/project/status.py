"""Where a project stands, as data and as text."""

from dataclasses import asdict, dataclass
from math import ceil, floor
from typing import Any

from metaal.project.accuracy import Accuracy
from metaal.project.ledger import class_counts
from metaal.project.model import ProjectModel, Stability
from metaal.project.settings import STOPPING_RULES, Settings
from metaal.project.stopping import Stop, reason_to_stop


@dataclass(frozen=True, repr=False)
class Status:
    rows: int
    labeled: int
    pending: int
    skipped: int
    rejected: int
    open: int
    classes: dict[str, int]
    accuracy: Accuracy | None
    """None until an audit row has a label, and again once no row is open."""
    stability: Stability | None
    stop: Stop | None
    settings: Settings

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        states = ("labeled", "pending", "skipped", "rejected", "open")
        lines = {
            "Rows": f"{self.rows:,}: " + ", ".join(f"{getattr(self, state):,} {state}" for state in states),
            "Classes": ", ".join(f"{name} ({count:,})" for name, count in self.classes.items()) or "none yet",
            "Strategy": f"{self.settings.strategy}, with the learner {self.settings.learner}",
            **self._accuracy_lines(),
        }
        if self.stability:
            agreement, labels = self.stability.agreement, self.stability.labels
            lines["Stability"] = f"predictions agree {agreement:.1%} with those of {labels:,} labels ago"
        lines["Stop"] = self.stop.message if self.stop else self._awaited()
        return "\n".join(f"{name:<10} {text}" for name, text in lines.items())

    def _accuracy_lines(self) -> dict[str, str]:
        if (it := self.accuracy) is None:
            when = "until audit rows are labeled" if self.open else "while no row is open"
            return {"Accuracy": f"unknown {when}"}
        return {
            "Accuracy": f"{it.estimate:.0%} on the open rows (95% interval: {_span(it.low, it.high)}, "
            f"from a random sample of {it.audited:,})",
            "": f"{_span(it.new_data_low, it.new_data_high)} on new data from the same source",
        }

    def _awaited(self) -> str:
        rules = [f"{name} {value}" for name in STOPPING_RULES if (value := getattr(self.settings, name))]
        return f"not yet ({', '.join(rules)})" if rules else "no rule is set; see `metaal set --help`"


def status_of(model: ProjectModel) -> Status:
    now, accuracy = model.now, model.accuracy()
    with model.table.database.reading() as db:
        classes = class_counts(db)
    return Status(
        rows=model.layout.n_rows,
        labeled=len(now.labels),
        pending=len(now.pending),
        skipped=len(now.skipped),
        rejected=len(now.rejected),
        open=model.n_open,
        classes=classes,
        accuracy=accuracy,
        stability=model.stability(),
        stop=reason_to_stop(model, accuracy),
        settings=model.settings,
    )


def _span(low: float, high: float) -> str:
    """Rounded outward, so that it never claims more than is known."""
    return f"{floor(low * 100)}% to {ceil(high * 100)}%"
