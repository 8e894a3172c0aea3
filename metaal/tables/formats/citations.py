"""The records of a literature search: RIS, and the exports of PubMed, Scopus and Web of Science."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from metaal.errors import MetaalError
from metaal.tables.cells import cell_text
from metaal.tables.formats.file import DataFile
from metaal.tables.header import Records

Citation: TypeAlias = dict[str, str]

FIELDS = {
    # The column, its tags in RIS, PubMed and Web of Science, and its headings in their tables.
    "title": ("TI T1 CT BT", "TI BTI", "TI", "Title|Article Title"),
    "abstract": ("AB N2", "AB OAB", "AB", "Abstract"),
    "authors": ("AU A1", "FAU AU CN", "AU", "Authors"),
    "year": ("PY Y1 DA", "DP", "PY", "Year|Publication Year"),
    "journal": ("T2 JF JO JA J2", "JT TA", "SO", "Source title|Source Title|Journal/Book"),
    "volume": ("VL", "VI", "VL", "Volume"),
    "issue": ("IS", "IP", "IS", "Issue"),
    "start_page": ("SP", "PG", "BP", "Page start|Start Page"),
    "end_page": ("EP", "", "EP", "Page end|End Page"),
    "doi": ("DO", "AID LID", "DI", "DOI"),
    "accession": ("AN", "PMID", "PM", "PMID|PubMed ID|Pubmed Id"),
    "url": ("UR", "", "", "Link"),
    "keywords": ("KW", "OT MH", "DE", "Author Keywords"),
    "language": ("LA", "LA", "LA", "Language|Language of Original Document"),
    "reference_type": ("TY", "", "", ""),
}
RIS, PUBMED, WEB_OF_SCIENCE, TABLE = range(4)
FIRST_TAGS = {RIS: "TY  -", PUBMED: "PMID-", WEB_OF_SCIENCE: "PT "}
TABLE_SIGNATURES = [
    {"Title", "EID"},
    {"Title", "PMID", "Journal/Book"},
    {"Article Title", "UT (Unique WOS ID)"},
    {"TI", "UT", "PT"},
]
SCREENED = ["title", "abstract"]
"""What the decision on a record is made from."""
LISTS = ["authors", "keywords"]


def tagged_format(lines: list[str]) -> int | None:
    """Which format has a record among the first lines, if any."""
    has_header = any(line.startswith("FN ") for line in lines[:3])
    formats = [WEB_OF_SCIENCE] if has_header else [RIS, PUBMED]
    return next((kind for line in lines[:50] for kind in formats if line.startswith(FIRST_TAGS[kind])), None)


def tagged_records(file: DataFile) -> Records:
    from metaal.tables.formats.tagged import read_tagged

    kind = tagged_format(file.preview)
    if kind is None:
        raise MetaalError(
            f"{file} holds no record in the format of RIS, PubMed or Web of Science. Export it again."
        )
    tags = {name: spellings[kind].split() for name, spellings in FIELDS.items()}
    # Web of Science wraps its line of keywords, where the others give each a line.
    lists = ["authors"] if kind == WEB_OF_SCIENCE else LISTS
    yield 0, list(FIELDS)
    for line, record in read_tagged(file, FIRST_TAGS[kind], [tag for each in tags.values() for tag in each]):
        lines = {name: next((record[tag] for tag in tags[name] if tag in record), []) for name in FIELDS}
        yield line, [("; " if name in lists else " ").join(filter(None, lines[name])) for name in FIELDS]


def holds_citations(columns: Collection[str]) -> bool:
    return any(signature <= set(columns) for signature in [set(FIELDS), *TABLE_SIGNATURES])


def as_citation(row: Mapping[str, Any]) -> Citation:
    """The row with each field under metaal's name for it. Its other columns follow."""
    rest = {name: cell_text(cell).strip() for name, cell in row.items()}
    citation = {}
    for name, spellings in FIELDS.items():
        headings = [name, *spellings[TABLE].split("|"), spellings[WEB_OF_SCIENCE]]
        citation[name] = next((rest.pop(heading) for heading in headings if heading in rest), "")
    citation["year"] = _first(r"\d{4}", citation["year"])
    citation["doi"] = _first(r"10\.\d+/\S+", citation["doi"])
    citation["abstract"] = citation["abstract"].replace("[No abstract available]", "")
    return citation | rest


def ris_lines(citation: Citation, notes: Iterable[str]) -> Iterator[str]:
    """One record of a RIS file."""
    tagged = [("TY", citation["reference_type"] or "JOUR")]
    for name, spellings in FIELDS.items():
        values = citation[name].split(";") if name in LISTS else [citation[name]]
        tagged += [
            (spellings[RIS][:2], value) for value in values if value.strip() and name != "reference_type"
        ]
    for tag, value in [*tagged, *(("N1", note) for note in notes)]:
        # A line break would let the text start a tag of its own.
        yield f"{tag}  - {' '.join(value.split())}\n"
    yield "ER  - \n\n"


def _first(pattern: str, text: str) -> str:
    return found[0] if (found := re.search(pattern, text)) else ""
