"""From a path to a frame."""

import logging
import os
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import polars as pl

from visiplex.base.errors import InputError, first_line
from visiplex.base.forks import fork_safe
from visiplex.reader.options import DataFile

_Frame = TypeVar("_Frame", pl.DataFrame, pl.LazyFrame)


@dataclass(frozen=True)
class Contents(Generic[_Frame]):
    """A file's rows in their stored order, its time column, and what was missing or left out."""

    frame: _Frame
    time: str | None
    notes: tuple[str, ...]
    doubts: dict[str, str]  # by column, the error for a call that uses it

    def check(self, columns: list[str]) -> None:
        for name in filter(self.doubts.__contains__, columns):
            raise InputError(self.doubts[name])


@fork_safe
def read(path: str | os.PathLike[str], **options: Any) -> pl.DataFrame:
    """Read a time series into a frame that is sorted by time, with the time column first.

    `path` is delimited text, Parquet, Arrow, .npy or a workbook, compressed or not; a folder of
    Parquet files; or "-" for standard input. Missing marks and fill codes become null, and are
    counted at INFO on the "visiplex" logger. Where the file is ambiguous, an InputError names
    the option that settles it:

    time: the time column.
    dates: "day-first", "month-first", "year-first", "unix" (also -ms, -us), "excel" or a format.
    decimal: "." or ",".
    missing: more words or numbers that stand for a missing value.
    guess_codes: False keeps a value such as -9999 unless it is declared missing.
    encoding, separator: of a text file. " " stands for any run of blanks.
    sheet, table: a sheet's name or number, and which of several stacked tables, from 1.
    header, footer: the line of names (0 for none), and the first line after the data, from 1.
    """
    loaded = load(path, **options)
    frame, time = loaded.frame, loaded.time
    loaded.check(frame.columns)
    for note in loaded.notes:
        logging.getLogger("visiplex").info("%s", note)
    is_sorted = time is None or frame[time].is_sorted()
    return frame if is_sorted else frame.sort(pl.first(), maintain_order=True)


def load(path: str | os.PathLike[str], **options: Any) -> Contents[pl.DataFrame]:
    """Read a file as `read` does, but leave the sorting and the doubts to the caller."""
    found = _open(path, options, lazily=False)
    return Contents(found.frame.collect(), found.time, found.notes, found.doubts)


def scan(path: str | os.PathLike[str], **options: Any) -> Contents[pl.LazyFrame] | None:
    """Like `load`, but a query that reads rows on demand. None unless the data is Parquet."""
    from visiplex.reader.sources import is_parquet

    return _open(path, options, lazily=True) if is_parquet(os.fsdecode(path)) else None


def _open(path: object, options: dict[str, Any], lazily: bool) -> Contents[pl.LazyFrame]:
    # Imported here, so that `import visiplex` does not pay for the parsers.
    from visiplex.reader.sources import open_draft
    from visiplex.reader.timeline import arrange

    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must be text or a Path, not {type(path).__name__}.")
    given = {option: setting for option, setting in options.items() if setting is not None}
    file = replace(path, **given) if isinstance(path, DataFile) else DataFile(path, **given)

    def placed(cause: str) -> str:
        return f"{file}{',' if cause.startswith(('line ', 'row ')) else ':'} {cause}"

    try:
        draft = open_draft(file, lazily)
        time = arrange(draft)
    except (OSError, ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = first_line(error)
        if not isinstance(error, InputError):
            cause = f"It cannot be read: {getattr(error, 'strerror', None) or cause.rstrip('.')}."
        raise InputError(placed(cause)) from error
    doubts = {name: placed(draft.doubts[name]) for name in draft.schema if name in draft.doubts}
    return Contents(draft.frame, time, tuple(draft.notes), doubts)
