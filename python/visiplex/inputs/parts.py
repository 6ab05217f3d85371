"""Data that is read a few windows at a time, in this process or in another."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError, first_line
from visiplex.inputs.columns import LABEL_TYPES
from visiplex.inputs.frames import Source, is_path
from visiplex.inputs.table import Layout, Table, choose_layout, chosen_series, load_table
from visiplex.inputs.times import Spacing, as_times, clock_of, first_disorder, ticks_of
from visiplex.reader import columns_as_stored, find_time_column, scan_parquet, without_codes
from visiplex.reader.names import literal

# A file with fewer values is quicker to load whole.
_SMALL = 8_000_000
_SAMPLE_ROWS = 10_000


class Part(Protocol):
    """Some consecutive rows. It pickles, so that a worker can read them itself."""

    def read(self) -> Table: ...


@dataclass(frozen=True)
class Timeline:
    """What is known before any value is read."""

    names: list[str]
    times: pl.Series | None
    rows: int
    spacing: Spacing
    layout: Layout
    source: str | None
    notes: tuple[str, ...] = ()
    from_array: bool = False
    coordinates: pl.DataFrame | None = None

    @property
    def rows_a_batch(self) -> int:
        """How many rows to ask for at a time."""
        return 24_000_000 // max(len(self.names), 1)


@dataclass(frozen=True)
class InMemory:
    table: Table

    @property
    def timeline(self) -> Timeline:
        table = self.table
        about = (table.clock.spacing, table.layout, table.source, table.notes, table.from_array)
        return Timeline(table.values.columns, table.times, table.values.height, *about)

    def part(self, start: int, end: int) -> tuple[Part, int]:
        """A part that holds these rows, and the row at which it starts."""
        whole = end - start == self.table.values.height
        return (self if whole else InMemory(self.table.rows(start, end))), start

    def read(self) -> Table:
        return self.table


@dataclass(frozen=True)
class Query:
    frame: pl.LazyFrame
    layout: Layout
    names: list[str]
    spacing: Spacing
    from_file: bool

    def read(self) -> Table:
        frame = _collect(self.frame)
        time, values, by = self.layout.time, self.layout.values, self.layout.by
        if self.from_file:
            frame = without_codes(frame, time)
        source = Source(frame, time)
        table = load_table(source, value=values, by=by, spacing=self.spacing, scan_finite=False)
        absent = pl.Series([None] * (by is not None) * table.values.height, dtype=pl.Float64)
        columns = [table.values.get_column(name, default=absent).alias(name) for name in self.names]
        return replace(table, values=pl.DataFrame(columns))


@dataclass(frozen=True)
class OnDisk:
    """A query of which only the time column has been read."""

    query: Query
    timeline: Timeline
    in_order: bool

    def part(self, start: int, end: int) -> tuple[Part, int]:
        times, frame = self.timeline.times, self.query.frame
        if times is None or self.in_order:
            return replace(self.query, frame=frame.slice(start, end - start)), start
        # By way of numbers, since Python's datetimes would drop nanoseconds.
        first, last = times.gather([start, end - 1]).to_physical()
        low, high = (pl.lit(tick).cast(times.dtype) for tick in (first, last))
        within = pl.col(times.name).is_between(low, high)
        row = times.to_physical().search_sorted(first, "left")
        return replace(self.query, frame=frame.filter(within)), row


Parts: TypeAlias = InMemory | OnDisk


def open_parts(
    data: Any, *, for_workers: bool, transform: Any, axis: int, resample: Any = None, **roles: Any
) -> Parts:
    """The data of a study, to be read in parts. The keywords are those of `load_table`."""
    if resample is not None:
        raise InputError("resample= is not supported.")
    lazy = transform is None and axis == 0
    parts = on_disk(data, **roles, even_if_small=for_workers) if lazy else None
    return parts or InMemory(
        load_table(data, **roles, transform=transform, axis=axis, scan_finite=False)
    )


def on_disk(
    data: Any,
    *,
    time: Any,
    columns: Any,
    value: Any,
    by: str | None,
    exclude: Any,
    spacing: Spacing | None,
    even_if_small: bool,
) -> OnDisk | None:
    """Plan to read a LazyFrame or Parquet data in parts. None if it must be loaded whole."""
    frame = data if isinstance(data, pl.LazyFrame) else _scan(data)
    if frame is None or not isinstance(time, str | None):
        return None
    head, rows = _collect(frame.head(_SAMPLE_ROWS)), _collect(frame.select(pl.len())).item()
    if is_path(data):
        if (kept := columns_as_stored(head, time)) is None:
            return None
        frame, head = frame.select(kept), head.select(kept)
    time = find_time_column(head.schema, time)
    # Text needs the whole file to say what it means: dates, or numbers with a stray word.
    labels = [name for name in head.columns if head[name].dtype in LABEL_TYPES]
    plain = (time is None and not labels and by is None) or (
        time is not None and time not in labels
    )
    small = rows * head.width < _SMALL and not (even_if_small and rows)
    if small or not plain or any(literal(name) != name for name in head.columns):
        return None
    times, in_order = None, True
    if time is not None:
        long = by is not None or bool(labels)
        stamps = frame.select(time).drop_nulls()
        times = pl.Series(as_times(_collect(stamps.unique() if long else stamps).to_series()))
        in_order = not long and len(times) == rows and first_disorder(ticks_of(times)) is None
        if long and by is None and len(times) < rows:
            # Whole times, so that a long table shows its repeats however it is sorted.
            head = _collect(frame.filter(pl.col(time).is_in(times.sort().tail(200).implode())))
    layout = choose_layout(
        Source(head, time), columns, value, by, exclude, False, spacing == "rows"
    )
    names = layout.values
    if layout.by is not None:
        found = _collect(frame.select(pl.col(layout.by).unique().cast(pl.String))).to_series()
        names = chosen_series(found.drop_nulls().sort().to_list(), columns, exclude, head.columns)
    if time is not None and not in_order:
        times = _sorted_times(frame, time, times, keep_repeats=spacing == "rows" and not layout.by)
    spacing = clock_of(times, spacing).spacing
    used = [name for name in (time, layout.by, *layout.values) if name is not None]
    query = Query(frame.select(used), layout, names, spacing, is_path(data))
    source = Path(data).name if is_path(data) else None
    timeline = Timeline(
        names, times, rows if times is None else len(times), spacing, layout, source
    )
    return OnDisk(query, timeline, in_order)


def _sorted_times(
    frame: pl.LazyFrame, time: str, known: pl.Series | None, keep_repeats: bool
) -> pl.Series:
    """The times that the table will have once it is sorted. No row may be lost for lack of one."""
    undated = frame.filter(pl.col(time).is_null(), pl.any_horizontal(pl.all().is_not_null()))
    if not (row := _collect(undated.head(1))).is_empty():
        raise InputError(f"column {time!r}: every sample needs a time, but {row.row(0)} has none.")
    if keep_repeats or known is None:
        return _collect(frame.select(time).drop_nulls()).to_series().sort()
    return known.sort().unique(maintain_order=True)


def _scan(data: Any) -> pl.LazyFrame | None:
    if not is_path(data):
        return None
    path = Path(data)
    if not (path.is_dir() or (path.is_file() and path.suffix.lower() in (".parquet", ".pq"))):
        return None
    try:
        frame = scan_parquet(path)
        frame.collect_schema()
    except (InputError, OSError, pl.exceptions.PolarsError):
        return None  # Loading it names the cause.
    return frame


def _collect(query: pl.LazyFrame) -> pl.DataFrame:
    try:
        return query.collect(engine="streaming")
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"the data cannot be read: {first_line(error)}") from error


def batches(bounds: NDArray[np.int64], rows_each: int, windows_each: int) -> list[slice]:
    """Runs of windows that together span about `rows_each` rows, and at least one window."""
    runs, first = [], 0
    ends = np.ascontiguousarray(bounds[:, 1])
    while first < len(bounds):
        within = int(np.searchsorted(ends, bounds[first, 0] + rows_each, "right"))
        runs.append(slice(first, min(max(within, first + 1), first + windows_each)))
        first = runs[-1].stop
    return runs
