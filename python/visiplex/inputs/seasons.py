"""The usual value at each time of the year and of the day, for `transform="anomaly"`."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError
from visiplex.inputs.times import Spacing, is_dated, ticks_a_day, ticks_of

DAYS_A_YEAR = 365.2425


@dataclass(frozen=True)
class Seasons:
    """Six harmonics of each cycle, for each column. Cycles count in months or in days."""

    monthly: bool
    cycles: list[float]
    fits: list[list[float]]

    def anomalies(self, values: pl.DataFrame, times: pl.Series) -> pl.DataFrame:
        """The same columns at any times, minus their usual values. NaN is missing."""
        elapsed = _elapsed(times, self.monthly)
        found = _core.subtract_cycles(_floats(values), elapsed, self.cycles, self.fits)
        return pl.DataFrame(list(map(pl.Series, values.columns, found)))


def fit_seasons(values: pl.DataFrame, times: pl.Series | None, spacing: Spacing) -> Seasons:
    """Fit the year, and the day too if there are several rows a day. Outliers hardly count."""
    if times is None or not is_dated(times):
        raise InputError("transform='anomaly' needs dates, to know each value's place in the year.")
    if len(times) and times.tail(1).dt.offset_by("-1y")[0] < times[0]:
        raise InputError(
            f"transform='anomaly' needs more than a year, but the times run from {times[0]} "
            f"to {times[-1]}."
        )
    monthly = spacing == "months"
    elapsed = _elapsed(times, monthly)
    has_hours = not monthly and len(times) > 1 and np.median(np.diff(elapsed)) < 0.75
    cycles = [12.0] if monthly else [DAYS_A_YEAR] + [1.0] * bool(has_hours)
    return Seasons(monthly, cycles, _core.fit_cycles(_floats(values), elapsed, cycles))


def _elapsed(times: pl.Series, monthly: bool) -> NDArray[np.float64]:
    if monthly:
        return np.asarray(12.0 * times.dt.year().to_numpy() + times.dt.month().to_numpy())
    return np.asarray(ticks_of(times) / ticks_a_day(times))


def _floats(values: pl.DataFrame) -> list[NDArray[np.float64]]:
    return [column.cast(pl.Float64).to_numpy() for column in values]
