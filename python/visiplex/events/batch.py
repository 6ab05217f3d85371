"""The series of a table as Rust takes them, all in one call."""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.events.calendars import Calendar, CalendarFields, calendar_of, separation_of
from visiplex.events.options import EventOptions, Side
from visiplex.inputs.table import Samples, Table
from visiplex.inputs.times import ticks_of
from visiplex.inputs.values import column_values, kernel_column

Rows: TypeAlias = NDArray[np.int64]
Column: TypeAlias = tuple[Samples, float, float, NDArray[np.int32] | None]
"""Samples with their extremes up, the offset and divisor that undo this, and scores to rank by."""


@dataclass(frozen=True)
class Batch:
    """Each column of values, once for each tail, over each stretch of rows.

    The results come in that order: by stretch, then by column, then by tail. Each of them is a
    *case*. A wide table has one stretch, and a long one has a stretch for each name.
    """

    options: EventOptions
    names: list[str]
    values: list[pl.Series]
    times: pl.Series | None
    columns: list[Column]
    stretches: Rows
    distinct_calendars: list[Calendar]
    calendar_numbers: list[int]
    stamps: NDArray[Any] | None
    separation: float | None

    @classmethod
    def of(cls, table: Table, options: EventOptions, only: int | None = None) -> Self:
        """All the series of a table, or `only` the one of that number."""
        values, clock = table.values.get_columns(), table.clock
        names, stretches = table.values.columns, np.array([[0, table.values.height]])
        if table.groups is not None and not table.groups.is_empty():
            suffixes = [f" {column}" * (len(names) > 1) for column in names]
            names = [f"{name}{suffix}" for name in table.groups["name"] for suffix in suffixes]
            stretches = np.column_stack([table.groups["start"], table.groups["end"]])
        times = table.times
        if only is not None:
            (start, end), column = stretches[only // len(values)].tolist(), only % len(values)
            names, values = [names[only]], [values[column][start:end]]
            times, clock = None if times is None else times[start:end], clock.rows(start, end)
            stretches = np.array([[0, end - start]])
        ticks = clock.ticks_for(options.direction)
        return cls(
            options,
            names,
            values,
            times,
            [turned for column in values for turned in _turned(column, ticks, options.tails)],
            stretches.astype(np.int64),
            *_calendars(times, clock.ticks, stretches, options),
            *separation_of(options.separation, times),
        )

    @property
    def calendars(self) -> list[CalendarFields]:
        return [calendar.fields for calendar in self.distinct_calendars]

    def __len__(self) -> int:
        return len(self.stretches) * len(self.columns)

    def with_scores(self, scores: list[NDArray[np.int32]]) -> Self:
        """`scores` has an array for each case."""
        count = len(self.columns)
        joined = (np.concatenate(scores[number::count]) for number in range(count))
        columns: list[Column] = [
            (*column[:3], own) for column, own in zip(self.columns, joined, strict=True)
        ]
        return replace(self, columns=columns)

    def samples(self, case: int) -> Samples:
        """For a graph that looks both ways."""
        start, end = self.stretches[case // len(self.columns)]
        values, mask, ticks = self.columns[case % len(self.columns)][0]
        mask, ticks = (None if array is None else array[start:end] for array in (mask, ticks))
        return values[start:end], mask, ticks

    def labels(self, cases: Rows) -> dict[str, pl.Series]:
        series, tails = np.divmod(cases, len(self.options.tails))
        return {
            "series": pl.Series(self.names, dtype=pl.String).gather(series),
            "tail": pl.Series(self.options.tails).gather(tails),
        }

    def times_at(self, cases: Rows, rows: Rows) -> pl.Series:
        """Without times, the row stands in. A negative row gives null."""
        if self.times is None:
            return nullable(rows)
        return self.times.gather(nullable(np.where(rows < 0, -1, self._first(cases) + rows)))

    def points(self, cases: Rows, rows: Rows) -> dict[str, pl.Series]:
        """The `index`, `time` and `value` of a row of each case."""
        values, height = self.values[0], len(self.values[0])
        if len(self.values) > 1:
            if len({column.dtype for column in self.values}) == 1:
                values = pl.concat(self.values, rechunk=False)
            else:
                frames = (column.alias("value").to_frame() for column in self.values)
                values = pl.concat(frames, how="vertical_relaxed").to_series()
        column = cases % len(self.columns) // len(self.options.tails)
        found = values.gather(column * height + self._first(cases) + rows)
        return {
            "index": pl.Series(rows),
            "time": self.times_at(cases, rows),
            "value": found.fill_nan(None) if found.dtype.is_float() else found,
        }

    def _first(self, cases: Rows) -> Rows:
        return np.take(self.stretches[:, 0], cases // len(self.columns))


def nullable(numbers: NDArray[Any]) -> pl.Series:
    """A column in which NaN and the negative integers are null."""
    if numbers.dtype.kind == "f":
        return pl.Series(numbers, nan_to_null=True)
    column, absent = pl.Series(numbers), np.flatnonzero(numbers < 0)
    return column.clone().scatter(absent, None) if len(absent) else column


def _turned(column: pl.Series, ticks: NDArray[Any] | None, tails: tuple[Side, ...]) -> list[Column]:
    numbers, mask = column_values(column)
    offset, divisor = _units(column)
    turned: list[Column] = []
    for tail in tails:
        if tail == "high":
            turned.append(((numbers, mask, ticks), offset, divisor, None))
        elif numbers.dtype.kind == "f":
            turned.append(((-numbers, mask, ticks), offset, -divisor, None))
        else:
            # Unlike a minus sign, ~ cannot overflow. It gives -x - 1.
            turned.append(((~numbers, mask, ticks), offset - 1 / divisor, -divisor, None))
    return turned


def _units(column: pl.Series) -> tuple[float, float]:
    """Decimals reach the kernels as integers, and the largest integers with an offset."""
    dtype = column.dtype
    if dtype.is_float() or dtype in (pl.Int64, pl.Int32) or column.null_count() == len(column):
        return 0.0, 1.0
    stored, row = kernel_column(column), column.is_not_null().arg_max() or 0
    if stored.dtype.is_float():
        return 0.0, 1.0
    divisor = 10 ** getattr(dtype, "scale", 0)
    return (int(column.to_physical()[row]) - stored[row]) / divisor, divisor


def _calendars(
    times: pl.Series | None, ticks: NDArray[Any] | None, stretches: Rows, options: EventOptions
) -> tuple[list[Calendar], list[int]]:
    """The distinct calendars, and each stretch's. Those of a long table often have the same."""
    stamps = None if times is None or len(stretches) == 1 else ticks_of(times)
    numbers: dict[bytes | int, int] = {}
    calendars: list[Calendar] = []
    chosen = []
    for start, end in stretches.tolist():
        key = end - start if stamps is None else stamps[start:end].tobytes()
        chosen.append(numbers.setdefault(key, len(calendars)))
        if chosen[-1] == len(calendars):
            own_times = None if times is None else times[start:end]
            own_ticks = None if ticks is None else ticks[start:end]
            calendars.append(calendar_of(own_times, own_ticks, end - start, options))
    return calendars, chosen
