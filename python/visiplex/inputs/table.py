"""The one way in for every call that takes `data`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError, check_choice, check_count, listing
from visiplex.base.limits import check_samples
from visiplex.inputs import order
from visiplex.inputs.columns import label_column, named_columns, value_columns
from visiplex.inputs.frames import Source, as_source
from visiplex.inputs.times import SPACINGS, Clock, Spacing, clock_of
from visiplex.inputs.transforms import TRANSFORMS, Transform, transformed
from visiplex.inputs.values import column_values, kernel_column
from visiplex.reader import find_column

Samples: TypeAlias = tuple[NDArray[Any], NDArray[np.bool_] | None, NDArray[Any] | None]
"""What the kernels read: values, a mask of the missing ones, and ticks."""


@dataclass(frozen=True)
class Layout:
    """The roles of a frame's columns."""

    time: str | None
    values: list[str]
    by: str | None


@dataclass(frozen=True)
class Table:
    """Series in time order: a column each or, with `groups`, one after another in the rows."""

    values: pl.DataFrame
    times: pl.Series | None
    clock: Clock
    layout: Layout
    source: str | None = None
    notes: tuple[str, ...] = ()
    from_array: bool = False
    groups: pl.DataFrame | None = None  # name, start and end row of each stacked series
    raw: pl.DataFrame | None = None  # the values before their transform
    transform: Transform | None = None

    def samples(self, name: str) -> Samples:
        return (*column_values(self.values[name]), self.clock.ticks)

    def rows(self, start: int, end: int) -> "Table":
        ticks = None if self.clock.ticks is None else self.clock.ticks[start:end]
        return replace(
            self,
            values=self.values.slice(start, end - start),
            times=None if self.times is None else self.times.slice(start, end - start),
            clock=replace(self.clock, ticks=ticks),
            groups=None,
            raw=None if self.raw is None else self.raw.slice(start, end - start),
        )

    def each(self) -> Iterator[tuple[Any, "Table"]]:
        """Each stacked series by its name, as a table of its own."""
        assert self.groups is not None
        return ((name, self.rows(start, end)) for name, start, end in self.groups.iter_rows())

    def check_finite(self) -> None:
        for column in self.values:
            if column.dtype.is_float() and (infinite := np.isinf(column.to_numpy())).any():
                row = int(infinite.argmax())
                when = "" if self.times is None else f" ({self.times[row]})"
                raise InputError(
                    f"values must be finite, but {column.name!r} is {column[row]} at row {row}"
                    f"{when}. Use null or NaN for a missing value."
                )


def kernel_columns(frame: pl.DataFrame, names: list[str]) -> list[pl.Series]:
    """Some columns, in types that the kernels read in place."""
    return [kernel_column(frame.get_column(name)) for name in names]


def load_table(
    data: Any,
    *,
    time: Any = None,
    columns: Any = None,
    value: Any = None,
    by: str | None = None,
    exclude: Any = None,
    transform: Transform | None = None,
    spacing: Spacing | None = None,
    axis: int = 0,
    one: bool = False,
    stack: bool = False,
    scan_finite: bool = True,
) -> Table:
    """Choose the columns, sort the rows and apply the transform.

    one: several possible value columns are an error, unless they were asked for.
    stack: keep a long table's series apart, each with its own times, instead of aligning them.
    scan_finite: False leaves infinity for the kernels to meet, which saves a pass.
    """
    check_choice("transform", transform, TRANSFORMS)
    check_choice("spacing", spacing, SPACINGS)
    source = as_source(data, time, value, check_count("axis", axis, 0, 1))
    frame, keep_repeats = source.frame, spacing == "rows"
    check_samples(frame.height)
    if source.time is not None:
        frame = order.with_times(frame, source.time)
    layout = choose_layout(
        replace(source, frame=frame), columns, value, by, exclude, one, keep_repeats
    )
    groups, starts = None, None
    if layout.by is not None and not stack:
        if len(layout.values) > 1:
            raise InputError(f"a long table has one value column, not {listing(layout.values)}.")
        frame = order.widened(frame, layout.time, layout.by, layout.values[0])
        times = frame.drop_in_place(order.PLACE).alias(layout.time or "")
        values = frame.select(chosen_series(frame.columns, columns, exclude, source.frame.columns))
    else:
        if layout.by is not None:
            frame, groups = _stack(frame, layout, columns, exclude, keep_repeats)
            starts = groups["start"].to_numpy()
        elif layout.time is not None:
            frame = order.in_order(frame, layout.time, keep_repeats)
        values = pl.DataFrame([frame[name] for name in layout.values])
        times = frame[layout.time] if layout.time is not None else pl.Series()
    timeline = None if layout.time is None else times
    clock = clock_of(timeline, spacing, starts)
    table = Table(
        values, timeline, clock, layout, source.name, source.notes, source.from_array, groups
    )
    if scan_finite or transform is not None:
        table.check_finite()
    return table if transform is None else _with_transform(table, transform)


def choose_layout(
    source: Source,
    columns: Any,
    value: Any,
    by: str | None,
    exclude: Any,
    one: bool,
    keep_repeats: bool,
) -> Layout:
    frame, time = source.frame, source.time
    by = source.by if by is None else find_column(frame.columns, by, "by")
    if by is not None and by == time:
        raise InputError(f"by={by!r} is the time column. Name the column of series.")
    if by is None and time is not None and not keep_repeats:
        by = label_column(frame, time, _column_exclusions(frame.columns, exclude))
    if by is not None:
        taken = {time, by, *_column_exclusions(frame.columns, exclude)}
        return Layout(time, value_columns(frame, taken, None if source.by else value, one=True), by)
    if columns is not None and value is not None:
        raise InputError("columns= and value= both choose columns here. For a long table, add by=.")
    taken = {time, *named_columns(frame.columns, exclude, "exclude")}
    wanted, option = (value, "value") if columns is None else (columns, "columns")
    return Layout(time, value_columns(frame, taken, wanted, one=one, option=option), None)


def _column_exclusions(frame_columns: list[str], exclude: Any) -> list[str]:
    """In a long table, exclude= may name columns as well as series."""
    return [name for name in _listed(exclude) if name in frame_columns]


def _listed(names: Any) -> list[Any]:
    return [] if names is None else [names] if isinstance(names, str | int) else list(names)


def chosen_series(
    names: list[str], columns: Any, exclude: Any, frame_columns: list[str]
) -> list[str]:
    """The series of a long table that columns= and exclude= leave."""
    unwanted = [name for name in _listed(exclude) if name not in frame_columns]
    dropped = set(named_columns(names, unwanted, "exclude"))
    kept = names if columns is None else named_columns(names, columns, "columns")
    return [name for name in kept if name not in dropped]


def _stack(
    frame: pl.DataFrame, layout: Layout, columns: Any, exclude: Any, keep_repeats: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    assert layout.by is not None
    frame = order.stacked(frame, layout.time, layout.by, keep_repeats)
    if columns is not None or exclude is not None:
        labels = frame[layout.by].cast(pl.String)
        kept = chosen_series(labels.unique().to_list(), columns, exclude, frame.columns)
        frame = frame.filter(labels.is_in(kept))
    runs = frame[layout.by].rle().struct.unnest()
    end = pl.col("len").cast(pl.Int64).cum_sum()
    return frame, runs.select(name="value", start=end - pl.col("len"), end=end)


def _with_transform(table: Table, transform: Transform) -> Table:
    parts = (
        [table]
        if table.groups is None or table.groups.is_empty()
        else [part for _, part in table.each()]
    )
    frames = [
        pl.DataFrame(
            [transformed(c, transform, part.times, part.clock.spacing) for c in part.values]
        )
        for part in parts
    ]
    return replace(
        table,
        values=pl.concat(frames, how="vertical_relaxed"),
        raw=table.values,
        transform=transform,
    )
