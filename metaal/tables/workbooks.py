"""Spreadsheet workbooks."""

import re
import zipfile
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from metaal.errors import MetaalError
from metaal.tables.header import Records, under_header

# A sheet is held in memory whole, as a rectangle, empty cells included.
MAX_CELLS = 50_000_000
MAX_UNPACKED_BYTES = 2_000_000_000


def workbook_records(path: Path) -> Records:
    try:
        _refuse_oversize(path)
        with path.open("rb") as file:
            sheet = _only_table(CalamineWorkbook.from_filelike(file), path)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise MetaalError(
            f"{path} can't be opened as a workbook ({error}). Save it again as .xlsx, without a password."
        ) from error
    rows = sheet.iter_rows() if sheet.height else ()
    return under_header(enumerate(([*map(_typed, row)] for row in rows), 1), path, "row")


def _only_table(workbook: CalamineWorkbook, path: Path) -> CalamineSheet:
    """Hidden sheets, empty ones and notes in a single row or column don't compete with a table."""
    shown = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    names = shown or workbook.sheet_names
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    tables = [sheet.name for sheet in sheets if min(sheet.height, sheet.width) > 1]
    if len(tables) > 1:
        raise MetaalError(
            f"{path} has a table on several sheets ({', '.join(tables)}). "
            "Hide the others, or save the one that you mean as a file of its own."
        )
    return max(sheets, key=lambda sheet: (sheet.name in tables, sheet.height))


def _typed(cell: Any) -> Any:
    """A workbook stores every number as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return None if cell == "" else cell


def _refuse_oversize(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise MetaalError(f"{path} unpacks to more than 2 GB, the limit for a workbook. Save it as CSV.")
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_CELLS:
                raise MetaalError(
                    f"A sheet of {path} reaches cell {(corner[1] + corner[2]).decode()}, and the limit is "
                    f"{MAX_CELLS:,} cells. Delete the rows and columns outside the table, or save it as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
