"""One value for each cell of a grid, as a map."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from visiplex.base.errors import InputError, check_choice, listing
from visiplex.base.forks import needs_polars
from visiplex.inputs.times import is_dated
from visiplex.reports.canvas import Canvas, Floats, Rows, Style, padded
from visiplex.reports.labels import plain
from visiplex.reports.page import Page, Section

if TYPE_CHECKING:
    import plotly.graph_objects as go

# The names of coordinates, up and across, in order of preference.
_AXES = (
    ("lat", "lon"),
    ("latitude", "longitude"),
    ("nav_lat", "nav_lon"),
    ("rlat", "rlon"),
    ("y", "x"),
)
MOST_CELLS = 300_000
MOST_MARKERS = 20_000
_BOX = (70, 40, 790, 440)


def map_axes(frame: pl.DataFrame) -> tuple[str, str] | None:
    """The columns that place a row on a map, up and across."""
    names = {name.lower(): name for name, dtype in frame.schema.items() if dtype.is_numeric()}
    return next(((names[y], names[x]) for y, x in _AXES if y in names and x in names), None)


def map_section(frame: pl.DataFrame, column: str, heading: str, caption: str) -> Section | None:
    """A map of each cell's first row, if the frame has coordinates."""
    return Section(heading, caption, figure(frame, column)) if map_axes(frame) else None


def page(frame: pl.DataFrame, column: str) -> Page:
    caption = "Each cell is one series. A blank cell has no value."
    return Page(f"Map of {column}", [], "", [Section(column, caption, figure(frame, column))])


def figure(frame: pl.DataFrame, column: str) -> Canvas:
    """Cells on a regular grid are tiles. Others, such as stations, are dots."""
    if (axes := map_axes(frame)) is None:
        raise InputError(
            "a map needs columns such as lat and lon, or y and x, and the columns are "
            f"{listing(frame.columns)}."
        )
    drawable = [c.name for c in frame if c.dtype.is_numeric() or is_dated(c)]
    check_choice("column", column, drawable)
    placed = frame[list(dict.fromkeys([*axes, column]))].drop_nulls(axes).drop_nans(axes)
    cells = placed.unique(axes, keep="first", maintain_order=True)
    notes = ["Each place shows the first of its rows."] * (cells.height < placed.height)
    y, x = (cells[axis].cast(pl.Float64).to_numpy() for axis in axes)
    values, title = _colours(cells[column])
    (ys, rows), (xs, columns) = (np.unique(axis, return_inverse=True) for axis in (y, x))
    canvas = Canvas(560)
    panel = canvas.panel(_BOX, _axis(axes[1], xs), _axis(axes[0], ys) | {"scaleanchor": "x"})
    scale = _scale(title)
    # On a regular grid, cells share their latitudes and longitudes.
    if len(xs) * len(ys) <= 20 * len(values) and len(values) >= 1.5 * max(len(xs), len(ys), 1):
        (ys, rows), (xs, columns) = _without_holes(ys, rows), _without_holes(xs, columns)
        tiles = np.full((len(ys), len(xs)), np.nan, np.float32)
        tiles[rows, columns] = values
        step = int(np.ceil(np.sqrt(tiles.size / MOST_CELLS)))
        notes += [f"One cell in {step} is drawn each way."] * (step > 1)
        look = {"type": "heatmap", "z": tiles[::step, ::step], "hoverongaps": False, **scale}
        panel.draw("cells", xs[::step], ys[::step], hovertemplate="%{y}, %{x}<br>%{z}", **look)
    else:
        known = np.flatnonzero(~np.isnan(values))
        shown = known[:: len(known) // MOST_MARKERS + 1]
        notes += [f"{len(shown):,} of {len(known):,} cells are drawn."] * (len(shown) < len(known))
        size = float(np.clip(500 / np.sqrt(len(shown) + 1), 4, 14))
        marker = {"color": values[shown], "size": size, "showscale": True, **scale}
        hover = "%{y}, %{x}<br>%{marker.color}"
        panel.draw("cells", x[shown], y[shown], mode="markers", marker=marker, hovertemplate=hover)
    canvas.footnote(notes)
    return canvas


def _colours(column: pl.Series) -> tuple[Floats, str]:
    """Dates are coloured as years with a fraction."""
    if not is_dated(column):
        return column.cast(pl.Float64).to_numpy(), column.name
    years = column.dt.year() + (column.dt.ordinal_day() - 1) / 366
    return years.to_numpy(), f"{column.name} (year)"


def _scale(title: str) -> Style:
    bar = {"title": {"text": plain(title), "side": "right"}, "len": 0.8, "thickness": 14}
    bar["x"] = Canvas.across(870)
    plain_numbers = {"exponentformat": "power", "minexponent": 6}
    return {"colorscale": "Viridis", "colorbar": bar | plain_numbers}


def _axis(name: str, places: Floats) -> Style:
    half_cell = 0.5 / max(len(places) - 1, 1)
    limits = padded(places, half_cell, half_cell)
    return {"title": {"text": plain(name)}, "range": limits, "constrain": "domain"}


def _without_holes(places: Floats, used: Rows) -> tuple[Floats, Rows]:
    """Add blank lines of cells where whole lines are absent, or their neighbours would stretch."""
    step = np.median(np.diff(places))
    gaps = np.flatnonzero(np.diff(places) > 1.75 * step)
    filled = np.union1d(places, np.r_[places[gaps] + step, places[gaps + 1] - step])
    return filled, np.searchsorted(filled, places)[used]


@needs_polars
def plot_map(frame: pl.DataFrame, column: str) -> "go.Figure":
    """Draw one column of a result on gridded data, such as that of `features`, as a map.

    Rows are placed by `lat` and `lon`, or by `y` and `x`. Each place shows its first row.
    """
    if not isinstance(frame, pl.DataFrame):
        raise InputError(f"frame must be a Polars frame, not {type(frame).__name__}.")
    return figure(frame, column).to_plotly()
