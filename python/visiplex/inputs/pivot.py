"""Lines up the series of a long table on their times, a column each."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError
from visiplex.inputs.convert import with_nulls
from visiplex.inputs.order import in_order, row_order
from visiplex.inputs.rows import Rows, factorized
from visiplex.inputs.times import sort_keys

_ADVICE = "Put them on common times with resample=, such as '1m' for ticks or '1d' for closes."
_SAMPLE_CELLS = 100_000
_LEAST_ROWS = 20
# A table with more cells than this, of which under a hundredth hold a value, is not built.
_SPARSE_CELLS = 10**9


def pivoted(rows: Rows, names: list[str], homes: dict[str, str] | None = None) -> Rows:
    """A column for each of `names`, taken from its column in `homes` if there are several."""
    assert rows.labels is not None
    slots, times = _slots(rows)
    length = np.bincount(rows.labels.codes).max(initial=0) if times is None else len(times)
    shape = (len(rows.labels.names), int(length))
    if shape[0] * shape[1] > max(_SPARSE_CELLS, 100 * len(slots)):
        raise InputError(
            f"the {shape[0]:,} series share few of their {shape[1]:,} times. {_ADVICE}"
        )
    lines = {}
    for column in rows.values:
        # Floats mark a gap with NaN. For other types, the cells say which row to take.
        floats = column.dtype in (pl.Float64, pl.Float32)
        given = column if floats else pl.Series(np.arange(len(column), dtype=np.int32))
        lines[column.name] = np.empty(shape, given.head(0).to_numpy().dtype)
        if _core.pivot(given, rows.labels.codes, slots, lines[column.name]):
            return pivoted(in_order(rows, keep_repeats=False), names, homes)
    places, columns = {name: k for k, name in enumerate(rows.labels.texts)}, []
    for name in names:
        home = rows.values.to_series() if homes is None else rows.values[homes[name]]
        line = lines[home.name][places[name]] if name in places else None
        if line is None:
            columns.append(home.clear(shape[1]).alias(name))
        elif line.dtype.kind == "f":
            columns.append(pl.Series(name, line))
        else:
            columns.append(home.gather(with_nulls("", line, line < 0)).alias(name))
    return Rows(pl.DataFrame(columns), times)


def _slots(rows: Rows) -> tuple[NDArray[np.uint32], pl.Series | None]:
    """The place of each row among the distinct times, and those. Without times, in its series."""
    assert rows.labels is not None
    if (times := rows.times) is not None:
        dated, slots = times.dtype.is_temporal(), np.empty(len(times), np.uint32)
        keys = times.to_physical().cast(pl.Int64) if dated else pl.Series(sort_keys(times))
        whole = dated or times.dtype.is_signed_integer()
        if whole and (grid := _core.rank_on_grid(keys, slots)) is not None:
            return slots, pl.Series(times.name, grid).cast(times.dtype)
        slots, firsts = factorized(keys)
        return slots, times.gather(firsts)
    codes = rows.labels.codes
    order, slots = row_order(len(codes), rows.labels, None), np.empty(len(codes), np.uint32)
    slots[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return slots, None


def check_shared_times(rows: Rows) -> None:
    """Refuse series whose times alternate and seldom meet. Such a pair has no rows to compare.

    A long table should be a sample, since all of its rows are looked at.
    """
    if rows.times is None or rows.values.is_empty():
        return
    if rows.labels is not None:
        _check_cells(rows.labels.codes, _slots(rows)[0], rows.labels.texts)
    elif rows.values.width > 1:
        count = max(_SAMPLE_CELLS // rows.values.width, 4 * _LEAST_ROWS)
        middle = rows.values.slice(max(rows.values.height - count, 0) // 2, count)
        present = ~np.isnan(middle.to_numpy().astype(np.float64, copy=False))
        if present.any() and not present.all():
            slots, series = np.nonzero(present)
            _check_cells(series, slots, middle.columns)


def _check_cells(series: NDArray[Any], slots: NDArray[Any], names: list[str]) -> None:
    """Compare each series with the fullest."""
    counts = np.bincount(series)
    fullest, its_times = counts.argmax(), np.zeros(slots.max() + 1, bool)
    its_times[slots[series == fullest]] = True
    shared, between = np.bincount(series, its_times[slots]), its_times.cumsum()[slots]
    for one in np.flatnonzero((counts >= _LEAST_ROWS) & (10 * shared < counts)):
        # Series of different years, or of markets that trade at different hours, seldom alternate.
        if 4 * len(np.unique(between[series == one])) > max(counts[one], 2 * _LEAST_ROWS):
            raise InputError(
                f"{names[one]!r} and {names[fullest]!r} share {'few' if shared[one] else 'no'} "
                f"times, though they cover the same span. {_ADVICE}"
            )
