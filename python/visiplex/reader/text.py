"""Delimited text. A sample of the lines shows where the table is, and Polars parses its rows."""

import io
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from visiplex.base.errors import InputError
from visiplex.reader.dates import read_dates
from visiplex.reader.draft import Draft
from visiplex.reader.lines import BLOCK, Bytes, Lines, choose_separator, split_rows, well_quoted
from visiplex.reader.names import is_label_name, unused
from visiplex.reader.options import DataFile
from visiplex.reader.outline import find_table
from visiplex.reader.rows import Row

_PLAIN_NUMBERS = r"(?>(?!0[0-9]+\.)-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\n)+"
_ISO = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{3}|\.\d{6})?)?Z?)?"
_THOUSANDS = r"(?:-?[1-9][0-9]{0,2}(?:\.[0-9]{3})?\n)+"


def read_text(data: Bytes, file: DataFile, unit: str) -> Draft:
    """The head and the tail are sample enough, unless a line between them is unlike theirs."""
    if file.table is None:
        with suppress(InputError, OSError, pl.exceptions.PolarsError):
            return _read(Lines(data, file.encoding, BLOCK), file, unit, search=False)
    return _read(Lines(data, file.encoding, len(data) + 1), file, unit, search=True)


def _read(lines: Lines, file: DataFile, unit: str, search: bool) -> Draft:
    """With `search`, every odd line joins the sample. Without, one is an error."""
    every, draft = range(1, lines.count + 1), Draft(pl.DataFrame(), file)
    sample = {*every[:100], *every[len(every) // 2 :][:10], *every[-30:]}
    separator = file.separator or choose_separator([lines[n] for n in sorted(sample)], file.decimal)
    draft.unit, draft.separator = unit, separator
    for line in (file.header or 0, file.footer or 0, *(_odd(lines, separator) if search else ())):
        sample.update(every[max(0, line - 4) : line + 3])
    names, body = find_table(*split_rows(lines, sample, separator), draft)

    # The lines beside the table that the sample passed over are data, like those within it.
    first = 1 + max((n for n in sample if n < body[0].line), default=0)
    span = range(first, min((n for n in sample if n > body[-1].line), default=every.stop))
    dropped = {n for n in sample if n in span} - {row.line for row in body}
    draft.lines = [line for line in span if line not in dropped] if dropped else span
    edits = dict.fromkeys(dropped, "")
    for row in (row for row in body if row.mended):
        edits[row.line] = separator.join('"' + c.replace('"', '""') + '"' for c in row.cells) + "\n"

    is_plain = separator.isascii() and separator != " "
    in_place = is_plain and not (edits or search)
    whole = lines.data if isinstance(lines.data, bytes) else Path(file).absolute()
    types = dict.fromkeys(names, pl.String) if search else _types(names, body, file.decimal)
    query = pl.scan_csv(
        whole if in_place else _edited(lines, span, edits, separator),
        skip_lines=first - 1 if in_place else 0,
        separator=separator if is_plain else "\t",
        # A spare column takes whatever follows a line's last separator.
        schema=types | {unused("spare", names): pl.String if search else pl.Int8},
        n_rows=len(draft.lines) if span.stop < every.stop else None,
        has_header=False,
        missing_columns="insert",
        extra_columns="ignore" if search else "raise",
        truncate_ragged_lines=search,
        glob=False,
    )
    frame = query.with_columns([] if search else _first_dates(names[0], body, file)).collect()
    if frame.height != len(draft.lines) or not (search or _is_regular(frame, separator)):
        raise InputError("The lines cannot be split into cells. Check their quotes.")
    draft.update(frame.lazy().select(names))
    return draft


def _odd(lines: Lines, separator: str) -> list[int]:
    """Comments, lines with no number, stray quotes, and lines with another count of cells."""
    line, between = pl.col("line"), r"\s" if separator == " " else rf"\U{ord(separator):08x}"
    quoted = pl.when(line.str.contains('"', literal=True)).then(line)
    unquoted = pl.coalesce(quoted.str.replace_all('"[^"]*"', "x"), line)
    cells = unquoted.str.count_matches(r"\S+" if separator == " " else between)
    odd = line.str.contains(r"^\s*[#%`/]") | ~quoted.str.contains(well_quoted(separator))
    odd |= ~line.str.contains(rf"(^|{between})[^\w{between}]*[0-9]")
    text = b"".join((b"\n", lines.data))  # so that the lines count from 1
    found = pl.scan_lines(text).select(odd=odd, cells=cells).collect()
    return (found["odd"] | (found["cells"] != found["cells"].mode().max())).arg_true().to_list()


def _edited(lines: Lines, span: range, edits: dict[int, str], separator: str) -> bytes:
    """Some lines with their edits, and a tab for a separator that Polars cannot take."""
    text, start = io.BytesIO(), lines.end(span.start - 1)
    for line in (*sorted(edits), span.stop):
        stop = lines.end(line - 1)
        while start < stop:
            end = lines.data.find(b"\n", start + BLOCK, stop) + 1 or stop
            text.write(_tabbed(lines.data[start:end], separator))
            start = end
        text.write(_tabbed(edits.get(line, "").encode(), separator))
        start = lines.end(line)
    return text.getvalue()


def _tabbed(text: bytes, separator: str) -> bytes | bytearray:
    if separator != " ":
        return text if separator.isascii() else text.replace(separator.encode(), b"\t")
    # Only the first blank after a cell changes, since Polars skips blanks before a number.
    codes = np.frombuffer(tabbed := bytearray(text.replace(b"\t", b" ")), np.uint8)
    codes[1:] -= ((codes[1:] == 32) & (codes[:-1] > 32)).view(np.uint8) * np.uint8(32 - 9)
    return tabbed


def _types(names: list[str], body: list[Row], decimal: str | None) -> dict[str, Any]:
    """Numbers that need no tidying are parsed at once. The rest stay text for the later stages."""
    types: dict[str, Any] = dict.fromkeys(names, pl.String)
    for column, name in enumerate(names):
        cells = "".join(row.cell(column) + "\n" for row in body if row.cell(column))
        if re.fullmatch(_PLAIN_NUMBERS, cells) and not is_label_name(name):
            floats = pl.String if decimal == "," or re.fullmatch(_THOUSANDS, cells) else pl.Float64
            types[name] = floats if re.search("[.eE]", cells) else pl.Int64
    return types


def _first_dates(name: str, body: list[Row], file: DataFile) -> list[pl.Expr]:
    """ISO dates mean the same whatever follows, so they need never be held as text."""
    cells = [row.cells[0] for row in body]
    if file.dates or file.time not in (None, name) or not all(re.fullmatch(_ISO, c) for c in cells):
        return []
    return [read_dates(Draft(pl.LazyFrame({name: cells}), file), name).alias(name)]


def _is_regular(frame: pl.DataFrame, separator: str) -> bool:
    """Whether no odd line can have passed for a row. Words fail where numbers are parsed."""
    first, last, spare = (frame.to_series(column) for column in (0, -2, -1))
    if spare.count() or (separator == " " and last.has_nulls()):
        return False
    if first.dtype.is_temporal() or (first.dtype.is_numeric() and not first.has_nulls()):
        return not first.has_nulls()
    start = pl.first().cast(pl.String).fill_null("").str.strip_chars()
    is_empty = (start == "") & pl.all_horizontal(pl.exclude(first.name).is_null())
    odd = frame.filter(is_empty | start.str.contains("^[#%`/]"))
    return odd.is_empty() and set(frame.dtypes[:-1]) != {pl.String}
