"""The calendar of dated rows: which of them a moment falls on, and when their neighbours would."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.inputs.times import from_wall_clock, ticks_a_day, ticks_of, wall_clock

_NEAR_ROWS = 8
_NO_GAP = np.iinfo(np.int64).max


def shifted(times: pl.Series, by: str | pl.Series) -> pl.Series:
    """Times moved on the wall clock."""
    return from_wall_clock(wall_clock(times).dt.offset_by(by), times.dtype)


@dataclass(frozen=True)
class Schedule:
    """Dates that rise within each group. A group is a first row and one past a last one."""

    times: pl.Series
    groups: NDArray[np.int64]

    @cached_property
    def first(self) -> pl.Series:
        return self.times.gather(self.groups[:, 0])

    @cached_property
    def last(self) -> pl.Series:
        return self.times.gather(self.groups[:, 1] - 1)

    @cached_property
    def _ticks(self) -> NDArray[np.int64]:
        return ticks_of(self.times)

    def row_at(self, moments: NDArray[np.int64], group: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each moment, the first row of its group that is not before it."""
        if len(self.groups) == 1:
            start, end = self.groups[0]
            return np.asarray(start + np.searchsorted(self._ticks[start:end], moments))
        low, high = self.groups[group].T
        while (searching := low < high).any():
            middle = (low + high) // 2
            before = searching & (self._ticks.take(middle, mode="clip") < moments)
            low, high = np.where(before, middle + 1, low), np.where(before, high, middle)
        return np.asarray(low)

    def neighbours(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """When a row before the first of each group would fall, and one after its last."""
        return self._beyond(-1), self._beyond(1)

    def _beyond(self, way: int) -> NDArray[np.int64]:
        """The step outwards is the shortest that was taken at that time of the week, so that a
        market which closes on Friday has seen its week out. With less history it is the step of the
        day before, or the shortest nearby.
        """
        edge, row = (
            (self.last, self.groups[:, 1] - 1) if way > 0 else (self.first, self.groups[:, 0])
        )
        near = self._gaps(row - way * np.arange(1, _NEAR_ROWS + 1)[:, None], way).min(axis=0)
        gap = np.where(near == _NO_GAP, 0, near)
        months = np.where(gap >= 28 * ticks_a_day(edge), gap / ticks_a_day(edge) / 30.44, 0).round()
        group = np.tile(np.arange(len(row)), 5)
        days = np.repeat([f"{-way * days}d" for days in (1, 7, 14, 21, 28)], len(row))
        moments = ticks_of(shifted(edge.gather(group), pl.Series(days)))
        rows = self.row_at(moments, group)
        met = self._ticks.take(rows, mode="clip") == moments
        gaps = self._gaps(np.where(met, rows, -1).reshape(5, -1), way)
        for better in (gaps[0], gaps[1:].min(axis=0)):
            gap = np.where(better == _NO_GAP, gap, better)
        if not months.any():
            return np.asarray(ticks_of(edge) + way * gap)
        by_months = shifted(edge, pl.Series(way * months.astype(int)).cast(pl.String) + "mo")
        return np.where(months > 0, ticks_of(by_months), ticks_of(edge) + way * gap)

    def _gaps(self, rows: NDArray[np.int64], way: int) -> NDArray[np.int64]:
        """The time from some rows of each group to their neighbours, if both are in the group."""
        early = np.minimum(rows, rows + way)
        gaps = self._ticks.take(early + 1, mode="clip") - self._ticks.take(early, mode="clip")
        inside = (early >= self.groups[:, 0]) & (early + 1 < self.groups[:, 1])
        return np.where(inside, gaps, _NO_GAP)
