"""Formats other than text: Parquet, Arrow, NumPy and workbooks."""

import base64
import io
import json
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from visiplex.base.errors import InputError, check_count, import_extra, listing
from visiplex.reader.dates import in_zone, minutes_east
from visiplex.reader.names import calendar_part, dated_columns, is_time_name, matching, unnamed
from visiplex.reader.spellings import match_stamp

_ANY_ZONE = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"
# The frequencies of pandas' periods, as units of Polars.
_PERIODS = {"Y-DEC": "y", "A-DEC": "y", "Q-DEC": "q", "M": "mo", "W-SUN": "w", "D": "d", "h": "h"}


def scan_parquet(root: Path) -> pl.LazyFrame:
    """A Parquet file, or those under a folder as one table, with part.2 before part.10."""
    found = (file for file in root.rglob("*") if file.suffix.lower() in (".parquet", ".pq"))
    shown = (f for f in found if not any(part[0] in "._" for part in f.relative_to(root).parts))
    files = list(filter(Path.is_file, shown if root.is_dir() else [root]))
    if not files:
        raise InputError("This is a folder with no Parquet files.")
    files.sort(key=lambda file: re.sub(r"\d+", lambda number: number[0].zfill(20), str(file)))
    schema = base64.b64decode(pl.read_parquet_metadata(files[0]).get("ARROW:schema", ""))
    if re.search(rb"[-+]\d\d:(?!00)\d\d\0", schema):
        return read_arrow(lambda parts: _scan(root, parts).collect(), files).lazy()
    return _from_pandas(_scan(root, files))


def _scan(root: Path, files: list[Path]) -> pl.LazyFrame:
    stored, *others = (pl.scan_parquet(file, glob=False).collect_schema() for file in files)
    for file, schema in zip(files[1:], others, strict=True):
        if set(schema) != set(stored):
            raise InputError(f"{file.name!r} has other columns than {files[0].name!r}.")
    # Polars takes each key=value of the whole path for a column, also those above the folder.
    keys = dict(name.split("=", 1) for name in files[0].parent.parts if "=" in name)
    above = {key for key in keys if f"{key}={keys[key]}" in root.parts}
    types = {key: stored.get(key) or _key_type(key, keys[key], stored) for key in keys}
    hive: Any = {"hive_partitioning": True, "hive_schema": types} if keys.keys() - above else {}
    if hive and (both := above.intersection(stored)):
        raise InputError(f"A folder above it would set the column {min(both)!r}. Move it out.")
    # One scan can skip to any row, and a union of scans cannot.
    groups = [files] if all(schema == stored for schema in others) else [[file] for file in files]
    scans = [pl.scan_parquet(group, glob=False, **hive) for group in groups]
    return pl.concat(scans, how="diagonal_relaxed").drop(above if hive else ())


def _key_type(key: str, text: str, stored: pl.Schema) -> pl.DataType:
    """A key is a label, so that part=3 is no series. Only the time may be read from it."""
    is_time = calendar_part(key) or is_time_name(key) or match_stamp(text)
    return pl.String() if is_time and not dated_columns(stored) else pl.Categorical()


def read_arrow(read: Callable[[Any], pl.DataFrame], source: Any) -> pl.DataFrame:
    """Polars panics at a zone such as +05:30, unless it is told not to check zones."""
    was_set = _ANY_ZONE in os.environ
    os.environ.setdefault(_ANY_ZONE, "1")
    try:
        frame = read(source)
        for name, dtype in frame.schema.items():
            if isinstance(dtype, pl.Datetime) and re.match("[-+]", dtype.time_zone or ""):
                east = pl.repeat(minutes_east(dtype.time_zone), frame.height, eager=True)
                utc = frame[name].to_physical().cast(pl.Datetime(dtype.time_unit))
                frame = frame.with_columns(in_zone(utc.dt.offset_by(f"{east[0]}m"), east))
    finally:
        if not was_set:
            os.environ.pop(_ANY_ZONE, None)
    return _from_pandas(frame.lazy()).collect()


def _from_pandas(frame: pl.LazyFrame) -> pl.LazyFrame:
    """Turn periods into their first moments, and drop the row numbers that Dask adds."""
    for name, dtype in frame.collect_schema().items():
        if name == "__null_dask_index__" and dtype.is_integer():
            frame = frame.drop(name)
        elif isinstance(dtype, pl.Extension) and dtype.ext_name() == "pandas.period":
            if not (unit := _PERIODS.get(json.loads(dtype.ext_metadata() or "")["freq"])):
                raise InputError(f"Column {name!r} has periods. Save it after to_timestamp().")
            zero = pl.datetime(1969, 12, 22) if unit == "w" else pl.datetime(1970, 1, 1)
            start = zero.dt.offset_by(pl.col(name).ext.storage().cast(pl.String) + unit)
            frame = frame.with_columns((start if unit == "h" else start.dt.date()).alias(name))
    return frame


def read_array(raw: bytes) -> pl.DataFrame:
    try:
        array = np.load(io.BytesIO(raw), allow_pickle=False)
    except Exception as error:  # NumPy lets the errors of its header's parser through
        raise InputError(f"The array is damaged, or holds Python objects: {error}") from error
    if array.dtype.names and array.ndim == 1:
        return pl.DataFrame([_to_series(name, array[name]) for name in array.dtype.names])
    if array.ndim not in (1, 2):
        raise InputError(f"The array has {array.ndim} dimensions. It needs one or two.")
    return pl.DataFrame([_to_series(unnamed(n), s) for n, s in enumerate(np.atleast_2d(array.T))])


def _to_series(name: str, values: np.ndarray) -> pl.Series:
    kind = values.dtype.kind
    if kind not in "biufMUS" or values.ndim != 1 or (kind == "f" and values.itemsize > 8):
        raise InputError(f"Column {name!r} has the type {values.dtype}, which cannot be read.")
    if kind == "M":  # Polars knows few units, and no multiples such as 100ms
        unit = np.datetime_data(values.dtype)[0]
        unit = unit if unit in ("ms", "us", "ns") else "D" if unit in "YMWD" else "us"
        values = values.astype(f"datetime64[{unit}]")
    elif kind == "S" or values.dtype == np.float16:
        values = values.astype(str if kind == "S" else np.float32)
    return pl.Series(name, values.astype(values.dtype.newbyteorder("="), copy=False))


def sheet_as_text(raw: bytes, sheet: str | int | None) -> bytes:
    """The sheet that is asked for, or else the only one with numbers, parted by tabs."""
    fastexcel = import_extra("fastexcel", "excel")
    try:
        book = fastexcel.read_excel(raw)
        names = book.sheet_names if sheet is None else [_find_sheet(book.sheet_names, sheet)]
        load = partial(book.load_sheet, header_row=None, skip_rows=0)
        numbers = {name: load(name, dtypes="float").to_polars() for name in names}
        filled = [name for name in names if any(column.count() for column in numbers[name])]
        if len(filled) > 1:
            raise InputError(f"The sheets {listing(filled)} all hold data. Choose one with sheet=.")
        texts = load(name := (filled or names)[0], dtypes="string").to_polars()
        cells = pl.DataFrame(list(map(_spelled, texts, numbers[name])))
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


def _spelled(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, fastexcel rounds a number to nine places, so fractions come from the numbers."""
    # A fourth decimal keeps 1.234 from passing for thousands.
    exact = numbers.cast(pl.String).str.replace(r"\.[0-9]{3}$", "${0}0")
    is_fraction = (numbers % 1 != 0) & text.cast(pl.Float64, strict=False).is_not_null()
    # A time of day is stored as a moment on the workbook's day zero.
    text = text.str.replace("^1899-12-31 | 00:00:00$", "").str.replace_all(r"\s", " ")
    return exact.zip_with(is_fraction.fill_null(False), text)
