"""What leaves a literature review: its records as RIS, and the counts of a PRISMA flow diagram."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from metaal.errors import MetaalError
from metaal.project.base import ProjectBase
from metaal.project.current import ProjectState
from metaal.tables.formats.citations import Citation, as_citation, ris_lines

RECORDS_AT_ONCE = 5_000


@dataclass(frozen=True)
class Prisma:
    """The identification and screening boxes of the PRISMA 2020 flow diagram."""

    identified: dict[str, int]
    """The records in each file."""
    duplicates: int
    screened: int
    not_screened: int
    """Those that nobody has decided on. After a stop, PRISMA's "marked as ineligible by automation tools"."""
    excluded: int
    included: int
    """Those that go on to retrieval."""

    def __str__(self) -> str:
        counts = [
            ("Records identified", sum(self.identified.values())),
            *((f"  from {name}", count) for name, count in self.identified.items()),
            ("Duplicates removed", self.duplicates),
            ("Records not screened", self.not_screened),
            ("Records screened", self.screened),
            ("Records excluded", self.excluded),
            ("Records included", self.included),
        ]
        width = max(len(name) for name, _ in counts)
        return "\n".join(f"{name:<{width}}  {count:>7,}" for name, count in counts)


def prisma(project: ProjectBase) -> Prisma:
    state = project.state()
    layout, rows = state.layout, state.rows
    if layout.find is None:
        raise MetaalError("PRISMA's counts are for a project that finds a class. Make one with --find.")
    identified = layout.records or {"the data": layout.n_rows}
    screened = len(rows.labels) + len(rows.rejected)
    included = sum(label == layout.find for label in rows.labels.values())
    return Prisma(
        identified=identified,
        duplicates=sum(identified.values()) - layout.n_rows,
        screened=screened,
        not_screened=layout.n_rows - screened,
        excluded=screened - included,
        included=included,
    )


def citations(project: ProjectBase, rows: Sequence[int]) -> Iterator[Citation]:
    table = project.table
    for start in range(0, len(rows), RECORDS_AT_ONCE):
        for cells in table.cells(rows[start : start + RECORDS_AT_ONCE]):
            yield as_citation(dict(zip(table.columns, cells, strict=True)))


def ris_records(project: ProjectBase, state: ProjectState, rows: Sequence[int]) -> Iterator[str]:
    """The lines of a RIS file. A record's label is among its notes."""
    if not {"title", "Title", "abstract", "Abstract"} & set(state.layout.dtypes):
        raise MetaalError(
            "RIS needs a column 'title' or 'abstract', and the data has none. Write a table instead."
        )
    labels, target = state.rows.labels, project.target
    for row, citation in zip(rows, citations(project, rows), strict=True):
        yield from ris_lines(
            citation, [f"metaal label: {target.format(labels[row])}"] if row in labels else []
        )
