"""The times of a gridded field, also in the calendars of climate models, as real dates."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.inputs.times import as_times

_DAY = np.timedelta64(1, "D").astype("m8[us]")


def dates_of(times: NDArray[Any]) -> tuple[pl.Series, bool]:
    """The times as a column, and whether only a model's calendar makes them evenly spaced."""
    modelled = len(times) > 0 and hasattr(times[0], "calendar")
    dates = _real_dates(times) if modelled else times.astype(times.dtype.newbyteorder("="))
    if dates.dtype.kind == "M" and (dates == (days := dates.astype("M8[D]"))).all():
        dates = days
    steps = np.unique(np.diff(times)).tolist() if modelled else []
    # Months and years are counted as such, whatever their length in days.
    return pl.Series(as_times(dates)), len(steps) == 1 and 0 <= steps[0].days < 28


def _real_dates(times: NDArray[Any]) -> NDArray[np.datetime64]:
    """Each date keeps its name. Those that the real month lacks share its last day, in order."""
    fields = [
        (t.year, t.month, t.day, t.daysinmonth, t.hour * 3600 + t.minute * 60 + t.second)
        for t in times
    ]
    years, months, days, lengths, seconds = np.array(fields).T
    month = ((years - 1970) * 12 + months - 1).astype("M8[M]")
    start, end = month.astype("M8[us]"), (month + 1).astype("M8[us]")
    dates = start + (days - 1) * _DAY + seconds.astype("m8[s]")
    last_day, sharing = end - _DAY, np.maximum(lengths - (end - start) // _DAY, 0) + 1
    squeezed = last_day + (dates - last_day) // sharing
    return np.asarray(np.where(dates > last_day, squeezed, dates))
