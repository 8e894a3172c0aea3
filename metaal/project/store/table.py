"""The project's copy of the data."""

import io
import json
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from metaal.project.settings import Layout
from metaal.project.store.database import Database
from metaal.project.store.history import from_json

if TYPE_CHECKING:
    import pandas as pd

    from metaal.arrays import Array, Matrix

CELLS_PER_CHUNK = 200_000
PICTURES_PER_CHUNK = 256
# JSON has no dates, and an export should give back a date as a date.
MOMENTS: dict[str, Any] = {"metaal:datetime": datetime, "metaal:date": date}


class Record(NamedTuple):
    """One row, as a labeler reads it."""

    row: int
    id: str
    texts: dict[str, str]
    pictures: dict[str, str]
    """Each as a `data:` address."""


class Details(NamedTuple):
    """What is known of each row besides its features. A list has None if the project has no such thing."""

    costs: list[float | None]
    signals: list[Any]
    suggestions: list[Any]


class Addition(NamedTuple):
    """The first rows of a project, or a lot that was added to it."""

    first_row: int
    n_rows: int
    name: str
    novelty: float | None


def _moment(cell: dict[str, Any]) -> Any:
    tag = next(iter(cell), "")
    return MOMENTS[tag].fromisoformat(cell[tag]) if tag in MOMENTS else cell


class Table:
    """Reads the rows back. They never change, so it reads in many short transactions that hold nobody up."""

    def __init__(self, database: Database, n_rows: int, dtypes: dict[str, str], pictures: list[str]) -> None:
        self.database, self.n_rows, self.dtypes, self.pictures = database, n_rows, dtypes, pictures
        self.columns = list(dtypes)

    @classmethod
    def of(cls, database: Database, layout: Layout) -> "Table":
        return cls(database, layout.n_rows, layout.dtypes, layout.pictures)

    def frame(self, rows: Sequence[int]) -> "pd.DataFrame":
        """The rows in the types that they came in, indexed by their numbers, with pictures as bytes."""
        import pandas as pd

        cells = self.cells(rows)
        columns = zip(self.dtypes.items(), zip(*cells, strict=True) if cells else repeat(()), strict=False)
        typed = {name: pd.Series(column, dtype=dtype) for (name, dtype), column in columns}
        return pd.DataFrame(typed).set_axis(pd.Index(rows, "int64"))

    def chunks(self) -> Iterator["pd.DataFrame"]:
        step = PICTURES_PER_CHUNK if self.pictures else max(CELLS_PER_CHUNK // len(self.columns), 1)
        for start in range(0, self.n_rows, step):
            yield self.frame(range(start, min(start + step, self.n_rows)))

    def sample(self) -> "pd.DataFrame":
        """The rows that the encoder is fitted on."""
        from metaal.tables import sample_rows

        return sample_rows(self.chunks())

    def by_line(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """The same rows under their lines in the data file, which is how an error should name them."""
        lines = [line for (line,) in self._select("line", "rows", frame.index.tolist())]
        return frame.set_axis(lines).rename_axis("line")

    def ids(self, rows: Sequence[int]) -> list[str]:
        return [id for (id,) in self._select("it.id", "ids", rows)]

    def records(self, rows: Sequence[int], columns: Sequence[str]) -> list[Record]:
        frame = self.frame(rows)
        texts = {name: frame[name].array for name in columns if name not in self.pictures}
        pictures = {name: frame[name].array for name in self.pictures}
        return [
            Record(
                row,
                id,
                {name: _readable(cells[place]) for name, cells in texts.items()},
                {name: _data_address(cells[place]) for name, cells in pictures.items() if cells[place]},
            )
            for place, (row, id) in enumerate(zip(rows, self.ids(rows), strict=True))
        ]

    def features(self, width: int) -> "Array":
        import numpy as np

        matrix, start = np.empty((self.n_rows, width), np.float32), 0
        while start < self.n_rows:
            with self.database.reading() as db:
                [(numbers,)] = db.execute("SELECT numbers FROM features WHERE first_row = ?", [start])
            block = np.frombuffer(numbers, "<f4").reshape(-1, width)
            matrix[start : start + len(block)] = block
            start += len(block)
        return matrix

    def sparse_features(self) -> "Matrix":
        from scipy import sparse

        with self.database.reading() as db:
            query = "SELECT numbers FROM features WHERE first_row < ? ORDER BY first_row"
            blocks = [sparse.load_npz(io.BytesIO(it)) for (it,) in db.execute(query, [self.n_rows])]
        return sparse.vstack(blocks, "csr")

    def details(self) -> Details:
        found = self._select("cost, signals, suggestion", "details", range(self.n_rows))
        costs, signals, suggestions = zip(*found, strict=True) if found else ((), (), ())
        return Details(list(costs), from_json(signals), from_json(suggestions))

    def additions(self) -> list[Addition]:
        with self.database.reading() as db:
            query = "SELECT first_row, n_rows, name, novelty FROM additions WHERE first_row < ? ORDER BY 1"
            return [Addition(*it) for it in db.execute(query, [self.n_rows])]

    def groups(self) -> "Array":
        """A number for each row's group. A row with none is a group of its own."""
        import numpy as np

        names = self._select('"group"', "ids", range(self.n_rows))
        numbers: dict[str | int, int] = {}
        return np.array([numbers.setdefault(name or row, len(numbers)) for row, (name,) in enumerate(names)])

    def cells(self, rows: Sequence[int]) -> list[list[Any]]:
        """As plain values, which takes no pandas."""
        lists = ",".join(text for (text,) in self._select("cells", "rows", rows))
        cells = json.loads(f"[{lists}]", object_hook=_moment)
        if self.pictures:
            for place, name, picture in self._select("wanted.key, name, picture", "pictures", rows):
                cells[place][self.columns.index(name)] = picture
        return cells

    def _select(self, columns: str, table: str, rows: Sequence[int]) -> list[Any]:
        # CROSS JOIN makes SQLite walk the list, so the rows come in the order in which they were wanted.
        query = (
            f"SELECT {columns} FROM json_each(?) AS wanted CROSS JOIN {table} AS it ON it.row = wanted.value"
        )
        with self.database.reading() as db:
            return db.execute(query, [json.dumps(list(rows))]).fetchall()


def _readable(cell: Any) -> str:
    from metaal.tables import cell_text

    # JSON that was cut in the middle of an emoji holds half a character, which UTF-8 can't carry.
    return cell_text(cell).encode(errors="replace").decode()


def _data_address(picture: bytes) -> str:
    from base64 import b64encode

    from metaal.tables import media_type

    return f"data:{media_type(picture)};base64,{b64encode(picture).decode()}"
