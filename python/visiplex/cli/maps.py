"""A table of a grid's cells, where `-o` asks for a picture."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

import visiplex as vx

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True)
class Map:
    frame: pl.DataFrame
    column: str

    def plot(self) -> "go.Figure":
        return vx.plot_map(self.frame, self.column)

    def write_html(self, path: Path, *, title: str | None = None) -> None:
        from visiplex.reports.maps import page

        page(self.frame, self.column).write(path, title)
