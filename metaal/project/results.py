"""Where a project stands, as data and as text."""

from dataclasses import asdict, dataclass, field
from textwrap import fill
from typing import Any, Literal

from metaal.project.agreement import Agreement
from metaal.project.audit.results import Accuracy, ClassQuality, Estimate, SuggestionQuality
from metaal.project.settings import STOPPING_RULES, Settings

STATES = ("labeled", "pending", "skipped", "rejected", "disputed", "open")
HEADING_WIDTH, LINE_WIDTH = 11, 110


@dataclass(frozen=True)
class Stop:
    rule: Literal["target", "budget", "stable", "recall"]
    message: str


@dataclass(frozen=True)
class Stability:
    """How well the predictions agree with those made `labels` labels ago, by Cohen's kappa."""

    agreement: float
    labels: int


@dataclass(frozen=True)
class Finding:
    """How the search for a class stands."""

    found: int
    read: int
    recall: float | None
    low: float | None
    """The lower bound of the recall."""
    curve: list[tuple[int, int]]
    """The rows read and the rows found, at each find."""
    summary: str


@dataclass(frozen=True, repr=False)
class Status:
    rows: int
    labeled: int
    pending: int
    skipped: int
    rejected: int
    disputed: int
    open: int
    spent: float
    """Of the budget, in rows or in the units of the costs."""
    classes: dict[str, int]
    accuracy: Accuracy | None
    """None until an audit row has a label, and again once no row is open."""
    scores: dict[str, Estimate]
    """The task's own metric on the open rows, such as `rmse` or `f1`."""
    by_class: dict[str, ClassQuality]
    suggestions: SuggestionQuality | None
    agreement: Agreement | None
    finding: Finding | None
    stability: Stability | None
    stop: Stop | None
    settings: Settings
    remarks: list[tuple[str, str]] = field(default_factory=list)
    """Whole sentences on all of this, each under a heading."""

    @property
    def informative(self) -> bool:
        """Whether the accuracy's interval is narrow enough to be worth showing."""
        return self.accuracy is not None and self.accuracy.informative

    @property
    def notes(self) -> list[str]:
        return [text for _, text in self.remarks]

    def to_dict(self) -> dict[str, Any]:
        figures = {name: value for name, value in asdict(self).items() if name != "remarks"}
        return figures | {"informative": self.informative, "notes": self.notes}

    def __repr__(self) -> str:
        counts = [
            f"{getattr(self, state):,} {state}" for state in STATES if state != "disputed" or self.disputed
        ]
        classes = ", ".join(f"{name} ({count:,})" for name, count in self.classes.items())
        lines = [
            ("Rows", f"{self.rows:,}: {', '.join(counts)}"),
            *([("Classes", classes)] if classes else []),
            ("Strategy", f"{self.settings.strategy}, with the learner {self.settings.learner}"),
            *self.remarks,
            ("Stop", self.stop.message if self.stop else self._awaited()),
        ]
        return "\n".join([*_under_headings(lines), *self._class_table()])

    def _awaited(self) -> str:
        rules = [f"{name} {value:g}" for name in STOPPING_RULES if (value := getattr(self.settings, name))]
        return f"not yet ({', '.join(rules)})" if rules else "no rule is set; see `metaal set --help`"

    def _class_table(self) -> list[str]:
        if not any(it.precision or it.recall for it in self.by_class.values()):
            return []
        table = [("On the open rows", "Precision (95% interval)", "Recall (95% interval)")]
        table += [(name, _cell(it.precision), _cell(it.recall)) for name, it in self.by_class.items()]
        width = max(len(name) for name, *_ in table)
        return ["", *(f"{name:<{width}}  {precision:<26}  {recall}" for name, precision, recall in table)]


def _under_headings(lines: list[tuple[str, str]]) -> list[str]:
    before = ["", *(heading for heading, _ in lines)]
    return [
        fill(
            text,
            LINE_WIDTH,
            initial_indent=f"{heading * (heading != previous):<{HEADING_WIDTH}}",
            subsequent_indent=" " * HEADING_WIDTH,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for (heading, text), previous in zip(lines, before, strict=False)
    ]


def _cell(share: Estimate | None) -> str:
    if share is None:
        return "no audit row yet"
    return f"{round(share.estimate * share.n)} of {share.n} ({share.span})"
