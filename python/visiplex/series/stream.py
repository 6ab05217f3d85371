"""Past degrees of live data."""

import copy
import threading
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError, check_choice
from visiplex.base.limits import check_samples
from visiplex.inputs.table import Samples
from visiplex.inputs.times import SPACINGS, Spacing, Times, as_times, clock_of, is_dated, ticks_of
from visiplex.inputs.values import Values, as_column, as_values
from visiplex.series.rule import Kind, Span, reach, rule_of, span_of, timeline


@dataclass(frozen=True)
class _Push:
    samples: Samples
    times: Times | None = None
    earliest: NDArray[np.int64] | None = None  # with a span in time, the first row each may see

    def feed(self, core: _core.Streams) -> NDArray[np.int32]:
        out = np.zeros(self.samples[0].size, np.int32)
        core.push(self.samples, self.earliest, out)
        return out

    def at(self, ticks: NDArray[Any] | None) -> "_Push":
        return replace(self, samples=(*self.samples[:2], ticks))


@dataclass(frozen=True)
class _Past:
    """What a stream remembers of its times."""

    last: Times
    # With a span in time: the ticks still within it, and the row of the first.
    recent: NDArray[Any] | None = None
    first_recent: int = 0
    # While the stamps may be monthly: every push, to replay once they turn out otherwise.
    undecided: tuple[_Push, ...] = ()
    spacing: Spacing = "time"


class Stream:
    """Gives each new sample its past degree, as `degrees(..., direction="past")` would.

    It follows one series, or one in each column of 2-D pushes. With `max_span` its memory is
    bounded. The options are those of `degrees`.

    >>> stream = Stream()
    >>> stream.push([5, 2, 4]).tolist(), stream.push(6.0).tolist()
    ([0, 1, 2], [2])
    """

    def __init__(
        self,
        kind: Kind = "natural",
        *,
        penetrable: int = 0,
        max_span: Span | None = None,
        spacing: Spacing | None = None,
    ) -> None:
        check_choice("spacing", spacing, SPACINGS)
        span = None if max_span is None else span_of(max_span)
        self._duration = None if isinstance(span, int) else span
        rule = rule_of(kind, penetrable, span if isinstance(span, int) else None)
        self._rule = rule if self._duration is None else (*rule[:3], np.zeros(0, np.int64))
        self._spacing = spacing
        self._core: _core.Streams | None = None
        self._series = 0
        self._past: _Past | None = None
        self._plain = False  # one series with no times, and a value already in
        self._lock = threading.Lock()

    def __len__(self) -> int:
        """The rows pushed so far."""
        return 0 if self._core is None else self._core.rows

    def __repr__(self) -> str:
        return (
            f"Stream of {self._series or 'no'} series, {self._rule[0]}: {len(self):,} rows so far"
        )

    def push(self, values: Any, times: Any = None) -> NDArray[np.int32]:
        """Take one sample or many, and return their past degrees as an array of the same shape.

        A push of many series is rows × series; after the first, one row may come as a flat list.
        Either every push has times or none has. A push that fails leaves the stream as it was.
        """
        with self._lock:
            if self._plain and times is None and isinstance(values, float):
                out = np.empty(1, np.int32)
                out[0] = self._core.push_one(values)  # type: ignore[union-attr]
                return out
            return self._push(values, times)

    def _push(self, values: Any, times: Any) -> NDArray[np.int32]:
        array, mask = _unshifted(values if _is_sequence(values) else [values])
        shape = array.shape
        if array.ndim == 1 and self._series > 1 and len(array):
            array, mask = array[None], None if mask is None else mask[None]
        if not array.size:
            return np.zeros(shape, np.int32)
        series = array.size // len(array)
        if self._series not in (0, series):
            raise InputError(
                f"the stream follows {self._series} series, and this push has {series}."
            )
        check_samples(len(self) + len(array))
        if len(self) and (times is None) != (self._past is None):
            raise InputError("either every push has times, or none has.")
        core, push, past = (
            self._core or _core.Streams(self._rule, series),
            _Push((array, mask, None)),
            None,
        )
        if times is not None:
            push, past = self._timed(push, times)
            dated = self._spacing is None and is_dated(push.times)
            if (dated or self._spacing == "months") and (
                self._past is None or self._past.undecided
            ):
                core, push, past = self._by_calendar(core, push, past)
        elif self._duration is not None:
            raise InputError(f"max_span={self._duration!r} is a time, so each push needs times.")
        out = push.feed(core)
        self._core, self._series, self._past = core, series, past
        self._plain = series == 1 and past is None
        return out.reshape(shape, order="F")

    def _timed(self, push: _Push, times: Any) -> tuple[_Push, _Past]:
        before = self._past
        stamps = _like(as_times(times if _is_sequence(times) else [times]), before)
        spacing: Spacing = "rows" if self._spacing == "rows" else "time"
        ticks = timeline(stamps, len(push.samples[0]), spacing)[1].ticks
        if before is not None and ticks is not None and ticks[0] <= ticks_of(before.last)[0]:
            raise InputError(
                f"times must rise, but {stamps[0]} is not after {before.last[0]}, pushed before."
            )
        push, past = replace(push.at(ticks), times=stamps), _Past(copy.copy(stamps[-1:]))
        if self._duration is None:
            return push, past
        recent, cutoffs = reach(stamps, self._duration)
        first = 0
        if before is not None and before.recent is not None:
            first, recent = before.first_recent, np.concatenate([before.recent, recent])
        earliest = first + np.searchsorted(recent, cutoffs)
        past = replace(
            past, recent=recent[earliest[-1] - first :].copy(), first_recent=int(earliest[-1])
        )
        return replace(push, earliest=earliest), past

    def _by_calendar(
        self, core: _core.Streams, push: _Push, past: _Past
    ) -> tuple[_core.Streams, _Push, _Past]:
        """Count in months for as long as a batch of all the samples so far would."""
        earlier = self._past.undecided if self._past else ()
        clock = clock_of(pl.concat(pl.Series(one.times) for one in (*earlier, push)), self._spacing)
        assert clock.ticks is not None
        if self._past and clock.spacing != self._past.spacing:
            core = _core.Streams(self._rule, self._series)
            for one in earlier:
                one.at(clock.ticks[core.rows :][: len(one.samples[0])]).feed(core)
        if clock.spacing == "months" or len(clock.ticks) == 1:
            past = replace(past, undecided=(*earlier, copy.deepcopy(push)), spacing=clock.spacing)
        return core, push.at(clock.ticks[core.rows :]), past


def _is_sequence(values: Any) -> bool:
    return (
        hasattr(values, "__len__")
        and getattr(values, "ndim", 1) > 0
        and not isinstance(values, str)
    )


def _unshifted(values: Any) -> Values:
    """Like `as_values`, which may shift or scale integers by what other pushes do not share."""
    column = as_column(values)
    if column is not None and (column.dtype.is_decimal() or column.dtype in (pl.UInt64, pl.Int128)):
        values, column = column.to_list(), None
    array, mask = as_values(values)
    if array.dtype == np.int64 and array is not values and column is None:
        changed = np.asarray(values, dtype=object) != array
        if (changed if mask is None else changed & ~mask).any():
            raise InputError("a stream takes integers that fit int64. Subtract a constant first.")
    return array, mask


def _like(stamps: Times, before: _Past | None) -> Times:
    """New times in the type of the earlier ones, if that loses nothing."""
    if before is None:
        return stamps
    old, new = (
        t.dtype if isinstance(t, pl.Series) and t.dtype.is_temporal() else None
        for t in (before.last, stamps)
    )
    if old == new:
        return stamps
    if old is not None and new is not None and isinstance(stamps, pl.Series):
        zoned = [getattr(dtype, "time_zone", None) is not None for dtype in (old, new)]
        if zoned[0] == zoned[1] and (stamps.cast(old).cast(new) == stamps).all():
            return stamps.cast(old)
    raise InputError(f"the times so far are {old or 'numbers'}, and these are {new or 'numbers'}.")
