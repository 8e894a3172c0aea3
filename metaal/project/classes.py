"""A project's classes, and which of them a label means."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from sqlite3 import Connection

from metaal.errors import MetaalError, unknown
from metaal.project.spelling import gist, one_slip_apart, tidy

MAX_CLASSES = 1_000
MAX_NAME_LENGTH = 200
SKIP, REJECT = "(skip)", "(reject)"
"""What to write in the place of a label."""


class Classes:
    """The classes as they are within one transaction."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._read()

    @property
    def names(self) -> list[str]:
        return list(self.numbers)

    def find(self, label: str) -> str | None:
        """The class that `label` spells, now or before it was renamed."""
        if tidy(label) in self.numbers:
            return tidy(label)
        alike = self._by_gist.get(gist(label), [])
        if len(alike) > 1:
            raise MetaalError(f"{label!r} may mean {alike[0]!r} or {alike[1]!r}. Spell it as one of them.")
        return alike[0] if alike else self._former.get(gist(label))

    def require(self, label: str) -> str:
        if (name := self.find(label)) is None:
            raise unknown("class", label, self.names)
        return name

    def lookalike(self, label: str) -> str | None:
        """Another class of which `label` may be a typo."""
        return next((name for name in self.numbers if name != label and one_slip_apart(name, label)), None)

    def add(self, name: str) -> None:
        name = _checked(name)
        if name in self.numbers:
            return
        if len(self.numbers) >= MAX_CLASSES:
            raise MetaalError(
                f"{name!r} would be class {MAX_CLASSES + 1:,}, and the limit is {MAX_CLASSES:,}. "
                "Check that the labels are categories, and not measurements or free text."
            )
        self._note(self._db.execute("INSERT INTO classes (name) VALUES (?)", [name]).lastrowid or 0, name)

    def rename(self, old: str, new: str, merge: bool = False) -> None:
        old, new = self.require(old), _checked(new)
        if new != old and new in self.numbers and not merge:
            raise MetaalError(
                f"There is a class {new!r} already. To join the two for good, "
                "run `metaal classes PROJECT --rename OLD NEW --merge`."
            )
        # An answers file that was written earlier still means this class.
        self._db.execute("REPLACE INTO former_names VALUES (?, ?)", [old, self.numbers[old]])
        self._db.execute("UPDATE classes SET name = ? WHERE name = ?", [new, old])
        self._read()

    def _read(self) -> None:
        self.numbers: dict[str, int] = {}
        self._by_gist: dict[str, list[str]] = defaultdict(list)
        for number, name in self._db.execute("SELECT min(class), name FROM classes GROUP BY name ORDER BY 1"):
            self._note(number, name)
        renamed = self._db.execute("SELECT f.name, c.name FROM former_names f JOIN classes c USING (class)")
        self._former = {gist(old): new for old, new in renamed}

    def _note(self, number: int, name: str) -> None:
        self.numbers[name] = number
        self._by_gist[gist(name)].append(name)


def commonest_first(labels: Iterable[str]) -> list[str]:
    """The distinct labels, in the order in which they should become classes: the first spelling wins."""
    counts = Counter(labels)
    families: Counter[str] = Counter()
    for label, count in counts.items():
        families[gist(label)] += count
    return sorted(counts, key=lambda it: (-families[gist(it)], -counts[it], len(tidy(it)), it.swapcase()))


def _checked(name: str) -> str:
    name = tidy(name)
    if not name or gist(name) in (SKIP, REJECT):
        raise MetaalError(f"A class can't be called {name!r}. Choose another name.")
    if len(name) > MAX_NAME_LENGTH:
        raise MetaalError(f"The label {name[:40]!r}... is over {MAX_NAME_LENGTH} characters. Shorten it.")
    return name
