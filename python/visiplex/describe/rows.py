"""A result with a row for each series, group or window, and the columns that say which it is."""

import logging
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError
from visiplex.describe.batch import group_bounds
from visiplex.inputs.blocks import study_blocks
from visiplex.inputs.table import Table
from visiplex.inputs.windows import Duration, windows_of

Describe: TypeAlias = Callable[[Table, NDArray[np.int64]], pl.DataFrame]
"""Gives a row for each stretch of rows of each column, in that order. It must pickle."""

# A frame has no place for notes, so they are logged.
NOTES = logging.getLogger("visiplex")


def describe_rows(
    describe: Describe,
    data: Any,
    every: Duration | None,
    period: Duration | None,
    executor: Executor | None,
    **keywords: Any,
) -> pl.DataFrame:
    """The keywords are those of `study_blocks`."""
    study = partial(_describe_block, describe, every, period)
    found = study_blocks(study, data, executor, stack=True, **keywords)
    for note in found.notes:
        NOTES.info(note)
    frame = pl.concat(found.results)
    if len(found.results) > 1 and "series" in frame.columns:
        # Each block of groups has gone through all the columns.
        names = frame["series"].unique(maintain_order=True)
        place = pl.col("series").replace_strict(names, pl.int_range(len(names), eager=True))
        frame = frame.sort(place, maintain_order=True)
    return found.with_coordinates(frame)


def check_windows(every: Duration | None, period: Duration | None) -> None:
    if period is not None and every is None:
        raise InputError("period= is the length of windows, so it needs every=.")


def _describe_block(
    describe: Describe, every: Duration | None, period: Duration | None, table: Table, _large: bool
) -> pl.DataFrame:
    labels, stretches = _stretches(table, every, period)
    values = describe(table, stretches)
    column, stretch = np.divmod(np.arange(values.height), max(len(stretches), 1))
    named = [label.gather(stretch) for label in labels]
    # In a long table the group is the series, unless it has several columns.
    if table.groups is None or table.values.width > 1:
        named.insert(0, pl.Series("series", table.values.columns, pl.String).gather(column))
    frame, by = pl.DataFrame([*named, *values]), table.layout.by
    # The groups keep the name of their column, unless the result has its own column of that name.
    if table.groups is None or by is None or by in frame.columns:
        return frame
    return frame.rename({"group": by})


def _stretches(
    table: Table, every: Duration | None, period: Duration | None
) -> tuple[list[pl.Series], NDArray[np.int64]]:
    """The columns that label each window of each group, and its rows."""
    rows, groups = table.values.height, group_bounds(table)
    names = [] if table.groups is None else [table.groups["name"].alias("group")]
    if every is None:
        return names, np.array([[0, rows]]) if groups is None else groups
    windows = windows_of(table.times, rows, every, period, groups)
    labels = [name.gather(windows.group) for name in names]
    return [*labels, windows.start.alias("start"), windows.end.alias("end")], windows.bounds
