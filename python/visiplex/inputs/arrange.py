"""The third stage: rows in time order, in the shape that a call needs."""

from dataclasses import dataclass

import polars as pl

from visiplex.inputs.bars import as_bars
from visiplex.inputs.layout import Layout, Selection
from visiplex.inputs.order import in_order
from visiplex.inputs.pivot import check_shared_times, pivoted
from visiplex.inputs.rows import Rows, rows_of


@dataclass(frozen=True)
class Arrangement:
    """What becomes of a frame's rows, whether it is all the data or a part.

    bar: the length of the bars to resample to.
    homes: the column of each series of a long table, if they are not all in one.
    """

    layout: Layout
    keep_repeats: bool
    bar: str | float | None
    homes: dict[str, str] | None = None

    def stacked(self, rows: Rows) -> Rows:
        """Each series of a long table after the other, on its own times."""
        return in_order(rows, self.keep_repeats) if self.bar is None else as_bars(rows, self.bar)

    def aligned(self, rows: Rows, names: list[str]) -> Rows:
        """A column for each of `names`, on times that they share."""
        if rows.labels is not None:
            return pivoted(rows if self.bar is None else self.stacked(rows), names, self.homes)
        rows = self.stacked(rows)
        if self.bar is None:
            check_shared_times(rows)
        return rows

    def check_sample(self, sample: pl.DataFrame, selection: Selection) -> None:
        """Judge a long table before it is aligned, since ticks could fill the memory with gaps."""
        if self.bar is None and self.layout.time is not None:
            dated = sample[self.layout.columns].drop_nulls(self.layout.columns[:2])
            rows = rows_of(dated, self.layout)
            assert rows.labels is not None
            check_shared_times(rows.of_series(list(filter(selection.keeps, rows.labels.texts))))
