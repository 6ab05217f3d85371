"""Past degrees of live data."""

import threading
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError, check_choice, listing
from visiplex.base.limits import check_samples
from visiplex.inputs.convert import library_of
from visiplex.inputs.times import SPACINGS, Spacing
from visiplex.inputs.values import Values, as_column, as_values
from visiplex.series.columns import columns_of, converted
from visiplex.series.rule import Kind, Span, rule_of, span_of
from visiplex.series.stream_times import PastTimes, joined

_FORMAT = 1
"""The version of a pickled stream. tests/series/saved holds a sample of each."""


class Stream:
    """Gives each new sample its past degree, as `degrees(..., direction="past")` would.

    It follows one series, or one in each column of 2-D pushes. With `max_span` its memory is
    bounded. The options are those of `degrees`. Pickle it to resume later.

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
        self._names: list[str] | None = None
        self._past: PastTimes | None = None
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
        Columns of a frame or a dict are matched by name, and their degrees come in their order.
        Either every push has times or none has. A push that fails leaves the stream as it was.
        """
        with self._lock:
            if self._plain and times is None and isinstance(values, float):
                out = np.empty(1, np.int32)
                out[0] = self._core.push_one(values)  # type: ignore[union-attr]
                return out
            return self._push(values, times)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            kind, penetrable, rows, _ = self._rule
            span = rows or self._duration
            return {
                "format": _FORMAT,
                "options": (kind, penetrable, span, self._spacing),
                "names": self._names,
                "times": None if self._past is None else vars(self._past),
                "series": [] if self._core is None else self._core.save(),
                "earliest": None if self._core is None else self._core.earliest,
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("format") != _FORMAT:
            raise InputError(
                f"this stream was saved in format {state.get('format')}, and this version of "
                f"visiplex reads format {_FORMAT}. Upgrade visiplex."
            )
        kind, penetrable, span, spacing = state["options"]
        Stream.__init__(self, kind, penetrable=penetrable, max_span=span, spacing=spacing)
        self._names, self._series = state["names"], len(state["series"])
        self._past = None if state["times"] is None else PastTimes(**state["times"])
        if self._series:
            self._core = _core.Streams.resume((*self._rule[:3], state["earliest"]), state["series"])

    def _push(self, values: Any, times: Any) -> NDArray[np.int32]:
        names, blocks, shape = self._read(values)
        if 0 in shape:
            return np.zeros(shape, np.int32)
        rows = len(blocks[0][0])
        series = sum(array.size for array, _ in blocks) // rows
        places = self._places(names, series)
        check_samples(len(self) + rows)
        if len(self) and (times is None) != (self._past is None):
            raise InputError("either every push has times, or none has.")
        past = ticks = earliest = None
        if times is not None:
            past, ticks, earliest = joined(
                self._past, _listed(times), rows, self._spacing, self._duration
            )
        elif self._duration is not None:
            raise InputError(f"max_span={self._duration!r} is a time, so each push needs times.")
        core = self._core or _core.Streams(self._rule, series)
        out = np.zeros(rows * series, np.int32)
        blocks = blocks if places is None else [blocks[place] for place in places]
        core.push([(*block, ticks) for block in blocks], earliest, out)
        self._core, self._series, self._past = core, series, past
        self._names, self._plain = self._names or names, series == 1 and past is None
        if places is not None:
            out = out.reshape(series, rows)[np.argsort(places)].ravel()
        return out.reshape(shape, order="F")

    def _read(self, values: Any) -> tuple[list[str] | None, list[Values], tuple[int, ...]]:
        """The names of a push, its values with a row a time, and the shape of its degrees."""
        columns = columns_of(values)
        if columns is None and self._series > 1 and self._names and _is_named_row(values):
            columns = [(str(name), value) for name, value in values.items()]
        if columns:
            blocks = converted(columns, lambda column: _unshifted(_listed(column)))
            shape = (len(blocks[0][0]),) * _is_sequence(columns[0][1]) + (len(blocks),)
            return [name for name, _ in columns], blocks, shape
        array, mask = _unshifted(_listed(values) if columns is None else [])
        if array.ndim == 1 and self._series > 1:
            return None, [(array[None], None if mask is None else mask[None])], array.shape
        return None, [(array, mask)], array.shape

    def _places(self, names: list[str] | None, series: int) -> list[int] | None:
        """Where each of the stream's series is in a push. None if they come in its own order."""
        ours = self._names
        if names is None or ours is None or names == ours:
            if self._series not in (0, series):
                raise InputError(
                    f"the stream follows {self._series} series, and this push has {series}."
                )
            return None
        places = {name: place for place, name in enumerate(names)}
        if len(places) < len(names) or sorted(places) != sorted(ours):
            odd = sorted(set(names) ^ set(ours)) or names
            raise InputError(
                f"the stream follows {listing(ours)}, and this push differs in {listing(odd)}. "
                "Give each once, with NaN where it has no value."
            )
        return [places[name] for name in ours]


def _is_named_row(values: Any) -> bool:
    """Whether this is a row of a pandas frame, and no column of numbered rows."""
    index = getattr(values, "index", None) if library_of(values) == "pandas" else None
    return index is not None and type(index).__name__ != "RangeIndex"


def _listed(values: Any) -> Any:
    return values if _is_sequence(values) else [values]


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
