"""Times of any type, as an axis and as words."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.inputs.times import TICKS_A_SECOND, is_dated
from visiplex.reports.canvas import Floats, Style, padded
from visiplex.reports.labels import plain

_DAY = 86_400


def stamps(times: pl.Series, monthly: bool = False) -> list[str]:
    """Times in words, on their own clock, and no finer than they need. A null is empty."""
    if is_dated(times):
        wall = times if times.dtype == pl.Date else times.dt.replace_time_zone(None)
        units = {"1d": "%F", "1m": "%F %R", "1s": "%F %T"}
        fits = (form for unit, form in units.items() if (wall.dt.truncate(unit) == wall).all())
        times = wall.dt.to_string("%Y-%m" if monthly else next(fits, "%F %T%.f"))
    elif times.dtype == pl.Duration:
        times = times.dt.to_string("polars")
    elif times.dtype.is_float():
        return ["" if time is None else f"{time:.12g}" for time in times]
    return times.cast(pl.String).fill_null("").to_list()


def zone_of(times: pl.Series | None) -> str | None:
    return None if times is None else getattr(times.dtype, "time_zone", None)


@dataclass(frozen=True)
class TimeAxis:
    """Plotly knows no zones, and only the dates of four-digit years to a tenth of a millisecond.

    Other times are drawn as numbers, counted from `origin`.
    """

    title: str
    limits: list[float]
    dated: bool = False
    zone: str | None = None
    origin: int = 0

    @classmethod
    def of(cls, times: pl.Series, name: str) -> Self:
        """The axis for rising times. `name` is its title if they are plain numbers."""
        ends = times.gather([0, -1]) if len(times) else times
        span = _numbers(ends, ends.to_physical()[0])[-1] if len(ends) else 0
        dated, zone, origin = is_dated(times), zone_of(times), 0
        if dated and (0 < span < 1 or not ends.dt.year().is_between(1, 9000).all()):
            dated, origin, name = False, ends.to_physical()[0], f"seconds from {stamps(ends)[0]}"
        elif dated:
            # Over a few days, a clock that is put back would fold the line onto itself.
            if zone and span < 60 * _DAY and ends.dt.dst_offset().n_unique() > 1:
                zone = "UTC"
            name = f"time in {zone}" if zone else ""
        elif times.dtype.is_temporal():
            name = "seconds"
        numbers = _numbers(ends, origin)
        # A lone date gets a day on either side.
        limits = padded(
            np.add(numbers, (-_DAY, _DAY)) if dated and len(ends) and not span else numbers,
            0.02,
            0.02,
        )
        return cls(name, limits, dated, zone, origin)

    def numbers(self, times: pl.Series) -> Floats:
        """Times in the units of `limits`."""
        return _numbers(times, self.origin)

    def places(self, times: pl.Series) -> NDArray[Any]:
        """Times as plotly takes them. It would read a number as a date in the viewer's zone."""
        if not self.dated:
            return self.numbers(times)
        if self.zone:
            times = times.dt.convert_time_zone(self.zone)
        return np.array(stamps(times), object)

    def settings(self) -> Style:
        title = {"title": {"text": plain(self.title)}}
        if not self.dated:
            return title | {"type": "linear", "range": self.limits}
        ends = pl.Series([round(end * 1000) for end in self.limits]).cast(pl.Datetime("ms"))
        ends = ends.dt.replace_time_zone("UTC") if self.zone else ends
        return title | {"type": "date", "range": self.places(ends).tolist()}


def _numbers(times: pl.Series, origin: int) -> Floats:
    """Dates and durations count in seconds."""
    if not times.dtype.is_temporal():
        return times.cast(pl.Float64).to_numpy()
    ticks = (
        1 / _DAY
        if times.dtype == pl.Date
        else TICKS_A_SECOND[getattr(times.dtype, "time_unit", "ns")]
    )
    return np.asarray((times.to_physical().to_numpy() - origin) / ticks)
