"""The options that define a graph, checked and in the form that the kernels read."""

import re
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits
from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.base.forks import require_polars
from visiplex.inputs.times import (
    ROWS,
    SPACINGS,
    Clock,
    Spacing,
    Times,
    as_times,
    clock_of,
    ticks_of,
)
from visiplex.inputs.windows import Duration, spelled

Kind: TypeAlias = Literal["natural", "horizontal"]
Direction: TypeAlias = Literal["both", "past", "future"]
Span: TypeAlias = Duration | float
Rule: TypeAlias = tuple[str, int, int | None, NDArray[np.int64] | None]
"""The kind, the penetrable samples, and the span: in rows, or as the earliest row each may see."""

KINDS = ("natural", "horizontal")
DIRECTIONS = ("both", "past", "future")

_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9, "h": 3600 * 10**9}
_NANOSECONDS |= {"d": 24 * _NANOSECONDS["h"], "w": 168 * _NANOSECONDS["h"]}


def timeline(times: Any, rows: int, spacing: Spacing | None) -> tuple[Times | None, Clock]:
    """Check the times that come beside an array of values."""
    if times is None and spacing is None:
        return None, ROWS
    check_choice("spacing", spacing, SPACINGS)
    times = None if times is None else as_times(times)
    if times is not None and len(times) != rows:
        raise InputError(f"there are {len(times):,} times for {rows:,} values. Give one for each.")
    return times, clock_of(times, spacing)


def rule_of(
    kind: Kind,
    penetrable: int = 0,
    max_span: Span | None = None,
    times: Times | None = None,
    stretches: NDArray[np.int64] | None = None,
) -> Rule:
    """`stretches` are the bounds of series that are stacked in the rows."""
    check_choice("kind", kind, KINDS)
    if type(penetrable) is not int or penetrable:  # the check takes as long as a short series
        penetrable = check_count("penetrable", penetrable, 0, limits.PENETRABLE)
    span = None if max_span is None else span_of(max_span)
    if span is None or isinstance(span, int):
        return kind, penetrable, span, None
    if times is None:
        raise InputError(
            f"max_span={max_span!r} is a time, so it needs times. An integer counts samples."
        )
    ticks, cutoffs = reach(times, span)
    bounds = np.array([[0, len(ticks)]]) if stretches is None else np.ascontiguousarray(stretches)
    return kind, penetrable, None, _core.earliest_rows(ticks, cutoffs, bounds)


def span_of(max_span: Span) -> int | float | str:
    """A number of samples, a length in numeric times, or a duration."""
    if isinstance(max_span, float | np.floating) and 0 < max_span < np.inf:
        return float(max_span)
    return spelled("max_span", max_span)  # type: ignore[arg-type]


def reach(times: Times, span: float | str) -> tuple[NDArray[Any], NDArray[Any]]:
    """The times as numbers, and for each the earliest that lies within `span` of it."""
    temporal = isinstance(times, pl.Series) and times.dtype.is_temporal()
    if temporal != isinstance(span, str):
        wanted = "a duration, such as '30d'" if temporal else "a float in the units of the times"
        raise InputError(f"max_span must be a number of samples or {wanted}, not {span!r}.")
    ticks = ticks_of(times)
    if isinstance(span, str):
        assert isinstance(times, pl.Series)
        terms = re.findall(r"(\d+)([a-z]+)", span)
        if any(unit not in _NANOSECONDS for _, unit in terms):
            return _calendar_reach(times, span)
        tick = "d" if times.dtype == pl.Date else getattr(times.dtype, "time_unit", "ns")
        span = sum(int(count) * _NANOSECONDS[unit] for count, unit in terms) // _NANOSECONDS[tick]
    if ticks.dtype.kind == "i":
        step = min(int(span), 2**63 - 1)
        return ticks, np.maximum(ticks, -(2**63) + step) - step
    # An edge exactly as long as the span stays, however its ends were rounded.
    return ticks, ticks - span - 4 * np.spacing(np.abs(ticks) + span)


def _calendar_reach(times: pl.Series, span: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """Like `reach`, for a span with months or years, whose length varies."""
    require_polars()
    if times.dtype == pl.Date:
        times = times.cast(pl.Datetime("ms"))
    elif times.dtype != pl.Datetime:
        times = times.cast(pl.Duration("ns")).to_physical().cast(pl.Datetime("ns"))
    if getattr(times.dtype, "time_zone", None):
        times = times.dt.convert_time_zone("UTC")
    return ticks_of(times), ticks_of(times.dt.offset_by(f"-{span}"))
