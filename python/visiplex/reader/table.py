"""What each format hands on: named columns, and where their rows came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from visiplex.base.errors import InputError


class Row(NamedTuple):
    """The trimmed cells of one record, without the empty ones at its end."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Places:
    """Names the place in the file of each row of a frame."""

    unit: str = "row"
    lines: Sequence[int] | None = None

    def refuse(self, bad: pl.Series, column: pl.Series, complaint: str) -> None:
        """Raise an error about the first value of `column` that is `bad`, if any is."""
        if not bad.any():
            return
        row = bad.arg_true()[0]
        line = row + 1 if self.lines is None else self.lines[row]
        value = "an empty cell" if column[row] is None else quote(column[row])
        raise InputError(f"{self.unit} {line}: {value} in column {column.name!r} {complaint}")


@dataclass
class Table:
    """A frame on its way from raw cells to times and values."""

    frame: pl.DataFrame
    places: Places = field(default_factory=Places)
    notes: list[str] = field(default_factory=list)
    codes: set[float] = field(default_factory=set)  # the fill codes that the file declares
    separator: str | None = None


def quote(value: object, most: int = 60) -> str:
    """Show a cell in a one-line message."""
    text = str(value)
    return repr(text if len(text) <= most else text[:most] + "...")
