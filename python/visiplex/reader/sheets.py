"""Workbooks. A sheet has titles and footers as text does, so it becomes the same rows."""

from typing import Any

from visiplex.base.errors import InputError, check_count, import_extra, listing
from visiplex.reader.names import matching
from visiplex.reader.spellings import Kind, kind_of
from visiplex.reader.table import Row
from visiplex.reader.text import Grid, trimmed

WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_sheet(raw: bytes, sheet: str | int | None) -> Grid:
    """Read the sheet that is asked for, or else the only one with numbers."""
    fastexcel = import_extra("fastexcel", "excel")
    try:
        book = fastexcel.read_excel(raw)
        names = book.sheet_names if sheet is None else [_find_sheet(book.sheet_names, sheet)]
        sheets = {name: _rows(book, name) for name in names}
    except fastexcel.FastExcelError as error:
        raise InputError(f"The workbook cannot be read: {error}") from error
    filled = [name for name, rows in sheets.items() if _has_numbers(rows)]
    if len(filled) > 1:
        raise InputError(f"The sheets {listing(filled)} all hold data. Choose one with sheet=.")
    return Grid(sheets[filled[0]] if filled else [], unit="row")


def _find_sheet(names: list[str], sheet: str | int) -> str:
    if not isinstance(sheet, str):
        return names[check_count("sheet=", sheet, 1, len(names)) - 1]
    if found := matching(names, sheet):
        return found[0]
    if sheet.isdecimal():
        return _find_sheet(names, int(sheet))
    raise InputError(f"sheet={sheet!r} names no sheet. The sheets are {listing(names)}.")


def _has_numbers(rows: list[Row]) -> bool:
    return any(kind_of(cell) is Kind.NUMBER for row in rows for cell in row.cells)


def _rows(book: Any, name: str) -> list[Row]:
    # As text, fastexcel rounds a number to nine places, so read the sheet both ways.
    texts, numbers = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype).to_polars().iter_rows()
        for dtype in ("string", "float")
    )
    rows = (trimmed(list(map(_spell, *pair))) for pair in zip(texts, numbers, strict=True))
    return [Row(line, cells) for line, cells in enumerate(rows, 1) if cells]


def _spell(text: str | None, number: float | None) -> str:
    if text is None or number is None or kind_of(text) is not Kind.NUMBER:
        # A time of day is stored as a moment on the workbook's day zero.
        return (text or "").removeprefix("1899-12-31 ").removesuffix(" 00:00:00")
    if number.is_integer():
        return text
    # A fourth decimal keeps 1.234 from passing for thousands.
    exact = repr(number)
    return exact + "0" if exact[-4:-3] == "." and "e" not in exact else exact
