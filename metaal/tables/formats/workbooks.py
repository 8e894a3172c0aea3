"""Spreadsheet workbooks."""

import re
import zipfile
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from metaal.errors import MetaalError, unknown
from metaal.tables.formats.file import DataFile
from metaal.tables.header import Records, under_header

# A sheet is held in memory whole, as a rectangle, empty cells included.
MAX_CELLS = 50_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_NOTE_ROWS = 10


def workbook_records(file: DataFile) -> Records:
    try:
        _refuse_oversize(file.path)
        with file.path.open("rb") as opened:
            sheet = _data_sheet(CalamineWorkbook.from_filelike(opened), file)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise MetaalError(
            f"{file} can't be opened as a workbook ({error}). Save it again as .xlsx, without a password."
        ) from error
    rows = sheet.iter_rows() if sheet.height else ()
    return under_header(enumerate(([*map(_typed, row)] for row in rows), 1), file, "row")


def _data_sheet(workbook: CalamineWorkbook, file: DataFile) -> CalamineSheet:
    """The sheet that was named, or the only visible one that is more than a few notes."""
    if (name := file.options.sheet) is not None:
        if name not in workbook.sheet_names:
            raise unknown("sheet", name, workbook.sheet_names)
        return workbook.get_sheet_by_name(name, load_merged_cells=False)
    shown = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = [
        workbook.get_sheet_by_name(name, load_merged_cells=False) for name in shown or workbook.sheet_names
    ]
    longest, *others = sorted(sheets, key=lambda sheet: -sheet.height)
    if not all(_is_notes(sheet, beside=longest) for sheet in others):
        names = ", ".join(sheet.name for sheet in sheets if sheet.height)
        raise MetaalError(f"{file} has data on several sheets ({names}). Choose one with --sheet.")
    file.has_other_sheets = any(sheet.height for sheet in others)
    if file.has_other_sheets:
        file.note(f"Of {file.path.name}, the sheet {longest.name!r} was read. Choose another with --sheet.")
    return longest


def _is_notes(sheet: CalamineSheet, beside: CalamineSheet) -> bool:
    is_slight = 4 * sheet.height <= beside.height or sheet.width <= 1 < beside.width
    return sheet.height <= MAX_NOTE_ROWS and is_slight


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
