"""Tells monthly dates from others. Only a zone needs Polars, so this works after a fork."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.forks import require_polars

NOT_MONTHLY = np.iinfo(np.int64).min
# The first or last trading day of a month can lie this many days from the calendar's.
_LEEWAY = 4
_SHORTEST_STEP = 28 - _LEEWAY - 1  # in days, less one for the time of day


def may_be_monthly(ticks: NDArray[Any], day: int, firsts: NDArray[np.int64]) -> bool:
    """A quick test, by the first step of each series."""
    seconds = np.minimum(firsts + 1, len(ticks) - 1)
    return bool((ticks[seconds] - _SHORTEST_STEP * day >= ticks[firsts]).any())


def month_numbers(times: pl.Series) -> NDArray[np.int64]:
    return _local_days(times).astype("M8[M]").view(np.int64)


def monthly_so_far(times: pl.Series, firsts: NDArray[np.int64]) -> NDArray[np.int64]:
    """The number of each row's month for as long as its series is monthly, then `NOT_MONTHLY`.

    It is while no month has two stamps, and they keep to one place in the month, counted from its
    start or from its end. `firsts` are the first rows of stacked series.
    """
    days = _local_days(times)
    months = days.astype("M8[M]")
    # Each series is raised above those before it, so that a running maximum starts afresh.
    floors = np.repeat(64 * np.arange(len(firsts)), np.diff(firsts, append=len(days)))

    def highest(numbers: NDArray[Any]) -> NDArray[np.int64]:
        return np.asarray(np.maximum.accumulate(numbers + floors) - floors)

    places = ((days - edge).view(np.int64) for edge in (months, months + 1))
    spread = np.minimum(*(highest(place) + highest(-place) for place in places))
    repeated = np.concatenate([[False], months[1:] == months[:-1]])
    repeated[firsts] = False
    monthly = (spread <= _LEEWAY) & (highest(repeated) == 0)
    return np.where(monthly, months.view(np.int64), NOT_MONTHLY)


def _local_days(times: pl.Series) -> NDArray[np.datetime64]:
    if getattr(times.dtype, "time_zone", None):
        require_polars()
        times = times.dt.date()
    return times.to_numpy().astype("M8[D]")
