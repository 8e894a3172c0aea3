"""RIS and its relatives, in which each line starts with a tag, as rispy reads them."""

from collections.abc import Iterator
from itertools import chain

from rispy import RisParser, WokParser

from metaal.errors import MetaalError
from metaal.tables.formats.file import DataFile


class PubMedParser(RisParser):
    """PubMed's tags have up to four letters, and an empty line ends a record."""

    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[str | None, str]:
        if not line.strip():
            return self.END_TAG, ""
        return line[:4].strip() or None, line[5:].strip()


PARSERS = {"TY  -": RisParser, "PMID-": PubMedParser, "PT ": WokParser}


def read_tagged(
    file: DataFile, first_tag: str, tags: list[str]
) -> Iterator[tuple[int, dict[str, list[str]]]]:
    """Each record's first line, and the lines under each of `tags`."""
    kind = PARSERS[first_tag]
    mapping = {tag: tag for tag in [kind.START_TAG, *tags]}
    parser = kind(mapping=mapping, list_tags=tags, delimiter_tags_mapping={}, skip_unknown_tags=True)
    starts = [number for number, line in enumerate(file.lines(), 1) if line.startswith(first_tag)]
    records = parser.parse_lines(chain(file.lines(), ["\n"]))
    # rispy drops a record that has no end without a word.
    if len(records) != len(starts):
        raise MetaalError(
            f"{file} starts {len(starts):,} records but ends {len(records):,}, so it may be cut short. "
            "Export it again."
        )
    for start, record in zip(starts, records, strict=True):
        yield start, {tag: [lines] if isinstance(lines, str) else lines for tag, lines in record.items()}
