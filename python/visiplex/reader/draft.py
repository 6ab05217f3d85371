"""A file's columns on their way from raw cells to times and values."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from visiplex.base.errors import InputError
from visiplex.reader.options import Options
from visiplex.reader.spellings import MISSING, quote


class Draft:
    """Each stage asks questions of the whole file, then changes it by expressions. So the same
    stages serve a frame in memory and a query of a file that is too large to load."""

    def __init__(self, frame: pl.DataFrame | pl.LazyFrame, options: Options) -> None:
        self.options, self.in_memory = options, isinstance(frame, pl.DataFrame)
        self.update(frame.lazy())
        self.unit, self.separator = "row", ""
        self.lines: Sequence[int] = ()  # each row's number in a text or a sheet
        self.codes = options.codes  # the fill codes that are declared
        self.notes: list[str] = []
        self.doubts: dict[str, str] = {}  # why a column must not be used

    def update(self, frame: pl.LazyFrame) -> None:
        self.frame = frame.collect().lazy() if self.in_memory else frame
        self.schema = self.frame.collect_schema()

    def put(self, columns: dict[str, pl.Expr]) -> None:
        self.update(self.frame.with_columns(each.alias(name) for name, each in columns.items()))

    def ask(self, *questions: pl.Expr) -> tuple[Any, ...]:
        """The value of each expression that sums up the rows."""
        named = (question.alias(str(place)) for place, question in enumerate(questions))
        return self.frame.select(named).collect().row(0) if questions else ()

    def holds(self, condition: pl.Expr) -> bool:
        """Whether a condition is false in no row."""
        return not self.frame.filter(~condition).head(1).select(pl.len()).collect().item()

    def cached(self, column: pl.Expr) -> pl.Expr:
        """An expression that is computed only once, if the file is in memory."""
        return pl.lit(self.frame.select(column).collect().to_series()) if self.in_memory else column

    def sample(self, names: Iterable[str]) -> pl.DataFrame:
        """Rows from the start, the middle and the end of some columns."""
        frame, (rows,) = self.frame.select(names), self.ask(pl.len())
        starts = (0, rows // 2, rows - 100) if rows > 300 else (0, 100, 200)
        return pl.concat(frame.slice(start, 100).collect() for start in starts)

    def unread(self, text: pl.Expr, values: pl.Expr, most: int = 1) -> list[str]:
        """The first cells that gave no value, and are not marked as missing."""
        mark = pl.first().str.strip_chars().str.to_lowercase()
        is_missing = mark.str.contains(MISSING) | mark.is_in(list(self.options.marks) or [""])
        cells = self.frame.select(text.filter(values.is_null())).filter(~is_missing)
        return cells.head(most).collect().to_series().to_list()

    def refuse(self, bad: pl.Expr, name: str, complaint: str, shown: pl.Expr | None = None) -> None:
        """Raise an error about the first cell of a column that is `bad`, if any is."""
        cells = self.frame.select(bad=bad, cell=pl.col(name) if shown is None else shown)
        for row, _, cell in cells.with_row_index().filter("bad").head(1).collect().rows():
            place = f"{self.unit} {self.lines[row] if self.lines else row + 1}"
            value = "an empty cell" if cell is None else quote(str(cell).strip())
            raise InputError(f"{place}: {value} in column {name!r} {complaint}")

    def doubt(self, bad: pl.Expr, name: str, complaint: str) -> None:
        """Like `refuse`, but it stops only a call that uses the column."""
        try:
            self.refuse(bad, name, complaint)
        except InputError as error:
            self.doubts.setdefault(name, str(error))

    def require(self, *names: str) -> None:
        for name in filter(self.doubts.__contains__, names):
            raise InputError(self.doubts[name])
