"""What `snapshots` returns."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError, check_choice
from visiplex.base.results import Result, counted
from visiplex.inputs.grids import with_coordinates
from visiplex.inputs.parts import Parts
from visiplex.inputs.times import Spacing, from_wall_clock, is_dated
from visiplex.inputs.transforms import Transform
from visiplex.layers.layer_graph import LayerGraph, drawing_of, graph_of_pairs
from visiplex.layers.study import StudyOptions, study
from visiplex.layers.summary import regimes_of
from visiplex.series.rule import Kind

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from visiplex.reports.verdict import WindowFrames


@dataclass(frozen=True)
class Recipe:
    """What it takes to find the pairs of a window again."""

    data: Parts
    bounds: NDArray[np.int64]
    options: StudyOptions


@dataclass(frozen=True, eq=False, repr=False)
class Snapshots(Result):
    """The multiplex of each window.

    summary: a row for each window.
        start, end: its bounds. rows: the rows used. stale: those left out as mere repeats.
        layers: the series with enough rows. information: their mean mutual information, in nats.
        chance: what unrelated series would give. excess: the difference; compare windows by this.
        smoothed: the trailing mean of excess. hub, hub_degree: the centre of the spanning tree.
        low, high: a 95% interval of excess. p_value: against no dependence.
        regime: the number of its regime, in hindsight. complete: whether the data spans it.
        coverage: the share of its cells that hold a value.
    rows, missing: the rows that the windows cover, and the values that are missing from them.
    """

    summary: pl.DataFrame
    names: tuple[str, ...]
    time: str | None
    value: str | None
    kind: Kind
    spacing: Spacing
    every: str | int
    period: str | int | None
    transform: Transform | None
    source: str | None
    notes: tuple[str, ...]
    rows: int
    missing: int
    _span: pl.Series | None
    _columns: tuple[str, ...]  # sorted, as the core numbers them
    _varying: NDArray[np.bool_]  # which of those are in `names`
    _errors: NDArray[np.float64]
    _drivers: NDArray[np.float64]
    _pairs: NDArray[np.float64] | Recipe
    _coordinates: pl.DataFrame | None

    @cached_property
    def regimes(self) -> pl.DataFrame:
        """A row for each stretch of windows with one level: regime, start, end, windows, excess.

        The cuts are found in hindsight, from all the windows.
        """
        return regimes_of(self.summary, self.period is not None)

    @cached_property
    def drivers(self) -> pl.DataFrame:
        """A row for each window and series: start, series, and its mean excess with the others."""
        kept = np.flatnonzero(self._varying)
        frame = self._by_window({"series": kept}, {"excess": self._drivers[:, kept]})
        return with_coordinates(frame, self._coordinates)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """A row for each window and pair of series: start, a, b, information, chance and excess."""
        kept = np.flatnonzero(self._varying)
        a, b = (kept[ends] for ends in np.triu_indices(len(kept), 1))
        values, places = self._pairs_of(slice(None)), b * (b - 1) // 2 + a
        figures = {"information": values[:, places, 0], "chance": values[:, places, 1]}
        frame = self._by_window({"a": a, "b": b}, figures)
        return frame.with_columns(excess=pl.col("information") - pl.col("chance"))

    @cached_property
    def verdict(self) -> tuple[str, ...]:
        """In a few sentences: the regimes, and whether the leading window stands out."""
        from visiplex.reports.verdict import verdict

        return tuple(verdict(self._frames()))

    def layer_graph(
        self, when: Any, weight: Literal["information", "excess"] = "information"
    ) -> LayerGraph:
        """The graph of layers of the window that holds `when`. Of several, the first to end.

        when: a date, a time, an ISO string such as "2020-03", or with no times a row number.
        """
        check_choice("weight", weight, ("information", "excess"))
        return self._layer_graph(self._window_at(when), weight)

    def plot(self) -> "go.Figure":
        """The excess with its interval and regimes, and the information and chance behind it."""
        from visiplex.reports.snapshots import figure

        return figure(self._frames()).to_plotly()

    def write_html(self, path: str | PathLike[str], *, title: str | None = None) -> None:
        """Write one page that works offline, with the tree and matrix of a chosen window."""
        from visiplex.reports import snapshots_page, wording

        origin = wording.provenance(
            wording.columns(self.names, self.value),
            self.source,
            self.rows,
            self._span,
            self.missing,
            monthly=self.spacing == "months",
            transform=self.transform,
        )
        frames = self._frames()
        offered = snapshots_page.offered(frames).tolist()
        graphs = {window: drawing_of(self._layer_graph(window)) for window in offered}
        page = snapshots_page.page(frames, graphs, self.drivers, self.kind, origin, self.notes)
        page.write(path, title)

    def _frames(self) -> "WindowFrames":
        from visiplex.reports.verdict import WindowFrames

        windows = (self.every, self.period, self.time is not None)
        return WindowFrames(self.summary, self.regimes, self._errors, len(self.names), *windows)

    def _by_window(
        self, series: dict[str, NDArray[np.intp]], figures: dict[str, NDArray[np.float64]]
    ) -> pl.DataFrame:
        """A long frame of figures that are windows × items. `series` says what the items are."""
        windows, items = next(iter(figures.values())).shape
        # Trailing windows can share their start.
        keys = self.summary.select("start", *["end"] * (self.period is not None))
        names = pl.Series(self._columns)
        return keys[np.repeat(np.arange(windows), items)].hstack(
            [names.gather(np.tile(rows, windows)).alias(name) for name, rows in series.items()]
            + [pl.Series(name, cells.ravel(), nan_to_null=True) for name, cells in figures.items()]
        )

    def _layer_graph(self, window: int, weight: str = "information") -> LayerGraph:
        if self.summary["information"][window] is None:
            start = self.summary["start"][window]
            raise InputError(f"no two series share enough rows in the window from {start}.")
        pairs = self._pairs_of(slice(window, window + 1))[0]
        return graph_of_pairs(list(self._columns), pairs, weight)

    def _pairs_of(self, windows: slice) -> NDArray[np.float64]:
        if not isinstance(recipe := self._pairs, Recipe):
            return recipe[windows]
        return study(recipe.data, recipe.bounds[windows], recipe.options)["pairs"]

    def _window_at(self, when: Any) -> int:
        start, end = self.summary["start"], self.summary["end"]
        try:
            moment = _moment(when, start)
            # A window of rows ends with the time of its last row.
            inside = end >= moment if isinstance(self.every, int) and self.time else end > moment
            holding = ((start <= moment) & inside).arg_true()
        except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
            raise InputError(f"when must be like {start[0]}, not {when!r}.") from error
        if holding.is_empty():
            raise InputError(f"no window holds {when}. They run from {start[0]} to {end[-1]}.")
        return int(holding[0])

    def _headline(self) -> str:
        every, period = (
            counted(step, "row") if isinstance(step, int) else step
            for step in (self.every, self.period)
        )
        windows = counted(self.summary.height, "window") + f" of {period}" * bool(period)
        missing = f", {counted(self.missing, 'value')} missing" if self.missing else ""
        of = f" of {self.value!r}" if self.value else ""
        return (
            f"{' '.join(self.verdict)}\n{windows}, every {every}, over {len(self.names):,} "
            f"series{of}: {self.kind} layers, spaced by {self.spacing}{missing}"
        )

    def _preview(self) -> pl.DataFrame:
        return self.summary.drop("stale", "smoothed", "hub_degree")


def _moment(when: Any, like: pl.Series) -> Any:
    """`when` in the type of some times. Unless both have a zone, it is read off the wall clock."""
    if not is_dated(like):
        return float(when) if isinstance(when, str) else when
    if isinstance(when, str):
        with suppress(ValueError):
            when = datetime.fromisoformat(when)
    if isinstance(when, str | np.datetime64):
        when = np.array(when, "M8[us]").item()  # which also reads a bare month or year
    if not isinstance(when, date):
        raise TypeError
    if not isinstance(when, datetime):
        when = datetime(when.year, when.month, when.day)
    wall = pl.Series([when.replace(tzinfo=None)])
    if (offset := when.utcoffset()) is not None and getattr(like.dtype, "time_zone", None):
        return (wall - offset).dt.replace_time_zone("UTC").cast(like.dtype)
    return from_wall_clock(wall, like.dtype).cast(like.dtype)
