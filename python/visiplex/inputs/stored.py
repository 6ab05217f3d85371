"""A Parquet file or a LazyFrame, of which any stretch of time can be read."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.inputs.arrange import Arrangement
from visiplex.inputs.rows import Rows, rows_of
from visiplex.inputs.sample import as_time, collect
from visiplex.inputs.values import is_missing

Place: TypeAlias = int | float
"""The number of a row if the rows are stored in order, and otherwise its time as a number."""

# Beyond this many slices, a filter on the time alone is quicker.
_MOST_SLICES = 100


@dataclass(frozen=True)
class Blocks:
    """The first and the last time in each block of a file's rows, so that most can be skipped."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    earliest: NDArray[Any]
    latest: NDArray[Any]

    def slices(self, low: Place | None, high: Place) -> list[tuple[int, int]]:
        """The start and the length of each run of blocks that may hold such times."""
        held = (self.earliest <= high) & (low is None or self.latest > low)
        edges = np.flatnonzero(np.diff(held, prepend=False, append=False))
        starts, ends = self.starts[edges[::2]], self.ends[edges[1::2] - 1]
        return list(zip(starts.tolist(), (ends - starts).tolist(), strict=True))


@dataclass(frozen=True)
class Stored:
    """A query, and what it takes to read a stretch of it. It is small, so workers can be sent it.

    in_order: a place is a row number.
    cuts: places that part the data into pieces that are small to read.
    labels: those of the series that are used, if a long table has others too.
    debuts: for a long table, the first time of each series.
    """

    frame: pl.LazyFrame
    arrangement: Arrangement
    names: list[str]
    in_order: bool
    cuts: NDArray[Any]
    blocks: Blocks | None = None
    labels: pl.Series | None = None
    debuts: dict[str, Place] | None = None

    def read(self, low: Place | None, high: Place, names: list[str]) -> Rows:
        """Some series, aligned, after `low` and up to `high`. None is the beginning."""
        if self.arrangement.bar is None:
            return self._piece(low, high, names)
        # A few bars may stand for any number of ticks.
        pieces = [self._piece(*bounds, names) for bounds in self._pieces(low, high)]
        times = pl.concat(piece.times for piece in pieces if piece.times is not None)
        return Rows(pl.concat(piece.values for piece in pieces), times)

    def last_values(self, high: Place, names: list[str]) -> Iterator[pl.Series]:
        """The last value up to `high` of each of these series that has one."""
        if self.debuts is not None:
            names = [name for name in names if self.debuts[name] <= high]
        for bounds in reversed(self._pieces(None, high)):
            if not names:
                return
            for column in self._piece(*bounds, names).values:
                if len(present := np.flatnonzero(~is_missing(column))):
                    names = [name for name in names if name != column.name]
                    yield column.slice(present[-1], 1)

    def _pieces(self, low: Place | None, high: Place) -> list[tuple[Place | None, Place]]:
        within = self.cuts[(self.cuts < high) & (low is None or self.cuts > low)].tolist()
        return list(zip([low, *within], [*within, high], strict=True))

    def _piece(self, low: Place | None, high: Place, names: list[str]) -> Rows:
        layout, frame = self.arrangement.layout, self._between(low, high)
        if layout.by is None:
            layout = replace(layout, values=names)
        elif self.labels is not None:
            frame = frame.filter(pl.col(layout.by).is_in(self.labels.implode()))
        rows = rows_of(collect(frame.select(layout.columns)), layout)
        return self.arrangement.aligned(rows, names)

    def _between(self, low: Place | None, high: Place) -> pl.LazyFrame:
        frame, time = self.frame, self.arrangement.layout.time
        if self.in_order or time is None:
            start = 0 if low is None else int(low) + 1
            return frame.slice(start, int(high) + 1 - start)
        dtype = frame.collect_schema()[time]
        slices = [] if self.blocks is None else self.blocks.slices(low, high)
        if 0 < len(slices) <= _MOST_SLICES:
            frame = pl.concat(itertools.starmap(frame.slice, slices))
        frame = frame.filter(pl.col(time) <= as_time(high, dtype))
        return frame if low is None else frame.filter(pl.col(time) > as_time(low, dtype))
