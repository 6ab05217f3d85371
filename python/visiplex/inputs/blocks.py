"""Studies each series by itself, a block of series at a time, here or on an executor."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

import polars as pl

from visiplex.base.executors import check_executor, run_tasks
from visiplex.inputs.grids import with_coordinates
from visiplex.inputs.table import Table, load_table

_Result = TypeVar("_Result")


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
    table = load_table(data, **keywords)
    blocks: list[Block] = [_Loaded(table)]
    results = run_tasks(partial(_study, study), blocks, executor, "Series")
    return BlockResults(blocks, list(results), table.notes, None)


def _study(study: Callable[[Table, bool], _Result], block: Block) -> _Result:
    return study(block.read(), False)
