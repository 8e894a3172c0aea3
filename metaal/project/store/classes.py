"""A project's classes, and which of them a label means."""

from collections import defaultdict
from sqlite3 import Connection

from metaal.errors import MetaalError, unknown
from metaal.project.answers import REJECT, SKIP
from metaal.spelling import class_key, one_slip_apart, tidy

MAX_CLASSES = 1_000
MAX_NAME_LENGTH = 200
MAX_DESCRIPTION_LENGTH = 2_000


class Classes:
    """The classes as they are within one transaction."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._read()

    @property
    def names(self) -> list[str]:
        return list(self.numbers)

    @property
    def descriptions(self) -> dict[str, str | None]:
        return dict(self._db.execute("SELECT name, description FROM classes ORDER BY class"))

    def find(self, label: str) -> str | None:
        """The class that `label` spells, now or before it was renamed."""
        if tidy(label) in self.numbers:
            return tidy(label)
        alike = self._by_key.get(class_key(label), [])
        if len(alike) > 1:
            raise MetaalError(f"{label!r} may mean {alike[0]!r} or {alike[1]!r}. Spell it as one of them.")
        return alike[0] if alike else self._former.get(class_key(label))

    def require(self, label: str) -> str:
        if (name := self.find(label)) is None:
            raise unknown("class", label, self.names)
        return name

    def lookalike(self, label: str) -> str | None:
        """Another class of which `label` may be a typo."""
        return next((name for name in self.numbers if name != label and one_slip_apart(name, label)), None)

    def add(self, name: str) -> None:
        name = checked_name(name)
        if name in self.numbers:
            return
        if len(self.numbers) >= MAX_CLASSES:
            raise MetaalError(
                f"{name!r} would be class {MAX_CLASSES + 1:,}, and the limit is {MAX_CLASSES:,}. "
                "Check that the labels are categories, and not measurements or free text."
            )
        self._note(self._db.execute("INSERT INTO classes (name) VALUES (?)", [name]).lastrowid or 0, name)

    def describe(self, name: str, description: str | None) -> None:
        if len(description or "") > MAX_DESCRIPTION_LENGTH:
            raise MetaalError(
                f"The description of {name!r} is over {MAX_DESCRIPTION_LENGTH:,} characters. Shorten it."
            )
        query = "UPDATE classes SET description = ? WHERE name = ?"
        self._db.execute(query, [tidy(description or "") or None, self.require(name)])

    def rename(self, old: str, new: str, merge: bool = False) -> tuple[str, str]:
        """Returns both names as they are spelled here. The labels are left to the caller."""
        old, new = self.require(old), checked_name(new)
        number = self.numbers[old]
        kept = self.numbers.get(new, number)
        if kept == number:
            self._db.execute("UPDATE classes SET name = ? WHERE class = ?", [new, number])
        elif merge:
            self._db.execute("UPDATE former_names SET class = ? WHERE class = ?", [kept, number])
            self._db.execute("DELETE FROM classes WHERE class = ?", [number])
        else:
            raise MetaalError(
                f"There is a class {new!r} already. To join the two for good, "
                "run `metaal classes PROJECT --rename OLD NEW --merge`."
            )
        # An answers file that was written earlier still means this class.
        self._db.execute("REPLACE INTO former_names VALUES (?, ?)", [old, kept])
        self._read()
        return old, new

    def delete(self, name: str) -> None:
        for table in ("former_names", "classes"):
            self._db.execute(f"DELETE FROM {table} WHERE class = ?", [self.numbers[name]])
        self._read()

    def _read(self) -> None:
        self.numbers: dict[str, int] = {}
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for number, name in self._db.execute("SELECT class, name FROM classes ORDER BY class"):
            self._note(number, name)
        renamed = self._db.execute("SELECT f.name, c.name FROM former_names f JOIN classes c USING (class)")
        self._former = {class_key(old): new for old, new in renamed}

    def _note(self, number: int, name: str) -> None:
        self.numbers[name] = number
        self._by_key[class_key(name)].append(name)


def checked_name(name: str) -> str:
    name = tidy(name)
    if not name or class_key(name) in (SKIP, REJECT):
        raise MetaalError(f"A class can't be called {name!r}. Choose another name.")
    if len(name) > MAX_NAME_LENGTH:
        raise MetaalError(f"The label {name[:40]!r}... is over {MAX_NAME_LENGTH} characters. Shorten it.")
    return name
