"""The options that settle how a file is read, where it could be read in two ways."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from metaal.errors import MetaalError, unknown

NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "none": ""}


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left at its default is worked out from the file.

    Attributes:
        encoding: The text encoding, such as `utf-8`, `cp1251` or `gbk`.
        separator: The character between cells, or `tab`, `space`, or `none` for one document on each line.
        sheet: The name of a workbook's sheet.
        header: The line or row that names the columns, counted from 1, or 0 if none does.
        skip_lines: Lines or rows that are no part of the table, such as units or totals.
        date_order: `dmy` or `mdy`, for dates such as 01/02/2024.
        decimal: The decimal mark, `.` or `,`.
        unlabeled: The values in the label column that stand for no label, besides an empty cell.
        folder_labels: Whether the subfolders of a folder are its classes.
    """

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header: int | None = None
    skip_lines: Sequence[int] = ()
    date_order: str | None = None
    decimal: str | None = None
    unlabeled: Sequence[str] | None = None
    folder_labels: bool | None = None

    def __post_init__(self) -> None:
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if len(self.delimiter or "") > 1 or self.delimiter in ('"', "\n", "\r"):
            raise MetaalError(f"{self.separator!r} is no separator. Give one character, tab, space or none.")
        if self.header is not None and self.header < 0:
            raise MetaalError(f"The header can't be on line {self.header}. Count from 1, or give 0 for none.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise unknown("date order", self.date_order, ["dmy", "mdy"])
        if self.decimal not in (None, ".", ","):
            raise MetaalError(f"{self.decimal!r} is no decimal mark. Give a point or a comma.")

    @property
    def delimiter(self) -> str | None:
        """The separator as a character, or the empty string for `none`."""
        return self.separator and NAMED_SEPARATORS.get(self.separator, self.separator)


def _check_encoding(name: str) -> None:
    try:
        codecs.lookup(name)
        "".encode(name)  # Python also has codecs that are not for text, such as zlib.
    except LookupError:
        raise MetaalError(f"There is no encoding {name!r}. Give one such as utf-8, cp1252 or gbk.") from None
