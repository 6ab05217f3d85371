"""From a path to a frame: the steps in their order."""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar, Unpack

import polars as pl
from polars.exceptions import PanicException, PolarsError

from visiplex.base.errors import InputError
from visiplex.base.forks import fork_safe
from visiplex.reader.binary import read_binary, scan_parquet
from visiplex.reader.codes import blank_codes
from visiplex.reader.grids import tabulate
from visiplex.reader.large import scan_text
from visiplex.reader.options import DataFile, Options, ReadOptions
from visiplex.reader.sheets import WORKBOOK_MAGIC, read_sheet
from visiplex.reader.sources import open_source
from visiplex.reader.table import Table
from visiplex.reader.text import decode, split_rows
from visiplex.reader.timeline import arrange

_Frame = TypeVar("_Frame", pl.DataFrame, pl.LazyFrame)


@dataclass(frozen=True)
class Contents(Generic[_Frame]):
    """A file's frame, the name of its time column, and what was missing or left out."""

    frame: _Frame
    time: str | None
    notes: tuple[str, ...]
    doubts: dict[str, str] = field(default_factory=dict)  # why a column must not be used

    def check(self, columns: Iterable[str | None]) -> None:
        """Refuse the first of these columns that is in doubt."""
        for name in columns:
            if name in self.doubts:
                raise InputError(self.doubts[name])


Loaded: TypeAlias = Contents[pl.DataFrame]
Scanned: TypeAlias = Contents[pl.LazyFrame]


@fork_safe
def read(path: str | os.PathLike[str], **options: Unpack[ReadOptions]) -> pl.DataFrame:
    """Read a time series into a frame that is sorted by time, with the time column first.

    `path` is delimited text, Parquet, Arrow, .npy or a workbook, compressed or not; a folder of
    Parquet files; or "-" for standard input. Missing marks and fill codes become null, and are
    counted at INFO on the "visiplex" logger. Where the file is ambiguous, an InputError names
    the option that settles it:

    time: the time column.
    dates: "day-first", "month-first", "year-first", "unix", "unix-ms", "excel" or a format.
    decimal: "." or ",".
    missing: more words or numbers that stand for a missing value.
    guess_codes: False keeps a value such as -9999 unless it is declared missing.
    encoding, separator: of a text file. " " stands for any run of blanks.
    sheet: a sheet's name, or its number from 1.
    table: which of several stacked tables, from 1.
    header: the line that names the columns, from 1, or 0 if none does.
    footer: the first line after the data.
    """
    loaded = load(path, **options)
    for note in loaded.notes:
        logging.getLogger("visiplex").info("%s", note)
    return loaded.frame


def load(path: str | os.PathLike[str], **options: Unpack[ReadOptions]) -> Loaded:
    """Like `read`, but also return the time column's name and the notes."""
    file = DataFile(path, **options)
    name, checked = file.path, file.options
    try:
        return _load(name, checked)
    except (OSError, ValueError, PolarsError, PanicException) as error:
        cause = str(error).strip().partition("\n")[0]
        if not isinstance(error, InputError):
            cause = f"It cannot be read: {getattr(error, 'strerror', None) or cause.rstrip('.')}."
        shown = "standard input" if name == "-" else name if name.isprintable() else repr(name)
        place = ", " if cause.startswith(("line ", "row ")) else ": "
        raise InputError(shown + place + cause) from error


def scan(path: str | os.PathLike[str], **options: Unpack[ReadOptions]) -> Scanned | None:
    """Like `load`, but a query in the stored order of rows. None unless the data is Parquet."""
    file = DataFile(path, **options)
    if not (Path(file).is_dir() or Path(file).suffix.lower() in (".parquet", ".pq")):
        return None
    loaded = load(file)
    return Contents(loaded.frame.lazy(), loaded.time, loaded.notes, loaded.doubts)


def _load(path: str, options: Options) -> Loaded:
    if path not in ("", "-") and Path(path).is_dir():
        return _finish(Table(scan_parquet(Path(path)).collect()), options)
    source = open_source(path)
    if (frame := read_binary(source)) is not None:
        return _finish(Table(frame), options)
    if source.head.startswith(WORKBOOK_MAGIC):
        return _finish(tabulate(read_sheet(source.read(), options.sheet), options), options)
    if source.is_large:
        # Whatever goes wrong here, the careful way either copes with it or names its line.
        with suppress(InputError, PolarsError):
            if table := scan_text(source, options):
                return _finish(table, options)
    grid = split_rows(decode(source.read(), options.encoding), options)
    return _finish(tabulate(grid, options), options)


def columns_as_stored(head: pl.DataFrame, time: str | None) -> list[str] | None:
    """The columns that `read` would keep of a file that starts like this, if it would neither
    parse nor join any. Only such a file can be read in parts."""
    try:
        frame = _finish(Table(head.clone()), Options(time=time)).frame
    except InputError:
        return None
    stored = head.cast({pl.Decimal: pl.Float64}).schema
    unchanged = all(stored.get(name) == dtype for name, dtype in frame.schema.items())
    return frame.columns if unchanged else None


def without_codes(frame: pl.DataFrame, time: str | None) -> pl.DataFrame:
    """Make the fill codes null in a part of a file that is too large to load."""
    table = Table(frame)
    blank_codes(table, time, Options())
    return table.frame


def _finish(table: Table, options: Options) -> Loaded:
    time = arrange(table, options)
    return Contents(table.frame, time, tuple(table.notes))
