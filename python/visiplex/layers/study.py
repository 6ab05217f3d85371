"""Studies the windows of a table in batches, here or on an executor."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits
from visiplex.base.errors import InputError
from visiplex.base.progress import tracked
from visiplex.inputs.parts import InMemory, OnDisk, Part, batches
from visiplex.inputs.table import kernel_columns
from visiplex.layers.dependence import square
from visiplex.layers.layer_graph import LayerGraph
from visiplex.series.rule import Kind

# What one batch may read, and what its pairs may number.
_VALUES_A_BATCH = 24_000_000
_PAIRS_A_BATCH = 8_000_000
_LEAST_TASKS = 16


@dataclass(frozen=True)
class Settings:
    kind: Kind
    min_rows: int
    keep_stale: bool
    keep_pairs: bool
    edge_overlap: bool = False
    symbolic: bool = False
    backbone: bool = False
    bins: int = 10
    max_edges: int = limits.EDGES


@dataclass(frozen=True)
class Findings:
    """A row of figures for each window and, if kept, its pairs × (information, chance)."""

    rows: list[dict[str, Any]]
    pairs: list[NDArray[np.float64]]


@dataclass(frozen=True)
class Task:
    """A batch of windows. `bounds` count from the first row of the part.

    seen: the rows of the part that the batch before it holds too.
    """

    part: Part
    bounds: NDArray[np.int64]
    settings: Settings
    seen: int


def study(
    data: InMemory | OnDisk,
    bounds: NDArray[np.int64],
    settings: Settings,
    executor: Executor | None = None,
) -> Findings:
    """Layers are numbered in the order of their names."""
    names = sorted(data.timeline.names)
    rows_each, windows_each = (
        _VALUES_A_BATCH // len(names),
        max(_PAIRS_A_BATCH // len(names) ** 2, 1),
    )
    if executor is not None:
        windows_each = min(windows_each, max(len(bounds) // _LEAST_TASKS, 1))
    elif isinstance(data, InMemory):
        rows_each = data.timeline.rows
        windows_each = windows_each if settings.backbone else len(bounds)
    tasks, asked = [], replace(settings, keep_pairs=settings.keep_pairs or settings.backbone)
    for batch in batches(bounds, rows_each, windows_each):
        # One row more, to tell whether the first is stale.
        part, first = data.part(max(int(bounds[batch][0, 0]) - 1, 0), int(bounds[batch][-1, 1]))
        seen = max(int(bounds[batch.start - 1, 1]) - first, 0) if batch.start else 0
        tasks.append(Task(part, bounds[batch] - first, asked, seen))
    found = Findings([], [])
    for some in tracked(_run(tasks, executor), "Windows", len(tasks)):
        for row, pairs in zip(some.rows, some.pairs, strict=True):
            if settings.backbone and row["information"] is not None:
                row |= graph_of_pairs(names, pairs, "information")._backbone_figures()
        found.rows.extend(some.rows)
        found.pairs.extend(some.pairs if settings.keep_pairs else [])
    return found


def study_part(task: Task) -> Findings:
    table = task.part.read()
    if task.bounds[-1, 1] > table.values.height:
        raise InputError("the data changed while it was being read.")
    names = sorted(table.values.columns)
    columns = kernel_columns(table.values, names)
    raw = None if table.raw is None else kernel_columns(table.raw, names)
    try:
        found = _core.study_windows(
            columns, raw, table.clock.ticks, task.bounds, task.seen, task.settings
        )
    except InputError:
        table.check_finite()
        raise
    return Findings([row for row, _ in found], [flat.reshape(-1, 2) for _, flat in found])


def graph_of_pairs(names: list[str], pairs: NDArray[np.float64], weight: str) -> LayerGraph:
    """The graph of the layers that have a pair in this window."""
    information, chance = pairs.T
    matrix = square(information - chance if weight == "excess" else information, len(names))
    kept = np.flatnonzero(~np.isnan(matrix).all(axis=0))
    return LayerGraph.from_matrix(tuple(names[k] for k in kept), weight, matrix[np.ix_(kept, kept)])


def _run(tasks: list[Task], executor: Executor | None) -> Iterator[Findings]:
    """The findings of each task in turn."""
    if executor is None:
        yield from map(study_part, tasks)
        return
    # Polars hangs in a forked process, so such workers are handed rows that are already read.
    context = getattr(executor, "_mp_context", None)
    forked = context is not None and context.get_start_method() == "fork"
    waiting: deque[Future[Findings]] = deque()
    try:
        for task in tasks:
            sent = replace(task, part=InMemory(task.part.read())) if forked else task
            waiting.append(executor.submit(study_part, sent))
            if forked and len(waiting) > (os.cpu_count() or 1):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
