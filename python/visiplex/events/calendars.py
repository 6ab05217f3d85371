"""What the times of a series say: its cycles, its windows and blocks, and a separation."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeAlias

import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError
from visiplex.events.options import EventOptions
from visiplex.inputs.seasons import DAYS_A_YEAR
from visiplex.inputs.times import SECONDS_A_DAY, is_dated, ticks_a_day, ticks_of
from visiplex.inputs.windows import windows_of

CalendarFields: TypeAlias = tuple[float | None, list[float], list[int], list[int]]
"""A year and the likely cycles on the graph's clock, and the first rows of windows and blocks."""

_BLOCK_DAYS = {"1y": 365, "1mo": 30, "1d": 1}


@dataclass(frozen=True)
class Calendar:
    fields: CalendarFields
    window_starts: pl.Series | None
    block: str | int


def calendar_of(
    times: pl.Series | None, ticks: NDArray[Any] | None, rows: int, options: EventOptions
) -> Calendar:
    """`ticks` are the graph's clock, which counts rows if there are none."""
    days = 0.0
    if times is not None and is_dated(times) and rows:
        first, last = ticks_of(times.gather([0, -1])).tolist()
        days = (last - first) / ticks_a_day(times)
    year, cycles = None, []
    if days > 0:
        day = (rows - 1 if ticks is None else int(ticks[-1]) - int(ticks[0])) / days
        in_months = ticks is not None and day < 0.1
        year = 12.0 if in_months else DAYS_A_YEAR * day
        cycles = [] if ticks is None else [year] if in_months else [year, day, 7 * day]

    windows = None if options.every is None else windows_of(times, rows, options.every)
    block = options.block or _usual_block(days, rows)
    try:
        blocks = windows_of(times, rows, block).bounds[:, 0].tolist()
    except InputError as error:
        raise InputError(str(error).replace("every=", "block=")) from None
    starts = [0] if windows is None else windows.bounds[:, 0].tolist()
    return Calendar(
        (year, cycles, starts, blocks), None if windows is None else windows.start, block
    )


def _usual_block(days: float, rows: int) -> str | int:
    """Years, months or days, if that gives five blocks of ten rows. Otherwise tenths."""
    fitting = (block for block, length in _BLOCK_DAYS.items() if 5 <= days / length <= rows / 10)
    return next(fitting, max(math.ceil(rows / 10), 1))


def separation_of(
    separation: str | int | float | None, times: pl.Series | None
) -> tuple[NDArray[Any] | None, float | None]:
    """The clock that measures a separation, or None for rows, and its length on that clock."""
    if separation is None or isinstance(separation, int):
        return None, separation
    is_duration = isinstance(separation, str)
    if times is None or times.dtype.is_temporal() != is_duration:
        raise InputError(
            f"separation={separation!r} needs {'dates' if is_duration else 'numbers'} as times. "
            "Name them with time=, or give a whole number of rows."
        )
    if isinstance(separation, float):
        return ticks_of(times), separation
    # From this date, months and years are as long as they get.
    start = datetime(2003, 7, 1)
    seconds = (pl.Series([start]).dt.offset_by(separation)[0] - start).total_seconds()
    return ticks_of(times), seconds * ticks_a_day(times) / SECONDS_A_DAY
