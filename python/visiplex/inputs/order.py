"""Puts the rows of a frame in time order, with one row for each time of each series."""

import polars as pl

from visiplex.base.errors import InputError
from visiplex.inputs.times import as_times, first_disorder, ticks_of

PLACE = "\0place"  # no user's column has this name


def with_times(frame: pl.DataFrame, time: str) -> pl.DataFrame:
    """Check the time column, and parse it if it is text. Wholly empty rows are dropped."""
    if frame[time].has_nulls():
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    try:
        times = as_times(frame[time])
    except InputError as error:
        raise InputError(f"column {time!r}: {error}") from error
    return frame if times.dtype == frame[time].dtype else frame.with_columns(times)


def in_order(frame: pl.DataFrame, time: str, keep_repeats: bool) -> pl.DataFrame:
    """Sort a wide table. A row that is repeated whole counts once."""
    if first_disorder(ticks_of(frame[time])) is None:
        return frame
    frame = frame.sort(time, maintain_order=True)
    return frame if keep_repeats else _without_repeats(frame, [time])


def widened(frame: pl.DataFrame, time: str | None, by: str, value: str) -> pl.DataFrame:
    """Turn a long table into one column a series, after a time column called `PLACE`."""
    _check_labels(frame, by)
    place = pl.int_range(pl.len()).over(by) if time is None else pl.col(time)
    long = frame.select(place.alias(PLACE), by, value)
    try:
        wide = long.pivot(by, index=PLACE, values=value)
    except pl.exceptions.PolarsError:
        assert time is not None
        long = _without_repeats(frame, [time, by]).select(place.alias(PLACE), by, value)
        wide = long.pivot(by, index=PLACE, values=value)
    return in_order(wide, PLACE, keep_repeats=False)


def stacked(frame: pl.DataFrame, time: str | None, by: str, keep_repeats: bool) -> pl.DataFrame:
    """Sort a long table by series, and each series by time."""
    _check_labels(frame, by)
    frame = frame.sort([by] if time is None else [by, time], maintain_order=True)
    if time is None or keep_repeats:
        return frame
    repeats = pl.all_horizontal(pl.col(time, by) == pl.col(time, by).shift()).any()
    return _without_repeats(frame, [time, by]) if frame.select(repeats).item() else frame


def _check_labels(frame: pl.DataFrame, by: str) -> None:
    if frame[by].has_nulls():
        row = frame[by].is_null().arg_max()
        raise InputError(f"by={by!r} must name a series in every row, but row {row} has none.")


def _without_repeats(frame: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    if not frame.select(keys).is_duplicated().any():
        return frame
    frame = frame.unique(maintain_order=True)
    repeated = frame.select(keys).filter(frame.select(keys).is_duplicated())
    if repeated.is_empty():
        return frame
    time, *label = repeated.row(0)
    if label:
        raise InputError(
            f"the time {time} is repeated for {label[0]!r}, with other values. "
            "Drop or average the repeated rows."
        )
    raise InputError(
        f"the time {time} is repeated, with other values. For a long table, name the column of "
        "series with by=. To keep such rows in their order, pass spacing='rows'."
    )
