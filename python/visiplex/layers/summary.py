"""The figures of a study as frames."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import listing
from visiplex.base.results import counted
from visiplex.inputs.windows import Windows, stretches
from visiplex.layers.checks import constant_note
from visiplex.layers.layer_graph import BACKBONE
from visiplex.layers.study import Figures

MEASURES = {
    "edge_overlap": ("edge_overlap",),
    "symbolic": ("symbolic",),
    "backbone": BACKBONE,
    "correlation": ("correlation",),
}
_ENOUGH_CYCLES = 8
_COUNTS = ("rows", "stale", "layers", "hub_degree", "regime", "K")


def summary_of(
    windows: Windows, found: Figures, names: list[str], measures: Sequence[str], smooth: int
) -> pl.DataFrame:
    """`names` are sorted."""
    excess = found["information"] - found["chance"]
    figures = found | {"excess": excess, "regime": _regimes(excess, found, windows.bounds)}

    def column(name: str) -> pl.Series:
        values = pl.Series(name, figures[name], nan_to_null=True)
        return values.cast(pl.Int64) if name in _COUNTS else values

    smoothed = column("excess").rolling_mean(min(smooth, len(windows)), min_samples=1)
    return pl.DataFrame(
        [
            windows.start.alias("start"),
            windows.end.alias("end"),
            *map(column, ("rows", "stale", "layers", "information", "chance", "excess")),
            smoothed.alias("smoothed"),
            pl.Series("hub", names).gather(column("hub").cast(pl.UInt32)),
            *map(column, ("hub_degree", "low", "high", "p_value", "regime")),
            pl.Series("complete", windows.complete),
            column("coverage"),
            *(column(name) for measure in measures for name in MEASURES[measure]),
        ]
    )


def _regimes(
    excess: NDArray[np.float64], found: Figures, bounds: NDArray[np.int64]
) -> NDArray[np.float64]:
    known, regimes = ~np.isnan(excess), np.full(len(excess), np.nan)
    overlap = np.diff(bounds[known]).sum() / np.diff(stretches(bounds[known])).sum()
    errors, rows = found["error"][known], found["rows"][known]
    regimes[known] = 1 + _core.regimes(excess[known], errors, rows, overlap)
    return regimes


def regimes_of(summary: pl.DataFrame, trailing: bool) -> pl.DataFrame:
    regimes = (
        summary.drop_nulls("regime")
        .group_by("regime", maintain_order=True)
        .agg(
            pl.first("start"),
            pl.last("end"),
            windows=pl.len().cast(pl.Int64),
            excess=pl.mean("excess"),
        )
    )
    if not trailing:
        return regimes
    # Trailing windows reach back into the regime before, so one starts where the other ends.
    return regimes.with_columns(start=pl.max_horizontal("start", pl.col("end").shift()))


def never_varying(found: Figures) -> NDArray[np.bool_]:
    """The series that are constant in each window in which they have enough values."""
    whole, paused, constant, _ = found["treatments"].T
    return np.asarray((constant > 0) & (whole + paused == 0))


def notes_on(found: Figures, names: list[str], rows_after: int) -> list[str]:
    """What the study left out. rows_after: those that come after the last window."""
    _, paused, constant, _ = found["treatments"].T
    dropped, notes = never_varying(found), []

    def chosen(mask: NDArray[np.bool_]) -> list[str]:
        return [names[k] for k in np.flatnonzero(mask)]

    if dropped.any():
        notes.append(constant_note(chosen(dropped)))
    if some := chosen((constant > 0) & ~dropped):
        notes.append(f"Left out of the windows in which they are constant: {listing(some)}.")
    if some := chosen(paused > 0):
        notes.append(
            f"Repeated values that look like a closed market or a halt were left out of "
            f"{listing(some)}. keep_stale=True keeps them."
        )
    if short := int((found["cycles"] < _ENOUGH_CYCLES).sum()):
        notes.append(
            f"In {counted(short, 'window')} the series share a day, week or year that repeats "
            f"fewer than {_ENOUGH_CYCLES} times. It cannot be told from dependence there, so the "
            "excess is too low. Use longer windows, or transform='anomaly'."
        )
    if rows_after:
        notes.append(
            f"No window holds the last {counted(rows_after, 'row')}, as their step is unfinished."
        )
    return notes
