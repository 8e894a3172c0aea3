"""A file that is being read, and its bytes as lines of text."""

import gzip
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import IO, Any

from metaal.errors import MetaalError
from metaal.tables.options import ReadOptions

MAX_LINE_LENGTH = 10_000_000
BLOCK_BYTES = 1 << 20
PREVIEW_LINES = 1000
ENCODINGS = [
    *["utf-8", "utf-8-sig", "utf-16", "utf-32"],
    *["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"],
    *["gb18030", "big5", "cp932", "cp949"],
]
"""Those that spreadsheets save in. A longer list makes more small files ambiguous."""
MIN_CONFIDENCE = 0.03
"""A stray é or £ fits many code pages, and is then most often Western European."""


@dataclass
class DataFile:
    """A file or a folder, how to read it, and what its reader has found out."""

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    notes: list[str] = field(default_factory=list)
    max_rows: int | None = None
    has_other_sheets: bool = False

    def __str__(self) -> str:
        return str(self.path)

    @property
    def suffix(self) -> str:
        return format_suffix(self.path)

    def note(self, sentence: str) -> None:
        """Something that the user should be told. Some formats are read twice, and it is told once."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def check_rows(self, n_rows: int) -> None:
        """A format that states its number of rows calls this before it reads any."""
        if self.max_rows is not None and n_rows > self.max_rows:
            raise MetaalError(
                f"{self} has over {self.max_rows:,} rows, which is the limit. Label a random sample of "
                "the data, then run `metaal predict` on the whole."
            )

    def lines(self, max_length: int | None = None) -> Iterator[str]:
        """Each with its line break."""
        max_length = max_length or MAX_LINE_LENGTH
        with TextIOWrapper(self._open(), self.encoding, errors="surrogateescape", newline="") as file:
            for number, line in enumerate(iter(lambda: file.readline(max_length), ""), 1):
                if len(line) == max_length:
                    raise MetaalError(
                        f"{self}, line {number} is over the limit of {max_length:,} characters. Shorten it."
                    )
                if "\0" in line or (not line.isascii() and re.search("[\udc80-\udcff]", line)):
                    raise MetaalError(
                        f"{self}, line {number} is not readable text in the encoding {self.encoding}. "
                        "If the file has another, name it with --encoding."
                    )
                yield line.removeprefix("\ufeff")

    @cached_property
    def preview(self) -> list[str]:
        return list(islice(self.lines(), PREVIEW_LINES))

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding or not (sample := self._telling_bytes()):
            return self.options.encoding or "utf-8"
        import chardet

        found = chardet.detect(sample, include_encodings=ENCODINGS)
        encoding = (found["encoding"] or "utf-8") if found["confidence"] > MIN_CONFIDENCE else "Windows-1252"
        if not encoding.lower().startswith("utf"):
            example = " ".join(dict.fromkeys(sample[:1000].decode(encoding, "ignore").split()))[:40]
            self.note(
                f"{self.path.name} was read as {encoding}, which gives {example!r}. "
                "If that looks wrong, name the encoding with --encoding."
            )
        return encoding

    def _telling_bytes(self) -> bytes:
        """Only cells with bytes outside ASCII tell encodings apart, and the first may come late."""
        with self._open() as file:
            for block in iter(lambda: file.read(BLOCK_BYTES) + file.readline(MAX_LINE_LENGTH), b""):
                if b"\0" in block:  # UTF-16, in which a separator is not one byte
                    return block
                if not block.isascii():
                    return b" ".join(cell for cell in re.split(rb"[,;\t\r\n]", block) if not cell.isascii())
        return b""

    def _open(self) -> IO[bytes] | Any:
        return gzip.open(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")


def format_suffix(path: Path) -> str:
    """The suffix that names the format, in lower case: `.csv` for `Rows.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
