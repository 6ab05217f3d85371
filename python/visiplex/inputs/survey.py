"""Finds the times and the series of stored data, without holding more than those."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.inputs.arrange import Arrangement
from visiplex.inputs.bars import bar_ends
from visiplex.inputs.order import is_in_order, order_across_clock_changes
from visiplex.inputs.rows import Rows, check_dated, checked_times, labels_of, unlabelled
from visiplex.inputs.sample import collect, unreadable
from visiplex.inputs.stored import Blocks, Stored

_BATCH_ROWS = 1 << 20
_BLOCK_ROWS = 1 << 14
# About so many stored values lie between two cuts.
_PIECE_VALUES = 4_000_000


def survey(
    frame: pl.LazyFrame, rows: int, arrangement: Arrangement, is_file: bool
) -> tuple[Stored, pl.Series | None]:
    """The stored data, and the times that it has once it is arranged."""
    layout, bar = arrangement.layout, arrangement.bar
    piece = max(_PIECE_VALUES // len(layout.columns), 1)
    stored = Stored(frame, arrangement, layout.values, True, np.arange(piece, rows, piece))
    if layout.time is None:
        return stored, None if bar is None else bar_ends(None, bar)
    every = None
    if layout.by is not None:
        stored = _with_series(stored)
    elif bar is None:
        every = collect(frame.select(layout.time)).to_series().rechunk()
        if not every.has_nulls() and _is_arranged(checked_times(every), arrangement.keep_repeats):
            return stored, every
    times, blocks, drawn = _distinct_times(stored)
    if every is not None and arrangement.keep_repeats:
        times = every.drop_nulls().sort()
    # A query need not give its rows in the same order twice, so only a file's can be skipped.
    cuts = np.unique(np.sort(drawn)[:: max(piece * len(drawn) // rows, 1)][1:])
    return replace(stored, in_order=False, cuts=cuts, blocks=blocks if is_file else None), times


def _is_arranged(times: pl.Series, keep_repeats: bool) -> bool:
    rows = Rows(times.to_frame(), times)
    if is_in_order(rows) or (keep_repeats and times.is_sorted()):
        return True
    order = order_across_clock_changes(rows) if keep_repeats else None
    return order is not None and order[0] == 0


def _with_series(stored: Stored) -> Stored:
    frame, layout = stored.frame, stored.arrangement.layout
    assert layout.by is not None
    assert layout.time is not None
    found = collect(frame.group_by(layout.by).agg(pl.col(layout.time).min().to_physical()))
    if found[layout.by].has_nulls():
        row = collect(frame.select(pl.col(layout.by).is_null().arg_true().first())).item()
        raise unlabelled(layout.by, row)
    labels = labels_of(found[layout.by])
    names = stored.arrangement.keywords.series(labels.texts, frame.collect_schema().names())
    texts = found[layout.by].cast(pl.String)
    debuts = dict(zip(texts, found[layout.time].fill_null(0), strict=True))
    used = found[layout.by].filter(texts.is_in(names)) if len(names) < found.height else None
    return replace(stored, names=names, labels=used, debuts=debuts)


def _distinct_times(stored: Stored) -> tuple[pl.Series, Blocks, NDArray[Any]]:
    """The sorted times of the rows or their bars, the blocks, and the times of some rows."""
    layout, bar = stored.arrangement.layout, stored.arrangement.bar
    assert layout.time is not None
    empty = pl.Series(layout.time, dtype=stored.frame.collect_schema()[layout.time])
    nothing = _numbers(empty if bar is None else (empty := bar_ends(empty, bar)))
    known, drawn = [nothing], [nothing]
    blocks: list[tuple[NDArray[Any], ...]] = [(np.zeros(0, np.int64),) * 2 + (nothing,) * 2]
    for rows, times in _dated_rows(stored):
        ticks, firsts = _numbers(times), np.arange(0, len(times), _BLOCK_ROWS)
        ends = rows[np.append(firsts[1:], len(rows)) - 1] + 1
        spans = (reduce.reduceat(ticks, firsts) for reduce in (np.minimum, np.maximum))
        blocks.append((rows[firsts], ends, *spans))
        times = times if bar is None else bar_ends(times, bar)
        drawn.append(_numbers(times)[:: _BLOCK_ROWS // 16 + 1].copy())
        known = _merged(known, _numbers(times))
    distinct = pl.Series(layout.time, np.concatenate(known)).cast(empty.dtype)
    return distinct, Blocks(*map(np.concatenate, zip(*blocks, strict=True))), np.concatenate(drawn)


def _dated_rows(stored: Stored) -> Iterator[tuple[NDArray[np.int64], pl.Series]]:
    """A batch at a time, the numbers and the times of the rows that are used."""
    layout, start = stored.arrangement.layout, 0
    assert layout.time is not None
    time, checked = pl.col(layout.time), False
    used = (
        pl.lit(True)
        if stored.labels is None
        else pl.col(layout.columns[1]).is_in(stored.labels.implode())
    )
    query = stored.frame.select(time, (used & time.is_not_null()).alias(f"{layout.time} used"))
    try:
        for times, kept in query.collect_batches(chunk_size=_BATCH_ROWS, engine="streaming"):
            if times.has_nulls() and not checked:
                check_dated(stored.frame, layout)
                checked = True
            if len(rows := start + np.flatnonzero(kept.to_numpy())):
                yield rows, checked_times(times.filter(kept).rechunk())
            start += len(times)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise unreadable(error) from error


def _numbers(times: pl.Series) -> NDArray[Any]:
    return times.to_physical().to_numpy()


def _merged(known: list[NDArray[Any]], ticks: NDArray[Any]) -> list[NDArray[Any]]:
    """Add to rising pieces the ticks that they lack. Later ones need no copy of the earlier."""
    ticks = ticks if (ticks[1:] >= ticks[:-1]).all() else np.sort(ticks)
    ticks = ticks[np.append(True, ticks[1:] != ticks[:-1])]
    if not len(known[-1]) or ticks[0] >= known[-1][-1]:
        later = ticks[1:] if len(known[-1]) and ticks[0] == known[-1][-1] else ticks
        return [*known, later] if len(later) else known
    whole = known[0] if len(known) == 1 else np.concatenate(known)
    known.clear()
    places = np.searchsorted(whole, ticks)
    fresh = whole[np.minimum(places, len(whole) - 1)] != ticks
    return [np.insert(whole, places[fresh], ticks[fresh]) if fresh.any() else whole]
