"""What a stream remembers of its times, and how it joins new ones to them."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError
from visiplex.base.forks import require_polars
from visiplex.inputs.convert import from_numpy
from visiplex.inputs.times import Spacing, Times, as_times, clock_of, is_dated, ticks_of
from visiplex.series.rule import reach, timeline

TimeType: TypeAlias = tuple[str, ...]
"""A temporal type of Polars by its name, unit and zone. Empty for numbers."""


@dataclass(frozen=True)
class PastTimes:
    """A saved stream holds these fields, so they are plain values and NumPy arrays."""

    time_type: TimeType
    last_tick: int | float
    last_time: str
    # While the stamps are monthly: all of them, in UTC if they have a zone.
    monthly: NDArray[np.datetime64] | None = None
    # With a span in time: the ticks still within it, and the row of the first.
    recent: NDArray[Any] | None = None
    first_recent: int = 0


def joined(
    before: PastTimes | None,
    times: Any,
    rows: int,
    spacing: Spacing | None,
    duration: float | str | None,
) -> tuple[PastTimes, Any, NDArray[np.int64] | None]:
    """What to remember, the new times for the core, and the earliest row that each may see."""
    stamps = as_times(times) if before is None else _in_type(as_times(times), before.time_type)
    ticks: Any = timeline(stamps, rows, "rows" if spacing == "rows" else "time")[1].ticks
    if before is not None and ticks is not None and ticks[0] <= before.last_tick:
        raise InputError(
            f"times must rise, but {stamps[0]} is not after {before.last_time}, pushed before."
        )
    past = PastTimes(_type_of(stamps), 0 if ticks is None else ticks[-1].item(), str(stamps[-1]))
    by_calendar = spacing == "months" or (spacing is None and is_dated(stamps))
    if by_calendar and (before is None or before.monthly is not None):
        monthly, ticks = _by_calendar(before, stamps, ticks, spacing)
        past = replace(past, monthly=monthly)
    if duration is None:
        return past, ticks, None
    recent, cutoffs = reach(stamps, duration)
    first = 0
    if before is not None and before.recent is not None:
        first, recent = before.first_recent, np.concatenate([before.recent, recent])
    earliest = first + np.maximum.accumulate(np.searchsorted(recent, cutoffs))
    past = replace(
        past, recent=recent[earliest[-1] - first :].copy(), first_recent=int(earliest[-1])
    )
    return past, ticks, earliest


def _by_calendar(
    before: PastTimes | None, stamps: Times, ticks: NDArray[Any], spacing: Spacing | None
) -> tuple[NDArray[np.datetime64] | None, Any]:
    """Count in months for as long as a batch of all the samples so far would."""
    if before is not None and before.monthly is not None:
        zone = before.time_type[2:]
        stamps = from_numpy(np.concatenate([before.monthly, pl.Series(stamps).to_numpy()]))
        stamps = stamps.dt.convert_time_zone(*zone) if zone else stamps
    clock = clock_of(stamps, "months" if len(stamps) == 1 else spacing)
    if clock.spacing != "months":
        return None, ticks if clock.months is None else (ticks, clock.months[-len(ticks) :])
    assert clock.ticks is not None
    months = clock.ticks[-len(ticks) :]
    return np.array(pl.Series(stamps).to_numpy()), months if spacing else (ticks, months)


def _type_of(times: Times) -> TimeType:
    if not isinstance(times, pl.Series) or not times.dtype.is_temporal():
        return ()
    details = (getattr(times.dtype, name, None) for name in ("time_unit", "time_zone"))
    return (type(times.dtype).__name__, *filter(None, details))


def _in_type(stamps: Times, old: TimeType) -> Times:
    """New times in the type of the earlier ones, if that loses nothing."""
    if (new := _type_of(stamps)) == old:
        return stamps
    dtype: Any = getattr(pl, old[0])(*old[1:]) if old else "numbers"
    if old and new and isinstance(stamps, pl.Series) and (len(old) > 2) == (len(new) > 2):
        require_polars()
        if (ticks_of(stamps.cast(dtype).cast(stamps.dtype)) == ticks_of(stamps)).all():
            return stamps.cast(dtype)
    found = stamps.dtype if new else "numbers"
    raise InputError(f"the times so far are {dtype}, and these are {found}.")
