"""The data of a study, read a few windows at a time, in this process or in another."""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.inputs.arrange import Arrangement
from visiplex.inputs.columns import Layout
from visiplex.inputs.keywords import Keywords
from visiplex.inputs.layout import choose_layout
from visiplex.inputs.sample import collect, sample_of
from visiplex.inputs.seasons import Seasons, fit_seasons
from visiplex.inputs.sources import Source, as_query, is_path
from visiplex.inputs.stored import Place, Stored
from visiplex.inputs.survey import survey
from visiplex.inputs.table import Table, load_table, table_of
from visiplex.inputs.times import Spacing, clock_of, is_dated
from visiplex.inputs.transforms import STEPS, Transform, seasonal_rows, transformed
from visiplex.inputs.values import check_finite, is_missing

# Data with fewer values is quicker to load whole.
_SMALL = 8_000_000
_VALUES_A_BATCH = 16_000_000
# The rows before a part that are read with it, where most series find the value before their first.
_LEAD_ROWS = 64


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
        """How many rows to ask for at a time. A long table takes four times the room to read."""
        return max(_VALUES_A_BATCH // (max(len(self.names), 1) * (4 if self.layout.by else 1)), 1)


@dataclass(frozen=True)
class InMemory:
    table: Table

    @property
    def timeline(self) -> Timeline:
        table = self.table
        shape = (table.values.columns, table.times, table.values.height, table.clock.spacing)
        origin = (table.source, table.notes, table.from_array, table.coordinates)
        return Timeline(*shape, table.layout, *origin)

    def part(self, start: int, end: int) -> tuple[Part, int]:
        """A part that holds these rows, and the row at which it starts."""
        whole = end - start == self.table.values.height
        return (self if whole else InMemory(self.table.rows(start, end))), start

    def read(self) -> Table:
        return self.table


@dataclass(frozen=True)
class Query:
    """The stored rows after `low` and up to `high`."""

    stored: Stored
    spacing: Spacing
    transform: Transform | None
    low: Place | None = None
    high: Place = 0
    seasons: Seasons | None = None

    def read(self) -> Table:
        rows = self.stored.read(self.low, self.high, self.stored.names)
        table = table_of(rows, self.stored.arrangement.layout, self.spacing)
        if self.transform is None:
            return table
        values = self._transformed(table.values, table.times, self.transform)
        return replace(table, values=values, raw=table.values, transform=self.transform)

    def _transformed(
        self, values: pl.DataFrame, times: pl.Series | None, transform: Transform
    ) -> pl.DataFrame:
        if self.seasons is not None and times is not None:
            return self.seasons.anomalies(values, times)
        if transform not in STEPS or self.low is None:
            return transformed(values, transform, times, self.spacing)
        values = pl.concat([self._values_before(values, self.low), values])
        times = None if times is None else pl.concat([times.head(1), times])
        return transformed(values, transform, times, self.spacing).slice(1)

    def _values_before(self, values: pl.DataFrame, low: Place) -> pl.DataFrame:
        """A row with the last earlier value of each series whose first here comes after a gap."""
        lead = values.head(_LEAD_ROWS)
        lacking = [
            c.name for c in lead if is_missing(c).all() and not is_missing(values[c.name]).all()
        ]
        found = {column.name: column for column in self.stored.last_values(low, lacking)}
        return pl.DataFrame([found.get(column.name, column) for column in lead.clear(1)])


@dataclass(frozen=True)
class OnDisk:
    """Data of which only the times and the names of the series have been read."""

    query: Query
    timeline: Timeline

    def part(self, start: int, end: int) -> tuple[Query, int]:
        start = max(start - _LEAD_ROWS * (self.query.transform in STEPS), 0)
        low, high = start - 1, end - 1
        if not self.query.stored.in_order and self.timeline.times is not None:
            ticks = self.timeline.times.to_physical()
            # Rows that share a time are read together.
            start = ticks.search_sorted(ticks[start], "left")
            low, high = ticks[start - 1], ticks[high]
        return replace(self.query, low=low if start else None, high=high), start


Parts: TypeAlias = InMemory | OnDisk


def open_parts(data: Any, *, for_workers: bool, **given: Any) -> Parts:
    """The data of a study, with the `Keywords` that are given.

    A LazyFrame or Parquet data stays where it is if it is large, or if workers are to read it.
    """
    keywords = Keywords(**given)
    lazy = isinstance(keywords.time, str | None) and not keywords.axis
    if lazy and (opened := as_query(data, keywords.time)) is not None:
        frame, source = opened
        rows = collect(frame.select(pl.len())).item()
        large = rows * source.frame.width >= _SMALL or (for_workers and rows > 0)
        if large and (parts := _on_disk(frame, source, rows, is_path(data), keywords)) is not None:
            return parts
    return InMemory(load_table(data, scan_finite=False, **vars(keywords)))


def _on_disk(
    frame: pl.LazyFrame, source: Source, rows: int, is_file: bool, keywords: Keywords
) -> OnDisk | None:
    """The stages of `load_table`, as far as they go without the values."""
    time = source.time
    if time is not None and not _is_searchable(source.frame.schema[time]):
        return None
    sample = cache(partial(sample_of, frame, time, rows))
    layout, notes = choose_layout(source, keywords, sample, one=False, stack=False)
    if layout.by is not None and time is None:
        return None  # Rows are matched by their place in each series, which takes all of them.
    arrangement = Arrangement(layout, keywords)
    arrangement.check_sample(sample)
    stored, times = survey(frame, rows, arrangement, is_file)
    spacing, rows = clock_of(times, keywords.spacing).spacing, rows if times is None else len(times)
    notes = source.notes + notes
    timeline = Timeline(stored.names, times, rows, spacing, layout, source.name, notes)
    parts = OnDisk(Query(stored, spacing, keywords.transform), timeline)
    if keywords.transform != "anomaly":
        return parts
    return replace(parts, query=replace(parts.query, seasons=_seasons(parts)))


def _seasons(parts: OnDisk) -> Seasons:
    """Fit the same rows as in memory, with a pass over the data for as many series as fit."""
    about = parts.timeline
    if about.times is None or not is_dated(about.times) or not about.rows:
        return fit_seasons(pl.DataFrame(), about.times, about.spacing)
    rows, fits = seasonal_rows(about.rows), []
    series_each = max(_VALUES_A_BATCH // len(rows), 1)
    for first in range(0, max(len(about.names), 1), series_each):
        names, drawn = about.names[first : first + series_each], []
        for start in range(0, about.rows, about.rows_a_batch):
            query, offset = parts.part(start, end := min(start + about.rows_a_batch, about.rows))
            read = query.stored.read(query.low, query.high, names)
            check_finite(read.values, read.times)
            drawn.append(read.values[rows[(rows >= start) & (rows < end)] - offset])
        seasons = fit_seasons(pl.concat(drawn), about.times.gather(rows), about.spacing)
        fits += seasons.fits
    return replace(seasons, fits=fits)


def _is_searchable(dtype: pl.DataType) -> bool:
    return dtype.is_temporal() or dtype.is_float() or (dtype.is_integer() and dtype != pl.Int128)


def batches(bounds: NDArray[np.int64], rows_each: int, windows_each: int) -> list[slice]:
    """Runs of windows that together span about `rows_each` rows, and at least one window."""
    runs, first = [], 0
    ends = np.ascontiguousarray(bounds[:, 1])
    while first < len(bounds):
        within = int(np.searchsorted(ends, bounds[first, 0] + rows_each, "right"))
        runs.append(slice(first, min(max(within, first + 1), first + windows_each)))
        first = runs[-1].stop
    return runs
