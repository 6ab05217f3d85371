"""The one way in for every call that takes `data`: source, layout, arrangement, table."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.limits import check_samples
from visiplex.inputs.arrange import Arrangement
from visiplex.inputs.columns import Layout
from visiplex.inputs.keywords import Keywords
from visiplex.inputs.layout import choose_layout
from visiplex.inputs.rows import Rows
from visiplex.inputs.sample import sample_of
from visiplex.inputs.sources import as_source
from visiplex.inputs.times import Clock, Spacing, clock_of
from visiplex.inputs.transforms import Transform, transformed
from visiplex.inputs.values import KERNEL_DTYPES, check_finite, column_values, kernel_column

Samples: TypeAlias = tuple[NDArray[Any], NDArray[np.bool_] | None, NDArray[Any] | None]
"""What the kernels read: values, a mask of the missing ones, and ticks."""


@dataclass(frozen=True)
class Table:
    """Series in time order: a column each or, with `groups`, one after another in the rows.

    A missing value is null or NaN.
    groups: the name, the start and the end row of each stacked series.
    raw: the values before their transform.
    coordinates: those of each series of a grid.
    by_type: if stacked series differ in type, a table for each run of one type. `values` then
        holds them all in a common type, which may round, so graphs come from `each` or `split`.
    """

    values: pl.DataFrame
    times: pl.Series | None
    clock: Clock
    layout: Layout
    source: str | None = None
    notes: tuple[str, ...] = ()
    from_array: bool = False
    groups: pl.DataFrame | None = None
    raw: pl.DataFrame | None = None
    transform: Transform | None = None
    coordinates: pl.DataFrame | None = None
    by_type: tuple["Table", ...] = ()

    def samples(self, name: str) -> Samples:
        return (*column_values(self.values[name]), self.clock.ticks)

    def rows(self, start: int, end: int) -> "Table":
        return replace(
            self,
            values=self.values.slice(start, end - start),
            times=None if self.times is None else self.times.slice(start, end - start),
            clock=self.clock.rows(start, end),
            groups=None,
            raw=None if self.raw is None else self.raw.slice(start, end - start),
            by_type=(),
        )

    def each(self) -> Iterator[tuple[Any, "Table"]]:
        """Each stacked series by its name, as a table of its own."""
        for table in self.by_type or (self,):
            assert table.groups is not None
            for name, start, end in table.groups.iter_rows():
                yield name, table.rows(start, end)

    def split(self, parts: int) -> list["Table"]:
        """About so many tables of whole series, in order. Stacked series in one have one type."""
        if self.by_type:
            share = -(-parts // len(self.by_type))
            return [part for table in self.by_type for part in table.split(share)]
        count = self.values.width if self.groups is None else self.groups.height
        if min(parts, count) < 2:
            return [self]
        cuts = np.linspace(0, count, min(parts, count) + 1).astype(int).tolist()
        return list(itertools.starmap(self._series, itertools.pairwise(cuts)))

    def _series(self, first: int, last: int) -> "Table":
        if self.groups is not None:
            groups = self.groups[first:last]
            start, end = groups["start"][0], groups["end"][-1]
            return replace(
                self.rows(start, end), groups=groups.with_columns(pl.col("start", "end") - start)
            )
        names = self.values.columns[first:last]
        cells = self.coordinates
        return replace(
            self,
            values=self.values[names],
            layout=self.layout if self.layout.by else replace(self.layout, values=names),
            raw=None if self.raw is None else self.raw[names],
            coordinates=None if cells is None else cells.filter(cells["series"].is_in(names)),
        )

    def check_finite(self) -> None:
        check_finite(self.values, self.times)


def kernel_columns(frame: pl.DataFrame, names: list[str]) -> list[pl.Series]:
    """Some columns, in types that the kernels read in place."""
    columns = dict(zip(frame.columns, frame.get_columns(), strict=True))
    ready = KERNEL_DTYPES.issuperset(map(type, frame.dtypes))
    return [columns[name] if ready else kernel_column(columns[name]) for name in names]


def load_table(
    data: Any, *, one: bool = False, stack: bool = False, scan_finite: bool = True, **given: Any
) -> Table:
    """Choose the columns, sort the rows, resample them and apply the transform.

    one: several possible value columns of a frame are an error, unless they were asked for.
    stack: keep a long table's series apart, each with its own times, instead of aligning them.
    scan_finite: False leaves infinity for the kernels to meet, which saves a pass.
    given: the `Keywords`.
    """
    keywords = Keywords(**given)
    source = as_source(data, keywords.time, keywords.value, keywords.axis)
    check_samples(source.frame.height)
    sample = cache(partial(sample_of, source.frame, source.time, source.frame.height))
    layout, notes = choose_layout(source, keywords, sample, one, stack)
    rows = Arrangement(layout, keywords, source.homes).of_whole(source.frame, sample, stack)
    table = replace(
        table_of(rows, layout, keywords.spacing or ("rows" if source.even else None)),
        layout=layout if source.homes is None else replace(layout, values=["value"]),
        source=source.name,
        notes=source.notes + notes,
        from_array=source.from_array,
        coordinates=source.coordinates,
    )
    finish = partial(_finished, transform=keywords.transform, scan_finite=scan_finite)
    if source.homes is None or not stack:
        return finish(table)
    return _joined(table, list(map(finish, _by_type(table, source.homes))))


def table_of(rows: Rows, layout: Layout, spacing: Spacing | None) -> Table:
    """Of rows that are in order."""
    starts, groups = rows.starts, None
    if rows.labels is not None and starts is not None:
        ends = np.append(starts, rows.values.height)[1:]
        groups = pl.DataFrame({"name": rows.labels.names, "start": starts, "end": ends})
    return Table(
        rows.values, rows.times, clock_of(rows.times, spacing, starts), layout, groups=groups
    )


def _finished(table: Table, transform: Transform | None, scan_finite: bool) -> Table:
    if transform is None:
        if scan_finite:
            table.check_finite()
        return table
    starts = None if table.groups is None else table.groups["start"].to_numpy()
    values = transformed(table.values, transform, table.times, table.clock.spacing, starts)
    return replace(table, values=values, raw=table.values, transform=transform)


def _by_type(table: Table, homes: dict[str, str]) -> Iterator[Table]:
    """A table for each run of stacked series whose values are in one column."""
    assert table.groups is not None
    groups = table.groups.cast({"name": pl.String})
    table = replace(table, groups=groups)
    if groups.is_empty():
        yield replace(table, values=table.values[:, :1])
    first = 0
    for home, run in itertools.groupby(groups["name"], homes.__getitem__):
        last = first + len(list(run))
        part, first = table._series(first, last), last
        yield replace(part, values=part.values[home].to_frame("value"))


def _joined(whole: Table, tables: list[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    assert whole.groups is not None
    join = partial(pl.concat, how="vertical_relaxed")
    raws = [table.raw for table in tables if table.raw is not None]
    return replace(
        whole,
        values=join(table.values for table in tables),
        groups=whole.groups.cast({"name": pl.String}),
        raw=join(raws) if raws else None,
        transform=tables[0].transform,
        by_type=tuple(tables),
    )
