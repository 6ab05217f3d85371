"""When do many series move together? One multiplex for each window of time."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.base.forks import fork_safe
from visiplex.base.results import Result, counted, frozen
from visiplex.inputs.parts import InMemory, OnDisk, on_disk
from visiplex.inputs.table import load_table
from visiplex.inputs.times import SPACINGS, Spacing, is_dated
from visiplex.inputs.transforms import Transform
from visiplex.inputs.windows import Duration, Windows, spelled, stretches, windows_of
from visiplex.layers.checks import check_layers, too_few_rows
from visiplex.layers.layer_graph import LayerGraph
from visiplex.layers.study import Findings, Settings, graph_of_pairs, study
from visiplex.series.rule import KINDS, Kind

if TYPE_CHECKING:
    import plotly.graph_objects as go

MEASURES: dict[str, dict[str, type[pl.DataType]]] = {
    "edge_overlap": {"edge_overlap": pl.Float64},
    "symbolic": {"symbolic": pl.Float64},
    "backbone": {"K": pl.Int64, "L": pl.Float64, "C": pl.Float64, "total_weight": pl.Float64},
}
# Up to this many pairs over all windows are kept as they are found. More are found again if asked.
_PAIRS_KEPT = 1_000_000


@dataclass(frozen=True)
class _Recipe:
    """What it takes to study a window again."""

    data: InMemory | OnDisk
    bounds: NDArray[np.int64]
    settings: Settings


@dataclass(frozen=True, eq=False, repr=False)
class Snapshots(Result):
    """The multiplex of each window.

    summary: a row for each window.
        start, end: its bounds. rows: the rows used. stale: those left out as mere repeats.
        layers: the series with enough rows. information: their mean mutual information, in nats.
        chance: what unrelated series would give. excess: the difference; compare windows by this.
        smoothed: the trailing mean of excess. hub, hub_degree: the centre of the spanning tree.
    rows, missing: the rows that the windows cover, and the values that are missing from them.
    """

    summary: pl.DataFrame
    names: tuple[str, ...]
    time: str | None
    value: str | None
    kind: Kind
    spacing: Spacing
    every: str | int
    transform: Transform | None
    source: str | None
    notes: tuple[str, ...]
    rows: int
    missing: int
    _span: pl.Series | None
    _pairs: NDArray[np.float64] | _Recipe

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """A row for each window and pair of series: start, a, b, information, chance and excess."""
        values = self._pairs_of(slice(None))
        later, earlier = np.tril_indices(len(self.names), -1)
        order, windows = np.lexsort((later, earlier)), len(values)
        names = pl.Series(sorted(self.names))
        columns = {
            "start": self.summary["start"].gather(np.repeat(np.arange(windows), len(order))),
            "a": names.gather(np.tile(earlier[order], windows)),
            "b": names.gather(np.tile(later[order], windows)),
            "information": values[:, order, 0].ravel(),
            "chance": values[:, order, 1].ravel(),
        }
        frame = pl.DataFrame(columns, nan_to_null=True)
        return frame.with_columns(excess=pl.col("information") - pl.col("chance"))

    def layer_graph(
        self, when: Any, weight: Literal["information", "excess"] = "information"
    ) -> LayerGraph:
        """The graph of layers of the latest window that holds `when`.

        when: a date, a time, an ISO string such as "2020-03", or with no times a row number.
        """
        check_choice("weight", weight, ("information", "excess"))
        return self._layer_graph(self._window_at(when), weight)

    def plot(self) -> "go.Figure":
        """Information, chance, their difference and its running mean, over time."""
        from visiplex.reports.snapshots import figure

        return figure(self).to_plotly()

    def write_html(self, path: str | PathLike[str], *, title: str | None = None) -> None:
        """Write one page that works offline, with the tree and matrix of a chosen window."""
        from visiplex.reports.snapshots import page

        page(self).write(path, title)

    def _layer_graph(self, window: int, weight: str = "information") -> LayerGraph:
        if self.summary["information"][window] is None:
            start = self.summary["start"][window]
            raise InputError(f"no two series share enough rows in the window from {start}.")
        return graph_of_pairs(
            sorted(self.names), self._pairs_of(slice(window, window + 1))[0], weight
        )

    def _pairs_of(self, windows: slice) -> NDArray[np.float64]:
        if not isinstance(recipe := self._pairs, _Recipe):
            return recipe[windows]
        return np.stack(study(recipe.data, recipe.bounds[windows], recipe.settings).pairs)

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
        return int(holding[-1])

    def _headline(self) -> str:
        every = counted(self.every, "row") if isinstance(self.every, int) else self.every
        missing = f", {counted(self.missing, 'value')} missing" if self.missing else ""
        of = f" of {self.value!r}" if self.value else ""
        return (
            f"{counted(self.summary.height, 'window')}, every {every}, over {len(self.names):,} "
            f"series{of}: {self.kind} layers, spaced by {self.spacing}{missing}"
        )

    def _preview(self) -> pl.DataFrame:
        return self.summary


def _moment(when: Any, like: pl.Series) -> Any:
    if not is_dated(like):
        return when if isinstance(when, date) else float(when) if isinstance(when, str) else when
    if isinstance(when, str | np.datetime64):
        when = np.array(when, "M8[us]").item()
    if not isinstance(when, date):
        raise TypeError
    moment = pl.Series(
        [when if isinstance(when, datetime) else datetime(when.year, when.month, when.day)]
    )
    zone = getattr(like.dtype, "time_zone", None)
    if zone is None or getattr(when, "tzinfo", None) is None:
        moment = moment.dt.replace_time_zone(zone, ambiguous="earliest")
    return moment.cast(like.dtype)


@fork_safe
def snapshots(
    data: Any,
    *,
    time: Any = None,
    every: Duration = "1q",
    period: Duration | None = None,
    columns: Any = None,
    by: str | None = None,
    value: str | None = None,
    exclude: Any = None,
    kind: Kind = "horizontal",
    min_rows: int = 20,
    keep_stale: bool = False,
    smooth: int = 4,
    measures: str | Iterable[str] = (),
    bins: int = 10,
    transform: Transform | None = None,
    spacing: Spacing | None = None,
    axis: int = 0,
    executor: Executor | None = None,
) -> Snapshots:
    """Measure how much many series move together in each window (Lacasa et al., 2015).

    data: an array of samples × series, a frame, a LazyFrame, a path, or a list of paths with one
        series each. Parquet and LazyFrames are read a few windows at a time.
    time: the time column, or the times themselves.
    every: how far apart windows start: "1q", "1mo", "1w", "1d", or a number of rows.
    period: how long they last, if longer or shorter than that.
    columns, exclude: the series to use, or to leave out.
    by, value: for a long table, the columns of names and of values.
    min_rows: a pair of series that shares fewer rows in a window is left out of it.
    keep_stale: keep the rows in which every series repeats itself, such as filled weekends.
    smooth: the windows in the trailing mean.
    measures: any of "edge_overlap", "symbolic" (in `bins` equal bins) and "backbone".
    transform: "log", "diff", "log_return" or "anomaly".
    spacing: "rows", "time" or "months". The horizontal graph needs only the order.
    axis: 1 for an array of series × samples.
    executor: any `concurrent.futures.Executor`, such as Dask's `client.get_executor()`.
    """
    check_choice("kind", kind, KINDS)
    check_choice("spacing", spacing, SPACINGS)
    listed = isinstance(measures, Iterable) and not isinstance(measures, str)
    measures = list(measures) if listed else [] if measures is None else [str(measures)]
    for measure in measures:
        check_choice("measures", measure, MEASURES)
    min_rows, smooth = check_count("min_rows", min_rows, 2), check_count("smooth", smooth, 1)
    bins, every = check_count("bins", bins, 2, 10_000), spelled("every", every)
    if executor is not None and not isinstance(executor, Executor):
        raise InputError(
            f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}."
        )
    roles = {
        "time": time,
        "columns": columns,
        "by": by,
        "value": value,
        "exclude": exclude,
        "spacing": spacing,
    }
    # A transform needs each series whole.
    lazy = transform is None and axis == 0
    parts = on_disk(data, **roles, even_if_small=executor is not None) if lazy else None
    held = parts or InMemory(
        load_table(data, **roles, transform=transform, axis=axis, scan_finite=False)
    )
    about = held.timeline
    check_layers(about.names, about.rows, about.from_array)
    windows = windows_of(about.times, about.rows, every, period)
    few = len(windows) * len(about.names) ** 2 <= 2 * _PAIRS_KEPT
    plain = Settings(kind, min_rows, bool(keep_stale), keep_pairs=True, bins=bins)
    settings = replace(plain, keep_pairs=few, **dict.fromkeys(measures, True))  # type: ignore[arg-type]
    found = study(held, windows.bounds, settings, executor)
    if all(row["information"] is None for row in found.rows):
        longest = max((row["rows"] for row in found.rows), default=0)
        where = (
            f"in any of the {counted(len(windows), 'window')} of every={every!r}. The longest has"
        )
        error = too_few_rows(where, longest, len(about.names), min_rows, about.from_array)
        if stale := sum(row["stale"] for row in found.rows):
            left_out = f"Rows that repeat the one before were left out, {stale:,} in all"
            raise InputError(f"{error} {left_out}; keep_stale=True keeps them.")
        raise error
    covered = stretches(windows.bounds)
    return Snapshots(
        _summary(windows, found, sorted(about.names), measures, smooth),
        tuple(about.names),
        about.layout.time,
        about.layout.values[0] if about.layout.by else None,
        kind,
        about.spacing,
        every,
        transform,
        about.source,
        about.notes,
        int(np.diff(covered).sum()),
        sum(row["missing"] for row in found.rows),
        None if about.times is None else about.times.gather([covered[0, 0], covered[-1, 1] - 1]),
        frozen(np.stack(found.pairs)) if few else _Recipe(held, windows.bounds, plain),
    )


def _summary(
    windows: Windows, found: Findings, names: list[str], measures: list[str], smooth: int
) -> pl.DataFrame:
    excess = np.array(
        [np.nan if r["chance"] is None else r["information"] - r["chance"] for r in found.rows]
    )
    known, trailing = ~np.isnan(excess), np.ones(min(smooth, len(excess)))
    sums, counts = (
        np.convolve(part, trailing)[: len(excess)] for part in (np.nan_to_num(excess), known)
    )

    def figure(name: str, dtype: type[pl.DataType]) -> pl.Series:
        return pl.Series(name, [row.get(name) for row in found.rows], dtype)

    return pl.DataFrame(
        [
            windows.start.alias("start"),
            windows.end.alias("end"),
            *(figure(name, pl.Int64) for name in ("rows", "stale", "layers")),
            *(figure(name, pl.Float64) for name in ("information", "chance")),
            pl.Series("excess", excess, nan_to_null=True),
            pl.Series("smoothed", sums / np.where(counts > 0, counts, np.nan), nan_to_null=True),
            pl.Series(
                "hub",
                [None if row["hub"] is None else names[row["hub"]] for row in found.rows],
                pl.String,
            ),
            figure("hub_degree", pl.Int64),
            *(
                figure(*column)
                for measure in dict.fromkeys(measures)
                for column in MEASURES[measure].items()
            ),
        ]
    )
