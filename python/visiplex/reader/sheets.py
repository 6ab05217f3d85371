"""Workbooks. A sheet has titles and footers as text does, so it is read as text."""

from typing import Any

import polars as pl

from visiplex.base.errors import InputError, check_count, import_extra, listing
from visiplex.reader.names import matching


def sheet_as_text(raw: bytes, sheet: str | int | None) -> bytes:
    """The sheet that is asked for, or else the only one with numbers, parted by tabs."""
    fastexcel = import_extra("fastexcel", "excel")
    try:
        book = fastexcel.read_excel(raw)
        names = book.sheet_names if sheet is None else [_find_sheet(book.sheet_names, sheet)]
        numbers = {name: _cells(book, name, "float") for name in names}
        filled = [name for name in names if any(column.count() for column in numbers[name])]
        if len(filled) > 1:
            raise InputError(f"The sheets {listing(filled)} all hold data. Choose one with sheet=.")
        name = (filled or names)[0]
        cells = pl.DataFrame(list(map(_spelled, _cells(book, name, "string"), numbers[name])))
    except fastexcel.FastExcelError as error:
        raise InputError(f"The workbook cannot be read: {error}") from error
    return cells.write_csv(separator="\t", include_header=False, quote_style="non_numeric").encode()


def _find_sheet(names: list[str], sheet: str | int) -> str:
    if isinstance(sheet, str) and (found := matching(names, sheet)):
        return found[0]
    if isinstance(sheet, str) and not sheet.isdecimal():
        raise InputError(f"sheet={sheet!r} names no sheet. The sheets are {listing(names)}.")
    number = int(sheet) if isinstance(sheet, str) else sheet
    return names[check_count("sheet=", number, 1, len(names)) - 1]


def _cells(book: Any, name: str, dtype: str) -> list[pl.Series]:
    return list(book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype).to_polars())


def _spelled(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, fastexcel rounds a number to nine places, so fractions come from the numbers."""
    # A fourth decimal keeps 1.234 from passing for thousands.
    exact = numbers.cast(pl.String).str.replace(r"\.[0-9]{3}$", "${0}0")
    is_fraction = (numbers % 1 != 0) & text.cast(pl.Float64, strict=False).is_not_null()
    # A time of day is stored as a moment on the workbook's day zero.
    text = text.str.replace("^1899-12-31 | 00:00:00$", "").str.replace_all(r"\s", " ")
    return exact.zip_with(is_fraction.fill_null(False), text)
