"""A project's rows as its model and its strategy see them, in memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from metaal import storage
from metaal.arrays import Array, Matrix
from metaal.data import Data
from metaal.learners.classes import class_texts
from metaal.project.audit.sample import draw_tickets
from metaal.project.current import ProjectState, digest
from metaal.project.settings import Layout
from metaal.project.store import rows, setup
from metaal.project.store.database import Database
from metaal.project.store.table import Details, Table
from metaal.tables.encoder import Encoder

ROWS_COMPARED = 200


class EncodedRows:
    """The rows that the project had when this was made. Each part is read when it is first needed."""

    def __init__(self, database: Database) -> None:
        self.encoder = load_encoder(database)
        with database.reading() as db:
            self.layout = setup.layout(db)
        self.table = Table.of(database, self.layout)
        self._squared_lengths: dict[tuple[int, ...], Array] = {}
        self._suggestions: tuple[list[str] | None, list[Any] | None] = None, None

    @cached_property
    def features(self) -> Matrix:
        return self.table.sparse_features() if self.layout.sparse else self.table.features(self.layout.width)

    @cached_property
    def data(self) -> Data:
        texts = self.layout.text and self.table.frame(range(self.layout.n_rows))[[self.layout.text]]
        return Data.encoded(self.features, self.encoder, texts)

    def data_of(self, rows: Sequence[int]) -> Data:
        some = np.asarray(rows, np.intp)
        return Data.encoded(self.features[some], self.encoder, self.layout.text and self.data.originals(some))

    @cached_property
    def tickets(self) -> Array:
        return draw_tickets([it.n_rows for it in self.table.additions()], self.layout.audit_seed)

    @cached_property
    def groups(self) -> Array | None:
        return None if self.layout.group is None else self.table.groups()

    @cached_property
    def costs(self) -> Array:
        return np.array(self._details.costs, float) if self.layout.priced else np.ones(self.layout.n_rows)

    @cached_property
    def signals(self) -> dict[str, list[Any]]:
        names = self.layout.signals
        return {name: [it[place] for it in self._details.signals] for place, name in enumerate(names)}

    def suggestions(self, classes: list[str]) -> list[Any] | None:
        """They are read again when the classes have changed, as they are renamed and deleted with them."""
        if self.layout.suggestions and classes != self._suggestions[0]:
            self._suggestions = classes, self.table.details().suggestions
        return self._suggestions[1]

    def know_class_names(self, state: ProjectState) -> None:
        """The learner compares the classes' names with the rows. To load a model just for them is slow."""
        if self.encoder.pretrained and not self.layout.sparse:
            texts = class_texts(list(state.classes), {name: it for name, it in state.classes.items() if it})
            stored = state.cached_bytes(
                "names", digest(texts), lambda: self.encoder.transform_texts(texts).tobytes()
            )
            features = np.frombuffer(stored, np.float32).reshape(len(texts), self.layout.width)
            self.encoder.known_texts.update(zip(texts, features, strict=True))

    def vector(self, row: int) -> Array:
        return self.features[[row]].toarray()[0] if self.layout.sparse else self.features[row]

    def squared_lengths(self, columns: slice) -> Array:
        if (key := columns.indices(self.layout.width)) not in self._squared_lengths:
            block = self.features[:, columns]
            squares = (
                block.multiply(block).sum(1)
                if sparse.issparse(block)
                else np.einsum("ij,ij->i", block, block)
            )
            self._squared_lengths[key] = np.ravel(squares)
        return self._squared_lengths[key]

    @cached_property
    def _details(self) -> Details:
        return self.table.details()


def load_encoder(database: Database) -> Encoder:
    """The fitted encoder that made the stored features."""
    with database.reading() as db:
        stored, layout = setup.stored(db, "encoder"), setup.layout(db)
    return storage.loads(stored, "The project's encoder") if stored else _restore_encoder(database, layout)


def _restore_encoder(database: Database, layout: Layout) -> Encoder:
    """A project of format 1 came without its encoder, which is fitted again to the same rows.

    That gives the stored features, unless metaal or a library has changed how some column is read. Then the
    rows are encoded anew, as the model must get the same numbers from a stored row and from a new one.
    """
    table = Table.of(database, layout)
    encoder = Encoder(layout.ignore, layout.embed).fit(table.sample())
    some = np.unique(np.linspace(0, layout.n_rows - 1, ROWS_COMPARED).astype(int)).tolist()
    is_same = encoder.width == layout.width and np.allclose(
        encoder.transform(table.frame(some), own_rows=True), table.features(layout.width)[some], atol=1e-3
    )
    blocks = (
        {} if is_same else {int(it.index[0]): encoder.transform(it, own_rows=True) for it in table.chunks()}
    )
    with database.writing() as db:
        if setup.stored(db, "encoder") is None:
            setup.store(db, "encoder", storage.dumps(encoder))
            if blocks:
                rows.replace_features(db, blocks)
                setup.save(db, replace(layout, width=encoder.width))
    return encoder
