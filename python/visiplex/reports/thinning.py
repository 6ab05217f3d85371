"""Long series as short lines that look the same."""

from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from visiplex.reports.canvas import Floats, Panel, Rows
from visiplex.reports.timeline import TimeAxis

POINTS = 6000


def thinned(times: Floats, values: Floats, points: int = POINTS) -> Rows:
    """At most `points` places: the ends, and the lowest and highest value of each stretch."""
    if len(values) <= points:
        return np.arange(len(values))
    # Stretches are short both in time and in rows, so uneven times lose neither bursts nor lulls.
    by_time = np.searchsorted(times, np.linspace(times[0], times[-1], points // 4))
    by_rows = np.linspace(0, len(values), points // 4).astype(np.intp)
    kept = [0, len(values) - 1]
    for start, end in pairwise(np.union1d(by_time, by_rows).tolist()):
        kept += [start + int(values[start:end].argmin()), start + int(values[start:end].argmax())]
    return np.unique(kept)


def draw_line(
    panel: Panel,
    name: str,
    axis: TimeAxis,
    times: pl.Series,
    values: Floats,
    *,
    points: int = POINTS,
    through: Rows | None = None,
    **trace: Any,
) -> Rows:
    """Draw a thinned line that passes `through` some rows, and breaks at long gaps.

    Returns the rows that it kept.
    """
    numbers, missing = axis.numbers(times), np.isnan(values)
    if missing.any():
        rows = np.flatnonzero(~missing)
        rows = rows[thinned(numbers[rows], values[rows], points)]
    else:
        rows = thinned(numbers, values, points)
    if through is not None:
        rows = np.union1d(rows, through)
    steps = np.diff(numbers[rows])
    usual = 8 * np.median(steps) if len(steps) else 0
    gaps = np.flatnonzero(steps > max(usual, np.ptp(axis.limits) * max(0.01, 10 / points))) + 1
    x = axis.places(times.gather(np.insert(rows, gaps, rows[gaps])))
    panel.draw(name, x, np.insert(values[rows], gaps, np.nan), **trace)
    return rows
