"""The options that define a graph, checked and in the form that the kernels read."""

from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base import limits
from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.inputs.times import SPACINGS, Clock, Spacing, Times, as_times, clock_of, ticks_of
from visiplex.inputs.windows import Duration, spelled

Kind: TypeAlias = Literal["natural", "horizontal"]
Direction: TypeAlias = Literal["both", "past", "future"]
Span: TypeAlias = Duration | float
Rule: TypeAlias = tuple[str, int, int | None, NDArray[np.int64] | None]
"""The kind, the penetrable samples, and the span: in rows, or as the earliest row each may see."""

KINDS = ("natural", "horizontal")
DIRECTIONS = ("both", "past", "future")


def timeline(times: Any, rows: int, spacing: Spacing | None) -> tuple[Times | None, Clock]:
    """Check the times that come beside an array of values."""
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
    penetrable = check_count("penetrable", penetrable, 0, limits.PENETRABLE)
    span = None if max_span is None else span_of(max_span)
    if span is None or isinstance(span, int):
        return kind, penetrable, span, None
    if times is None:
        raise InputError(
            f"max_span={max_span!r} is a time, so it needs times. An integer counts samples."
        )
    ticks, cutoffs = reach(times, span)
    bounds = [(0, len(ticks))] if stretches is None else stretches.tolist()
    earliest = [a + np.searchsorted(ticks[a:b], cutoffs[a:b]) for a, b in bounds]
    return kind, penetrable, None, np.concatenate([np.zeros(0, np.int64), *earliest])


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
    if not isinstance(span, str):
        ticks = ticks_of(times)
        if ticks.dtype.kind == "i":
            step = min(int(span), 2**62)
            return ticks, np.maximum(ticks, -(2**63) + step) - step
        # An edge exactly as long as the span stays, however its ends were rounded.
        return ticks, ticks - span - 4 * np.spacing(np.abs(ticks) + span)
    assert isinstance(times, pl.Series)
    if times.dtype == pl.Date:
        times = times.cast(pl.Datetime("ms"))
    elif times.dtype != pl.Datetime:
        times = times.cast(pl.Duration("ns")).to_physical().cast(pl.Datetime("ns"))
    if getattr(times.dtype, "time_zone", None):
        times = times.dt.convert_time_zone("UTC")
    return ticks_of(times), ticks_of(times.dt.offset_by(f"-{span}"))
