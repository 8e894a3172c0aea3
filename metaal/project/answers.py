"""Answers, and which of them stands when a row has several."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from metaal.targets import Target

State = Literal["labeled", "skipped", "rejected", "open", "disputed"]
"""Nobody answers "disputed": it is what stands while people disagree."""
SKIP, REJECT = "(skip)", "(reject)"
"""What to write in the place of a label."""
DATA = "data"
"""The source of the labels that came with the data."""
PAGE = "page "
"""What the source of an answer from the page starts with. The name of the tab follows."""


class Author(NamedTuple):
    who: str
    source: str
    """A file, a tab of the page, "python" or "command line". It holds the rows that it asks for."""


class Answer(NamedTuple):
    """What someone says of a row. The label is a JSON value, in the form of the project's target."""

    row: int
    state: State
    label: Any = None
    place: str = ""
    """Where it was written, for error messages."""
    who: str | None = None
    """If it is not the author's own."""
    settles: bool = False
    """Whether it is meant to replace other people's answers."""

    @property
    def content(self) -> tuple[State, Any]:
        return self.state, self.label


class Event(NamedTuple):
    """An answer in the history."""

    number: int
    state: State
    label: Any
    who: str
    source: str
    settles: bool = False
    time: str = ""

    @property
    def content(self) -> tuple[State, Any]:
        return self.state, self.label


class Standing:
    """What follows from the events of one row, which come oldest first and without those that were undone.

    Each person's latest answer counts. If they differ, the row is disputed until an answer settles it.
    """

    def __init__(self, events: Sequence[Event]) -> None:
        reopened = max((place + 1 for place, it in enumerate(events) if it.state == "open"), default=0)
        self.events = events[reopened:]
        self.opinions = _opinions(self.events)
        # A person's word goes before the data's, and a skip says nothing against either.
        firm = [it for it in self.opinions.values() if it.state != "skipped"]
        given = [it for it in self.events if it.source == DATA and not self.is_settled]
        self.deciding = firm or given or list(self.opinions.values())

    @property
    def state(self) -> State:
        if not self.deciding:
            return "open"
        first, *others = self.deciding
        return first.state if all(it.content == first.content for it in others) else "disputed"

    @property
    def label(self) -> Any:
        return self.deciding[0].label if self.state == "labeled" else None

    @property
    def content(self) -> tuple[State, Any]:
        return self.state, self.label

    @property
    def version(self) -> int:
        """A number that changes with every answer. It is 0 for an open row."""
        return self.events[-1].number if self.events else 0

    @property
    def is_settled(self) -> bool:
        return any(it.settles for it in self.events)

    @property
    def from_data(self) -> bool:
        return bool(self.events) and self.events[0].source == DATA

    @property
    def independent_labels(self) -> dict[str, Any]:
        """What each person said, leaving out the answers that were given to settle the row."""
        latest = {it.who: it for it in self.events if it.source != DATA and not it.settles}
        return {who: it.label for who, it in latest.items() if it.state == "labeled"}

    @property
    def people(self) -> set[str]:
        """Who has done more than skip the row."""
        return {it.who for it in self.events if it.source != DATA and it.state != "skipped"}


def class_counts(
    labels: Iterable[tuple[Any, int]], classes: Iterable[str], target: "Target"
) -> dict[str, int]:
    """How many rows have each class, given how many have each label."""
    counts = Counter(dict.fromkeys(classes, 0))
    for label, n_rows in labels:
        counts.update(dict.fromkeys(target.classes_in(label), n_rows))
    return dict(counts)


def _opinions(events: Sequence[Event]) -> dict[str, Event]:
    """Each person's latest answer, since the row was last settled."""
    opinions: dict[str, Event] = {}
    for event in events:
        if event.settles:
            opinions.clear()
        if event.source != DATA:
            opinions[event.who] = event
    return opinions
