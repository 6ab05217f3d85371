"""Parquet, Arrow and NumPy files, whose columns come with types."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from visiplex.base.errors import InputError
from visiplex.reader.names import dated_columns, unnamed
from visiplex.reader.sources import Source


def read_binary(source: Source) -> pl.DataFrame | None:
    """Read a file that starts like one of these formats."""
    readers: dict[bytes, Callable[[], pl.DataFrame]] = {
        b"PAR1\x15": lambda: pl.read_parquet(source.whole, glob=False, hive_partitioning=False),
        b"ARROW1\0": lambda: pl.read_ipc(source.read()),
        b"\xff\xff\xff\xff": lambda: pl.read_ipc_stream(source.read()),
        b"\x93NUMPY": lambda: _read_array(source.read()),
    }
    return next((read() for magic, read in readers.items() if source.head.startswith(magic)), None)


def scan_parquet(path: Path) -> pl.LazyFrame:
    """A Parquet file, or those under a folder as one table. A folder key=value adds a column."""
    root = path.absolute()
    if not root.is_dir():
        return pl.scan_parquet(root, glob=False, hive_partitioning=False)
    files = sorted(
        file
        for file in root.rglob("*")
        if file.suffix.lower() in (".parquet", ".pq") and file.is_file()
        if not any(part[0] in "._" for part in file.relative_to(root).parts)
    )
    if not files:
        raise InputError("This is a folder with no Parquet files.")
    parts = []
    for file in files:
        part = scan_parquet(file)
        keys = (name.split("=", 1) for name in file.parent.relative_to(root).parts)
        pairs = [key for key in keys if len(key) == 2 and key[0] not in part.collect_schema()]
        # Beside a time column a key only sorts the files, so part=3 must not pass for a value.
        kind = pl.Categorical if dated_columns(part.collect_schema()) else pl.String
        parts.append(part.with_columns(pl.lit(value, kind).alias(key) for key, value in pairs))
    for file, part in zip(files, parts, strict=True):
        if set(part.collect_schema()) != set(parts[0].collect_schema()):
            raise InputError(f"{file.name!r} has other columns than {files[0].name!r}.")
    stored = scan_parquet(files[0]).collect_schema()
    # One scan can skip to any row, and a union of scans cannot.
    if all(part.collect_schema() == stored for part in parts):
        return pl.scan_parquet(files, glob=False, hive_partitioning=False)
    return pl.concat(parts, how="diagonal_relaxed")


def _read_array(raw: bytes) -> pl.DataFrame:
    try:
        array = np.load(io.BytesIO(raw), allow_pickle=False)
    except Exception as error:  # NumPy lets the errors of its header's parser through
        raise InputError(f"The array is damaged, or holds Python objects: {error}") from error
    if array.dtype.names and array.ndim == 1:
        columns = {name: array[name] for name in array.dtype.names}
    elif array.ndim in (1, 2):
        series = [array] if array.ndim == 1 else array.T
        columns = {unnamed(position): values for position, values in enumerate(series)}
    else:
        raise InputError(f"The array has {array.ndim} dimensions. It needs one or two.")
    return pl.DataFrame([_to_series(name, values) for name, values in columns.items()])


def _to_series(name: str, values: np.ndarray) -> pl.Series:
    kind = values.dtype.kind
    if kind not in "biufMUS" or values.ndim != 1 or (kind == "f" and values.itemsize > 8):
        raise InputError(f"Column {name!r} has the type {values.dtype}, which cannot be read.")
    if kind == "M" and (unit := np.datetime_data(values.dtype)[0]) not in ("ms", "us", "ns"):
        values = values.astype("datetime64[D]" if unit in "YMWD" else "datetime64[us]")
    elif kind == "S":
        values = values.astype(str)
    elif kind == "f" and values.itemsize == 2:
        values = values.astype(np.float32)
    return pl.Series(name, values.astype(values.dtype.newbyteorder("="), copy=False))
