"""Finding rows by their words, by their meaning, or by their likeness to another."""

from typing import Any

from metaal.errors import MetaalError, unknown
from metaal.project.base import ProjectBase
from metaal.project.store import words

MAX_QUERY_LENGTH = 1_000


def rows_that_match(project: ProjectBase, query: str, by: str, n: int) -> list[int]:
    """The best `n` rows, answered or not."""
    if len(query) > MAX_QUERY_LENGTH:
        raise MetaalError(f"A search takes up to {MAX_QUERY_LENGTH:,} characters. Shorten it.")
    if by not in ("words", "meaning"):
        raise unknown("kind of search", by, ["words", "meaning"])
    if by == "words" or not query.strip():
        with project.database.reading() as db:
            return words.search(db, query, n)
    rows = project.encoded_rows()
    if (encoded := rows.encoder.encode_query(query)) is None:
        raise MetaalError("The rows have no text whose meaning could be compared. Search by words.")
    vector, columns = encoded
    block = rows.features[:, columns]
    # The vectors are centered and so differ in length, which the cosine leaves out.
    return _highest(block @ vector / (rows.squared_lengths(columns) + 1e-12) ** 0.5, n)


def rows_like(project: ProjectBase, row: int, n: int) -> list[int]:
    """The `n` other rows whose features are nearest."""
    rows = project.encoded_rows()
    nearness = 2 * (rows.features @ rows.vector(row)) - rows.squared_lengths(slice(None))
    return [other for other in _highest(nearness, n + 1) if other != row][:n]


def _highest(scores: Any, n: int) -> list[int]:
    best = (-scores).argpartition(min(n, len(scores) - 1))[:n]
    return sorted(best.tolist(), key=lambda row: (-scores[row], row))
