"""Sorts rows by series and by time, with one row for each time of each series."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError
from visiplex.inputs.rows import Labels, Rows
from visiplex.inputs.times import first_disorder, sort_keys

# The hours of the night to which clocks are set back somewhere.
_NIGHT = (23, 0, 1, 2, 3)


def in_order(rows: Rows, keep_repeats: bool) -> Rows:
    """A row that is repeated with the same values counts once, unless repeats are kept."""
    if is_in_order(rows):
        return rows
    if keep_repeats and (order := order_across_clock_changes(rows)) is not None:
        return rows.take(order)
    rows = sorted_rows(rows)
    return rows if keep_repeats or is_in_order(rows) else _without_repeats(rows)


def is_in_order(rows: Rows) -> bool:
    """Whether the series follow one another, and the times of each rise."""
    if rows.labels is not None and (rows.labels.codes[1:] < rows.labels.codes[:-1]).any():
        return False
    return rows.times is None or first_disorder(sort_keys(rows.times), rows.starts) is None


def sorted_rows(rows: Rows) -> Rows:
    """Rows of the same series and time keep their order."""
    keys = None if rows.times is None else sort_keys(rows.times)
    order = row_order(rows.values.height, rows.labels, keys)
    return rows if (order[1:] > order[:-1]).all() else rows.take(order)


def row_order(
    count: int, labels: Labels | None, keys: NDArray[np.int64] | None
) -> NDArray[np.uint32]:
    order = np.empty(count, np.uint32)
    codes = np.zeros(count, np.uint32) if labels is None else labels.codes
    _core.sort_rows(codes, 1 if labels is None else len(labels.names), keys, order)
    return order


def order_across_clock_changes(rows: Rows) -> NDArray[np.uint32] | None:
    """The order of rows whose local times are sorted but for the hour that autumn repeats.

    Sorting those would shuffle the two hours together. The newest row may come first.
    """
    times = rows.times
    if times is None or not isinstance(times.dtype, pl.Datetime) or times.dtype.time_zone:
        return None
    stored = row_order(len(times), rows.labels, None)
    series = np.zeros(len(times), np.uint32) if rows.labels is None else rows.labels.codes[stored]
    each_reversed = stored[::-1][np.argsort(series[::-1], kind="stable")]
    for order in (stored, each_reversed):
        stamps = times.to_numpy()[order]
        back = np.flatnonzero((stamps[1:] < stamps[:-1]) & (series[1:] == series[:-1]))
        before, after = stamps[back], stamps[back + 1]
        nightly = np.isin(after.astype("M8[h]").view(np.int64) % 24, _NIGHT)
        rare = (np.diff(after) > np.timedelta64(30, "D")) | (np.diff(series[back]) > 0)
        short = before - after <= np.timedelta64(1, "h")
        if len(back) and (short & nightly).all() and rare.all():
            return order
    return None


def run_starts(rows: Rows) -> NDArray[np.bool_]:
    """Whether each of sorted rows is the first of its series and time."""
    assert rows.times is not None
    keys = sort_keys(rows.times)
    first = np.ones(len(keys), bool)
    first[1:] = keys[1:] != keys[:-1]
    if (starts := rows.starts) is not None:
        first[starts] = True
    return first


def _without_repeats(rows: Rows) -> Rows:
    first = run_starts(rows)
    repeats = np.flatnonzero(~first)
    these, those = rows.values[repeats], rows.values[repeats - 1]
    if these.equals(those):
        return rows.take(np.flatnonzero(first))
    differs = np.any([a.ne_missing(b).to_numpy() for a, b in zip(these, those, strict=True)], 0)
    row = int(repeats[differs.argmax()])
    assert rows.times is not None
    if rows.labels is not None:
        name = rows.labels.names[int(rows.labels.codes[row])]
        raise InputError(
            f"the time {rows.times[row]} is repeated for {name!r}, with other values. Drop or "
            "average the repeated rows. For ticks, snapshots takes resample=, such as '1m'."
        )
    raise InputError(
        f"the time {rows.times[row]} is repeated, with other values. For a long table, name the "
        "column of series with by=. To keep such rows in their order, pass spacing='rows'."
    )
