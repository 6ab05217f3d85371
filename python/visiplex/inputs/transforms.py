"""What may be done to a series before its graph is built."""

from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError
from visiplex.inputs.times import Spacing, is_dated

Transform: TypeAlias = Literal["log", "diff", "log_return", "anomaly"]
TRANSFORMS = (None, "log", "diff", "log_return", "anomaly")


def transformed(
    column: pl.Series, transform: Transform, times: pl.Series | None, spacing: Spacing
) -> pl.Series:
    """A step is taken from the last value that is there, so the first value has none."""
    column = column.fill_nan(None) if column.dtype.is_float() else column
    if transform == "anomaly":
        return _anomaly(column.cast(pl.Float64), times, spacing)
    if transform != "diff" and (barred := (column <= 0).fill_null(False)).any():
        row = barred.arg_max() or 0
        raise InputError(
            f"transform={transform!r} needs values above zero, but {column.name!r} is "
            f"{column[row]} at {f'row {row}' if times is None else times[row]}."
        )
    if transform == "log":
        return column.cast(pl.Float64).log()
    present, rows = column.drop_nulls(), column.is_not_null().arg_true()
    if transform == "log_return":
        levels = present.cast(pl.Float64)
        steps = (levels / levels.shift()).log()[1:]
    elif column.dtype.is_float():
        steps = pl.Series(_float_steps(present.to_numpy()))
    else:
        steps = (present if column.dtype.is_decimal() else present.cast(pl.Int128)).diff()[1:]
        narrow = steps.cast(pl.Float64 if column.dtype.is_decimal() else pl.Int64, strict=False)
        steps = steps.cast(pl.Float64) if narrow.has_nulls() else narrow
    return (
        pl.Series(column.name, dtype=steps.dtype)
        .extend_constant(None, len(column))
        .scatter(rows[1:], steps)
    )


def _float_steps(values: NDArray[Any]) -> NDArray[np.float64]:
    """Differences in which equal steps are equal. Plain subtraction splits them by rounding."""
    wide, precision = values.astype(np.float64), np.finfo(values.dtype).eps
    steps, size = np.diff(wide), np.abs(wide).max(initial=0.0)
    for places in range(16):
        if size * 10.0**places * precision > 0.5:
            break
        if all(
            (wide[part].round(places).astype(values.dtype) == values[part]).all()
            for part in (slice(64), slice(None))
        ):
            return np.diff(np.rint(wide * 10.0**places)) / 10.0**places
    # With no decimal grid, steps that differ only by the rounding of their ends become one.
    order = np.argsort(steps)
    ends = np.abs(wide[1:]) + np.abs(wide[:-1])
    resolution = np.abs(steps[steps != 0]).min(initial=size)
    blur = (2 * np.finfo(np.float64).eps * ends + 1e-9 * resolution)[order]
    apart = np.diff(steps[order], prepend=-np.inf) > blur + np.roll(blur, 1)
    steps[order] = steps[order][apart][np.cumsum(apart) - 1]
    return steps


def _anomaly(column: pl.Series, times: pl.Series | None, spacing: Spacing) -> pl.Series:
    if times is None or not is_dated(times):
        raise InputError("transform='anomaly' needs dates, to know each value's place in the year.")
    if len(times) and times.tail(1).dt.offset_by("-1y")[0] < times[0]:
        raise InputError(
            f"transform='anomaly' needs more than a year, but the times run from {times[0]} "
            f"to {times[-1]}."
        )
    month, day = times.dt.month().cast(pl.Int32), times.dt.day()
    # 29 February has too few years for a mean of its own.
    slot = month if spacing == "months" else (month * 100 + day).replace(229, 228)
    value = pl.col("value")
    frame = pl.DataFrame({"value": column, "slot": slot})
    return frame.select(value - value.mean().over("slot")).to_series().alias(column.name)
