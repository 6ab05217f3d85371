"""What may be done to a series before its graph is built."""

import itertools
from typing import Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError
from visiplex.inputs.frames import from_lines
from visiplex.inputs.seasons import fit_seasons
from visiplex.inputs.times import Spacing
from visiplex.inputs.values import check_finite, column_values

Transform: TypeAlias = Literal["log", "diff", "log_return", "anomaly"]
TRANSFORMS = (None, "log", "diff", "log_return", "anomaly")
STEPS = ("diff", "log_return")
_SEASONAL_ROWS = 500_000


def transformed(
    values: pl.DataFrame,
    transform: Transform,
    times: pl.Series | None,
    spacing: Spacing,
    starts: NDArray[np.int64] | None = None,
) -> pl.DataFrame:
    """A step is taken from the last value that is there, so the first value has none.

    starts: the first rows of stacked series.
    """
    if transform == "anomaly":
        check_finite(values, times)
        if starts is None or times is None or not len(starts):
            return _anomalies(values, times, spacing)
        series = itertools.starmap(slice, itertools.pairwise([*starts.tolist(), values.height]))
        return pl.concat(_anomalies(values[rows], times[rows], spacing) for rows in series)
    columns = values.get_columns()
    exact = [transform == "diff" and not column.dtype.is_float() for column in columns]
    floats = [_floats(column) for column, whole in zip(columns, exact, strict=True) if not whole]
    if transform == "diff":
        floats = [_widened(c, starts) if c.dtype == pl.Float32 else c for c in floats]
    lines = np.empty((len(floats), values.height))
    if (barred := _core.transform(floats, transform, starts, lines)) is not None:
        check_finite(values, times)
        column, row = values[floats[barred[0]].name], barred[1]
        raise InputError(
            f"transform={transform!r} needs values above zero, but {column.name!r} is "
            f"{column[row]} at {f'row {row}' if times is None else times[row]}."
        )
    if not any(exact):
        return from_lines(values.columns, lines)
    rest = iter(lines)
    return pl.DataFrame(
        [
            _exact_steps(column, starts) if whole else pl.Series(column.name, next(rest))
            for column, whole in zip(columns, exact, strict=True)
        ]
    )


def _floats(column: pl.Series) -> pl.Series:
    return column if isinstance(column.dtype, pl.Float64 | pl.Float32) else column.cast(pl.Float64)


def _widened(column: pl.Series, starts: NDArray[np.int64] | None) -> pl.Series:
    """Float32 values on their lattice. Its rounding is too coarse to be undone in their steps."""
    series = np.split(column_values(column)[0], [] if starts is None else starts[1:])
    restored = [_core.restored((values, None, None)) for values in series]
    return pl.Series(column.name, np.concatenate(restored))


def _exact_steps(column: pl.Series, starts: NDArray[np.int64] | None) -> pl.Series:
    """The differences of integers or decimals, which may be too large for floats themselves."""
    levels = column.alias("") if column.dtype.is_decimal() else column.alias("").cast(pl.Int128)
    present = levels.is_not_null().arg_true().to_numpy()
    places = np.searchsorted(present, [0] if starts is None else starts)
    firsts = present[places[places < len(present)]]
    steps = levels - levels.fill_null(strategy="forward").shift()
    narrow = steps.cast(pl.Float64 if column.dtype.is_decimal() else pl.Int64, strict=False)
    steps = narrow if narrow.null_count() == steps.null_count() else steps.cast(pl.Float64)
    return steps.scatter(np.unique(firsts), None).alias(column.name)


def seasonal_rows(count: int) -> NDArray[np.int64]:
    """The rows to which seasons are fitted: all, or of very many one from each equal stretch."""
    if count <= _SEASONAL_ROWS:
        return np.arange(count)
    edges = np.arange(_SEASONAL_ROWS + 1) * count // _SEASONAL_ROWS
    # Rows at even steps could all fall at one time of day.
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def _anomalies(values: pl.DataFrame, times: pl.Series | None, spacing: Spacing) -> pl.DataFrame:
    if times is not None and len(times) > _SEASONAL_ROWS:
        rows = seasonal_rows(len(times))
        return fit_seasons(values[rows], times.gather(rows), spacing).anomalies(values, times)
    seasons = fit_seasons(values, times, spacing)
    assert times is not None
    return seasons.anomalies(values, times)
