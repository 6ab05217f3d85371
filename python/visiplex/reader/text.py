"""Delimited text. A sample of the lines shows where the table is, and Polars parses its rows."""

import io
import re
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from visiplex.base.errors import InputError
from visiplex.reader.draft import Draft
from visiplex.reader.lines import BLOCK, Bytes, Lines, choose_separator, split_rows, well_quoted
from visiplex.reader.names import is_label_name, unused
from visiplex.reader.options import DataFile
from visiplex.reader.outline import find_table
from visiplex.reader.rows import Row

_PLAIN_NUMBERS = r"(?>(?!0[0-9]+\.)-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\n)+"
_THOUSANDS = r"(?:-?[1-9][0-9]{0,2}(?:\.[0-9]{3})?\n)+"


def read_text(data: Bytes, file: DataFile, unit: str) -> Draft:
    """The head and the tail are sample enough, unless a line between them is unlike theirs."""
    if file.table is None:
        with suppress(InputError, pl.exceptions.PolarsError):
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
    draft.lines = np.delete(np.arange(first, span.stop), [line - first for line in dropped])
    edits = dict.fromkeys(dropped, "")
    for row in (row for row in body if row.mended):
        edits[row.line] = separator.join('"' + c.replace('"', '""') + '"' for c in row.cells) + "\n"

    is_plain = separator.isascii() and separator != " "
    in_place = is_plain and not (edits or isinstance(lines.data, bytes)) and span.stop == every.stop
    types = dict.fromkeys(names, pl.String) if search else _types(names, body, file.decimal)
    frame = pl.scan_csv(
        Path(file).absolute() if in_place else _edited(lines, span, edits, separator),
        skip_lines=first - 1 if in_place else 0,
        separator=separator if is_plain else "\t",
        # A spare column takes whatever follows a line's last separator.
        schema=types | {unused("spare", names): pl.String if search else pl.Int8},
        has_header=False,
        missing_columns="insert",
        extra_columns="ignore" if search else "raise",
        truncate_ragged_lines=search,
        glob=False,
    ).collect()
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
    found = pl.scan_lines(lines.data[:] or b"\n").select(odd=odd, cells=cells).collect()
    is_odd = found["odd"] | (found["cells"] != found["cells"].mode().max())
    return (is_odd.arg_true() + 1).to_list()


def _edited(lines: Lines, span: range, edits: dict[int, str], separator: str) -> bytes:
    """Some lines with their edits, and a tab for a separator that Polars cannot take."""
    text, start, step = io.BytesIO(), span.start, BLOCK * lines.count // len(lines.data) + 1
    for stop in (*sorted(edits), span.stop):
        runs = (lines.raw(n, min(n + step, stop) - 1) for n in range(start, stop, step))
        for run in chain(runs, [edits.get(stop, "").encode()]):
            if separator == " ":  # only a cell's first blank, since Polars skips those after it
                codes = np.frombuffer(bytearray(run.replace(b"\t", b" ")), np.uint8)
                codes[1:] -= ((codes[1:] == 32) & (codes[:-1] > 32)) * np.uint8(32 - 9)
                text.write(codes.data)
            else:
                text.write(run if separator.isascii() else run.replace(separator.encode(), b"\t"))
        start = stop + 1
    return text.getvalue()


def _types(names: list[str], body: list[Row], decimal: str | None) -> dict[str, Any]:
    """Numbers that need no tidying are parsed at once. The rest stay text for the later stages."""
    types: dict[str, Any] = dict.fromkeys(names, pl.String)
    for column, name in enumerate(names):
        cells = "".join(row.cell(column) + "\n" for row in body if row.cell(column))
        if re.fullmatch(_PLAIN_NUMBERS, cells) and not is_label_name(name):
            floats = pl.String if decimal == "," or re.fullmatch(_THOUSANDS, cells) else pl.Float64
            types[name] = floats if re.search("[.eE]", cells) else pl.Int64
    return types


def _is_regular(frame: pl.DataFrame, separator: str) -> bool:
    """Whether no odd line can have passed for a row. Words fail where numbers are parsed."""
    *columns, spare = frame
    numbers = [column for column in columns if column.dtype != pl.String]
    if not numbers or spare.count() or (separator == " " and columns[-1].has_nulls()):
        return False
    if columns[0].dtype == pl.String and columns[0].str.contains(r"^\s*[#%`/]").any():
        return False
    blank = pl.all().cast(pl.String).str.strip_chars().fill_null("") == ""
    gaps = frame.filter(numbers[0].is_null()) if numbers[0].has_nulls() else frame.clear()
    return gaps.filter(pl.all_horizontal(blank)).is_empty()
