"""Studies each series by itself, a block of series at a time, here or on an executor."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import polars as pl

from visiplex.base.executors import LEAST_TASKS, check_executor, run_tasks
from visiplex.inputs.columns import named_columns
from visiplex.inputs.grids import (
    Cells,
    Field,
    check_filled,
    is_gridded,
    open_field,
    with_coordinates,
)
from visiplex.inputs.table import Table, load_table

_Result = TypeVar("_Result")

# Each block is one more pass through a file that is stored by time, so blocks are few and large.
_VALUES_A_BLOCK = 16_000_000
_CELLS_A_BLOCK = 50_000


class Block(Protocol):
    """Some whole series. It pickles, so that a worker can read them itself."""

    def read(self) -> Table: ...


@dataclass(frozen=True)
class BlockResults(Generic[_Result]):
    """What a study found in each block that holds a series, in the order of the series."""

    blocks: list[Block]
    results: list[_Result]
    notes: tuple[str, ...]
    coordinates: pl.DataFrame | None

    def with_coordinates(self, frame: pl.DataFrame) -> pl.DataFrame:
        """For a grid, put the coordinates of each row's cell after its `series`."""
        return with_coordinates(frame, self.coordinates)


@dataclass(frozen=True)
class _Loaded:
    table: Table

    def read(self) -> Table:
        return self.table


@dataclass(frozen=True)
class _Box:
    """Some cells of a field. `unwanted` are those that columns= and exclude= leave out."""

    field: Field
    unwanted: frozenset[str]
    keywords: dict[str, Any]

    def read(self) -> Table:
        table = self.table_of(self.field.read())
        assert table is not None
        return table

    def table_of(self, cells: Cells) -> Table | None:
        """None if no cell that is wanted has data."""
        names = [name for name in cells.frame.columns if name != cells.time]
        if self.unwanted.issuperset(names):
            return None
        exclude = list(self.unwanted.intersection(names)) or None
        return load_table(replace(cells, notes=()), exclude=exclude, **self.keywords)


def study_blocks(
    study: Callable[[Table, bool], _Result],
    data: Any,
    executor: Executor | None,
    whole: bool = False,
    **keywords: Any,
) -> BlockResults[_Result]:
    """Call `study(table, large)` on each block. The keywords are those of `load_table`.

    With `large`, all the blocks may not fit in memory, so a result must keep none of the values.
    With `whole`, a study that needs all series at once gets them in one block.
    """
    check_executor(executor)
    if is_gridded(data) and not whole:
        field = open_field(data, keywords.get("time"), keywords.get("value"))
        if field.cells > 1 and (executor is not None or field.cells * field.rows > _VALUES_A_BLOCK):
            return _study_field(study, field, executor, keywords)
    table = load_table(data, **keywords)
    tables = [table] if whole else table.split(1 if executor is None else LEAST_TASKS)
    blocks: list[Block] = list(map(_Loaded, tables))
    results = run_tasks(partial(_study_block, study), blocks, executor, "Series")
    return BlockResults(blocks, list(results), table.notes, table.coordinates)


def _study_block(study: Callable[[Table, bool], _Result], block: Block) -> _Result:
    return study(block.read(), False)


def _study_field(
    study: Callable[[Table, bool], _Result],
    field: Field,
    executor: Executor | None,
    keywords: dict[str, Any],
) -> BlockResults[_Result]:
    unwanted = _unwanted(
        field.names(), keywords.pop("columns", None), keywords.pop("exclude", None)
    )
    cells_each = min(_VALUES_A_BLOCK // max(field.rows, 1), _CELLS_A_BLOCK)
    if executor is not None:
        cells_each = min(cells_each, math.ceil(field.cells / LEAST_TASKS))
    boxes = [
        _Box(box, unwanted.intersection(box.names()), keywords)
        for box in field.split(max(cells_each, 1))
    ]
    large = field.cells * field.rows > _VALUES_A_BLOCK
    outcomes = run_tasks(partial(_study_box, study, large), boxes, executor, "Cells")
    found: BlockResults[_Result] = BlockResults([], [], (), None)
    notes: dict[str, None] = {}
    filled = []
    for box, (coordinates, studied) in zip(boxes, outcomes, strict=True):
        filled.append(coordinates)
        if studied is not None:
            found.blocks.append(box)
            found.results.append(studied[0])
            notes |= dict.fromkeys(studied[1])
    cells = pl.concat(filled)
    check_filled(len(found.blocks))
    return replace(found, notes=(*field.notes(len(cells)), *notes), coordinates=cells)


def _study_box(
    study: Callable[[Table, bool], _Result], large: bool, box: _Box
) -> tuple[pl.DataFrame, tuple[_Result, tuple[str, ...]] | None]:
    """The cells that have data and, if any of them is wanted, the result and its notes."""
    cells = box.field.read()
    assert cells.coordinates is not None
    coordinates, table = cells.coordinates, box.table_of(cells)
    return coordinates, None if table is None else (study(table, large), table.notes)


def _unwanted(names: list[str], columns: Any, exclude: Any) -> frozenset[str]:
    kept = names if columns is None else named_columns(names, columns, "columns")
    return frozenset(names).difference(kept).union(named_columns(names, exclude, "exclude"))
