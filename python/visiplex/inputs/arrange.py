"""The third stage: rows in time order, in the shape that a call needs."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from visiplex.inputs.bars import as_bars, bar_length
from visiplex.inputs.columns import Layout
from visiplex.inputs.keywords import Keywords
from visiplex.inputs.order import in_order
from visiplex.inputs.pivot import check_shared_times, pivoted
from visiplex.inputs.rows import Rows, rows_of


@dataclass(frozen=True)
class Arrangement:
    """What becomes of a frame's rows, whether it is all the data or a part.

    homes: the column of each series of a long table, if they are not all in one.
    """

    layout: Layout
    keywords: Keywords
    homes: dict[str, str] | None = None

    @property
    def bar(self) -> str | float | None:
        return bar_length(self.keywords.resample)

    @property
    def keep_repeats(self) -> bool:
        return self.keywords.spacing == "rows"

    def of_whole(
        self, frame: pl.DataFrame, sample: Callable[[], pl.DataFrame], stack: bool
    ) -> Rows:
        rows, names = rows_of(frame, self.layout), self.layout.values
        if rows.labels is not None:
            names = self.keywords.series(rows.labels.texts, frame.columns)
            rows = rows.of_series(names)
        if stack:
            return self.stacked(rows)
        self.check_sample(sample)
        return self.aligned(rows, names)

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

    def check_sample(self, sample: Callable[[], pl.DataFrame]) -> None:
        """Judge a long table before it is aligned, since ticks could fill the memory with gaps."""
        time, by = self.layout.time, self.layout.by
        if self.bar is None and time is not None and by is not None:
            rows = rows_of(sample()[self.layout.columns].drop_nulls([time, by]), self.layout)
            assert rows.labels is not None
            check_shared_times(rows.of_series(list(filter(self.keywords.keeps, rows.labels.texts))))
