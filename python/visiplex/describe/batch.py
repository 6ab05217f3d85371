"""Many series of one length, as the kernels take them in one call."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.inputs.table import Samples, Table, kernel_columns
from visiplex.inputs.times import Spacing, Times
from visiplex.inputs.values import as_values
from visiplex.series.rule import timeline


@dataclass(frozen=True)
class GraphBatch:
    """Columns, and the stretches of rows that each make one graph.

    stretches: the first row of each, and one past its last.
    units: for each column, the ticks in a unit of time, over the steps in a unit of its values.
    groups: the bounds of the series that are stacked in the rows, within which times rise.
    """

    columns: Samples | tuple[list[pl.Series], list[str], NDArray[Any] | None]
    stretches: NDArray[np.int64]
    units: NDArray[np.float64]
    times: Times | None = None
    groups: NDArray[np.int64] | None = None

    @classmethod
    def of_array(
        cls, array: NDArray[Any], time: Any = None, spacing: Spacing | None = None
    ) -> Self:
        """An array of rows × series, each whole."""
        values, mask = as_values(array)
        times, clock = timeline(time, len(values), spacing)
        units = np.full(values.shape[1], clock.unit)
        return cls((values, mask, clock.ticks), np.array([[0, len(values)]]), units, times)

    @classmethod
    def of_table(cls, table: Table, stretches: NDArray[np.int64]) -> Self:
        names = table.values.columns
        columns = kernel_columns(table.values, names), names, table.clock.ticks
        units = table.clock.unit / steps_a_unit(table.values.dtypes)
        return cls(columns, stretches, units, table.times, group_bounds(table))

    def lines(self, width: int) -> NDArray[np.float64]:
        """Room for a line of results for each stretch of each column, in that order."""
        return np.empty((len(self.units) * len(self.stretches), width))


def steps_a_unit(dtypes: list[pl.DataType]) -> NDArray[np.float64]:
    """The kernels read a Decimal column as its digits, with no point."""
    return np.array([10.0 ** getattr(dtype, "scale", 0) for dtype in dtypes])


def group_bounds(table: Table) -> NDArray[np.int64] | None:
    if table.groups is None:
        return None
    return table.groups.select("start", "end").to_numpy(order="c")
