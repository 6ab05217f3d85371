"""Hands the windows of a table to the core in batches, here or on an executor."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits
from visiplex.base.errors import InputError
from visiplex.base.executors import LEAST_TASKS, run_tasks
from visiplex.inputs.parts import InMemory, Part, Parts, batches
from visiplex.inputs.table import Table, kernel_columns
from visiplex.inputs.times import is_dated, ticks_a_day, ticks_of, wall_clock
from visiplex.layers.layer_graph import BACKBONE, backbone_figures, graph_of_pairs
from visiplex.series.rule import Kind

_PAIRS_A_BATCH = 2_000_000

Figures: TypeAlias = dict[str, NDArray[Any]]
"""Arrays by name, with NaN for no result. Series are numbered in the order of their names.

Each figure of the summary has a value for each window. Besides those:
drivers: windows × series. pairs: windows × pairs × (information, chance, weight in the tree).
treatments: series × the windows in which it was (whole, paused, constant, too short).
"""


@dataclass(frozen=True)
class StudyOptions:
    """inference: give the error, p-value, hub and drivers. are_steps: the values are changes."""

    kind: Kind = "horizontal"
    min_rows: int | None = None
    keep_stale: bool = False
    inference: bool = False
    pairs: bool = False
    measures: tuple[str, ...] = ()
    bins: int = 10
    are_steps: bool = False
    max_edges: int = limits.EDGES


@dataclass(frozen=True)
class WindowBatch:
    """Some windows. `bounds` count from the first row of the part.

    seen: the rows of the part that the batch before it holds too.
    """

    part: Part
    bounds: NDArray[np.int64]
    options: StudyOptions
    seen: int


def study(
    data: Parts, bounds: NDArray[np.int64], options: StudyOptions, executor: Executor | None = None
) -> Figures:
    """The figures of one window or more."""
    about, windows_each = data.timeline, len(bounds)
    if executor is not None:
        windows_each = max(windows_each // LEAST_TASKS, 1)
    if "backbone" in options.measures:
        windows_each = min(windows_each, max(2 * _PAIRS_A_BATCH // len(about.names) ** 2, 1))
    whole = executor is None and isinstance(data, InMemory)
    tasks = []
    for batch in batches(bounds, about.rows if whole else about.rows_a_batch, windows_each):
        # One row more, to tell whether the first is stale.
        part, first = data.part(max(int(bounds[batch].min()) - 1, 0), int(bounds[batch].max()))
        seen = max(int(bounds[batch.start - 1, 1]) - first, 0) if batch.start else 0
        tasks.append(WindowBatch(part, bounds[batch] - first, options, seen))
    found = list(run_tasks(_study_batch, tasks, executor, "Windows"))
    if len(found) == 1:
        return found[0]
    treatments = sum(some.pop("treatments") for some in found)
    joined = {name: np.concatenate([some[name] for some in found]) for name in found[0]}
    return joined | {"treatments": np.asarray(treatments)}


def _study_batch(batch: WindowBatch) -> Figures:
    table, options, bounds = batch.part.read(), batch.options, batch.bounds
    if bounds[-1, 1] > table.values.height:
        raise InputError("the data changed while it was being read.")
    if "backbone" not in options.measures:
        return study_table(table, bounds, bounds[:, 0] > 0, options, batch.seen)
    found = study_table(table, bounds, bounds[:, 0] > 0, replace(options, pairs=True), batch.seen)
    found |= {name: np.full(len(bounds), np.nan) for name in BACKBONE}
    for window in np.flatnonzero(~np.isnan(found["information"])):
        graph = graph_of_pairs(sorted(table.values.columns), found["pairs"][window], "information")
        for name, figure in backbone_figures(graph).items():
            found[name][window] = figure
    return found if options.pairs else found | {"pairs": found["pairs"][:, :0].copy()}


def study_table(
    table: Table,
    bounds: NDArray[np.int64],
    continues: NDArray[np.bool_],
    options: StudyOptions,
    seen: int = 0,
) -> Figures:
    """continues: for each window, whether the row before it belongs to the same series."""
    names, count = sorted(table.values.columns), len(bounds)
    columns = kernel_columns(table.values, names)
    raw = None if table.raw is None else kernel_columns(table.raw, names)
    windows = np.empty((count, 4), np.int64)
    windows[:, :2], windows[:, 2], windows[:, 3] = bounds, continues, np.r_[seen, bounds[:, 1]][:-1]
    try:
        found = _core.study_windows(
            columns, raw, table.clock.ticks, wall_ticks(table), windows, options
        )
    except InputError:
        table.check_finite()
        raise
    pairs = len(names) * (len(names) - 1) // 2
    return found | {
        "drivers": found["drivers"].reshape(count, len(names) * options.inference),
        "pairs": found["pairs"].reshape(count, pairs * options.pairs, 3),
        "treatments": found["treatments"].reshape(len(names), -1),
    }


def wall_ticks(table: Table) -> tuple[NDArray[np.int64], float] | None:
    """The times on the wall clock and the ticks in a day, in which the core looks for cycles."""
    if table.times is None or not is_dated(table.times):
        return None
    return ticks_of(wall_clock(table.times)), ticks_a_day(table.times)
