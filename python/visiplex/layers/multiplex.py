"""One visibility graph for each series, over the same rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits
from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.base.forks import fork_safe
from visiplex.base.results import Result, counted, frozen
from visiplex.inputs.table import Table, kernel_columns, load_table
from visiplex.inputs.times import Spacing
from visiplex.inputs.transforms import Transform
from visiplex.inputs.values import count_missing
from visiplex.inputs.windows import Duration
from visiplex.layers import dependence
from visiplex.layers.checks import check_layers, constant_note, default_min_rows, too_few_rows
from visiplex.layers.dependence import Matrix, Symbols, square
from visiplex.layers.layer_graph import LayerGraph, drawing_of, graph_of_pairs
from visiplex.layers.study import wall_ticks
from visiplex.reader import find_column
from visiplex.series import graph as single
from visiplex.series.graph import Graph
from visiplex.series.rule import KINDS, Direction, Kind

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from visiplex.reports.canvas import Canvas

Weight: TypeAlias = Literal[
    "information", "excess", "degree_correlation", "edge_overlap", "transfer_entropy", "symbolic"
]
WEIGHTS = Weight.__args__  # type: ignore[attr-defined]


@dataclass(frozen=True, eq=False, repr=False)
class Multiplex(Result):
    """The multiplex visibility graph of Lacasa, Nicosia and Latora (2015).

    Matrices follow `names`. A pair of layers uses the rows that both have, and is NaN if those
    are fewer than `min_rows`.
    """

    names: tuple[str, ...]
    kind: Kind
    spacing: Spacing
    min_rows: int
    notes: tuple[str, ...]
    _table: Table
    _degrees: Symbols  # series × rows, in the order of names sorted, so column order plays no part
    _cycle: tuple[NDArray[np.uint32], bool] | None

    _ARRAY_MEMBERS = (
        *("degrees", "mutual_information", "mean_information", "chance", "excess"),
        *("p_values", "participation"),
    )

    @cached_property
    def degrees(self) -> NDArray[np.int32]:
        """Rows × series. A missing value has degree 0."""
        return frozen(self._degrees[self._places].T)

    @property
    def times(self) -> pl.Series | None:
        """The time of each row."""
        return self._table.times

    def layer(self, name: str | int) -> Graph:
        """The graph of one series, by its name or its place."""
        if isinstance(name, int | np.integer):
            count = len(self.names)
            chosen = self.names[check_count("the place of a layer", name, -count, count - 1)]
        else:
            chosen = find_column(self.names, name, "name")
        return self._graph(self._table, chosen)

    def edges(self, name: str | int) -> NDArray[np.int64]:
        """The edges of one layer, E × 2."""
        return self.layer(name).edges

    def mutual_information(self, normalised: bool = False) -> Matrix:
        """Σ P(k, k') ln(P(k, k') / (P(k) P(k'))) over the degrees of two layers, in nats.

        The diagonal is each layer's degree entropy. `normalised` divides by the mean of the two
        entropies, which gives 0 to 1.
        """
        degrees = self._degrees
        return self._as_named(dependence.information(degrees, degrees, self.min_rows, normalised))

    def mean_information(self) -> float:
        """The mean mutual information of distinct layers."""
        return self._checked()[0]

    def chance(self) -> float:
        """The same mean with one layer of each pair rotated in time: the estimate's bias."""
        return self._checked()[1]

    def excess(self) -> float:
        """The mean information beyond chance."""
        return self.mean_information() - self.chance()

    def p_values(self, rotations: int = 199, seed: int = 0) -> Matrix:
        """For each pair, how often a random rotation in time gives as much information.

        No rotation is used twice, so the least p-value is 1 / (rotations + 1) or 1 / (rows - 2),
        whichever is greater. If the series share a cycle, they are rotated by whole cycles.
        """
        rotations = check_count("rotations", rotations, 1, 10**9)
        seed = check_count("seed", seed) % 2**64
        pairs = _core.pair_p_values(self._degrees, self._cycle, self.min_rows, rotations, seed)
        return self._as_named(square(pairs, len(self.names)))

    def edge_overlap(self) -> float:
        """Σ|E| / (M·|∪E|): the mean share of layers that have an edge, from 1/M to 1."""
        return self._overlap(by_pair=False)[0]

    def pair_overlap(self) -> Matrix:
        """The edge overlap of each two layers, from 1/2 to 1."""
        size = len(self.names)
        matrix = self._overlap(by_pair=True)[1].reshape(size, size)
        matrix[np.isnan(square(self._dependence[2][:, 0], size)) & ~np.eye(size, dtype=bool)] = (
            np.nan
        )
        return self._as_named(matrix)

    def participation(self) -> NDArray[np.float64]:
        """For each row, M/(M-1)·(1 - Σ(k/Σk)²) over its M layers: 1 if its degrees are equal."""
        return _core.participation(self._degrees)

    def layer_graph(self, weight: Weight = "information", *, bins: int = 10) -> LayerGraph:
        """The complete graph of the layers.

        weight: "information"; "excess", which is that minus chance; "degree_correlation";
            "edge_overlap"; "transfer_entropy" between past degrees, which is directed; or
            "symbolic", the mutual information of the values in `bins` equal bins.
        """
        check_choice("weight", weight, WEIGHTS)
        pairs, least = self._checked()[2], self.min_rows
        if weight in ("information", "excess"):
            return graph_of_pairs(sorted(self.names), pairs, weight, self._places)
        if weight == "edge_overlap":
            return LayerGraph.from_matrix(self.names, weight, self.pair_overlap())
        if weight == "degree_correlation":
            matrix = dependence.correlation(self._degrees, least)
        elif weight == "transfer_entropy":
            # A full degree knows the future. The first node has no past, and is left out.
            matrix = dependence.transfer_entropy(_degrees_of(self._table, self.kind, "past"), least)
        else:
            bins = check_count("bins", bins, 2, 10_000)
            symbols = np.stack(_core.layer_bins(_by_name(self._table), bins))
            matrix = dependence.information(symbols, symbols, least)
        directed = weight == "transfer_entropy"
        return LayerGraph.from_matrix(self.names, weight, self._as_named(matrix), directed=directed)

    def plot(self) -> "go.Figure":
        """The first rows of the first layers, one above another."""
        return self._figure().to_plotly()

    def write_html(self, path: str | PathLike[str], *, title: str | None = None) -> None:
        """Write the graph of layers and the figure as one page that works offline."""
        from visiplex.reports import multiplex, wording

        table = self._table
        origin = wording.provenance(
            wording.columns(self.names, table.layout.values[0] if table.layout.by else None),
            table.source,
            table.values.height,
            table.times,
            sum(map(count_missing, table.values if table.raw is None else table.raw)),
            monthly=self.spacing == "months",
            transform=table.transform,
        )
        drawn, means = drawing_of(self.layer_graph()), self._checked()[:2]
        page = multiplex.page(drawn, self._figure(), self.kind, *means, origin, self.notes)
        page.write(path, title)

    def _figure(self) -> "Canvas":
        from visiplex.reports import multiplex

        shown = self._places[: multiplex.MOST_LAYERS]
        rows = multiplex.excerpt(np.count_nonzero(self._degrees[shown], axis=0))
        # Lines of sight depend only on what lies between, so an excerpt has the edges of the whole.
        table = self._table.rows(rows.start, rows.stop)
        drawn = {n: single.drawing_of(self._graph(table, n)) for n in self.names[: len(shown)]}
        times = None if self.spacing == "rows" else table.times
        return multiplex.figure(drawn, times, rows, *self._degrees.shape)

    def _graph(self, table: Table, name: str) -> Graph:
        return single.graph(table.values[name], table.times, kind=self.kind, spacing=self.spacing)

    @cached_property
    def _dependence(self) -> tuple[float, float, NDArray[np.float64]]:
        information, chance, pairs = _core.dependence(self._degrees, self._cycle, self.min_rows)
        return information, chance, pairs.reshape(-1, 3)

    def _checked(self) -> tuple[float, float, NDArray[np.float64]]:
        if np.isnan(self._dependence[0]):
            series, rows = self._degrees.shape
            raise too_few_rows("among the", rows, series, self.min_rows, self._table.from_array)
        return self._dependence

    @property
    def _places(self) -> NDArray[np.intp]:
        return np.argsort(np.argsort(self.names))

    def _as_named(self, matrix: Matrix) -> Matrix:
        return matrix[np.ix_(self._places, self._places)]

    def _overlap(self, by_pair: bool) -> tuple[float, NDArray[np.float64]]:
        columns, ticks = _by_name(self._table), self._table.clock.ticks
        return _core.edge_overlap(columns, ticks, self.kind, by_pair, limits.EDGES)

    def _headline(self) -> str:
        series, rows = self._degrees.shape
        layers = f"{series:,} {self.kind} layers over {counted(rows, 'row')}"
        return f"Multiplex of {layers}, spaced by {self.spacing}"

    def _preview(self) -> pl.DataFrame:
        nodes, ends = np.count_nonzero(self.degrees, axis=0), self.degrees.sum(axis=0)
        return pl.DataFrame({"layer": self.names, "nodes": nodes, "edges": ends // 2})


@fork_safe
def multiplex(
    data: Any,
    *,
    time: Any = None,
    columns: Any = None,
    by: str | None = None,
    value: str | None = None,
    exclude: Any = None,
    kind: Kind = "horizontal",
    min_rows: int | None = None,
    transform: Transform | None = None,
    resample: Duration | None = None,
    spacing: Spacing | None = None,
    axis: int = 0,
) -> Multiplex:
    """The multiplex of all the rows of `data`, as they are. See `snapshots` for the options.

    min_rows: by default 20, or all the rows if there are fewer.
    """
    check_choice("kind", kind, KINDS)
    table = load_table(
        data,
        time=time,
        columns=columns,
        by=by,
        value=value,
        exclude=exclude,
        transform=transform,
        resample=resample,
        spacing=spacing,
        axis=axis,
    )
    (rows, series), names = table.values.shape, table.values.columns
    check_layers(names, rows, table.from_array)
    min_rows = default_min_rows(rows, series) if min_rows is None else min_rows
    if rows < (min_rows := check_count("min_rows", min_rows, 2)):
        raise too_few_rows("among the", rows, series, min_rows, table.from_array)
    table = _without_constants(table)
    degrees = frozen(_degrees_of(table, kind, "both"))
    return Multiplex(
        tuple(table.values.columns),
        kind,
        table.clock.spacing,
        min_rows,
        table.notes,
        table,
        degrees,
        _core.find_cycle(_by_name(table), degrees, wall_ticks(table)),
    )


def _without_constants(table: Table) -> Table:
    names = table.values.columns
    flags = _core.constant_columns(kernel_columns(table.values, names))
    if not (constant := [name for name, flag in zip(names, flags, strict=True) if flag]):
        return table
    note = constant_note(constant)
    if len(names) - len(constant) < 2:
        raise InputError(f"a multiplex needs two series that vary. {note}")
    varying = [column for column, flag in zip(table.values, flags, strict=True) if not flag]
    return replace(table, values=pl.DataFrame(varying), notes=(*table.notes, note))


def _by_name(table: Table) -> list[pl.Series]:
    return kernel_columns(table.values, sorted(table.values.columns))


def _degrees_of(table: Table, kind: Kind, direction: Direction) -> Symbols:
    degrees = np.empty(table.values.shape[::-1], np.int32)
    _core.layer_degrees(
        _by_name(table), table.clock.ticks_for(direction), kind, direction, degrees.reshape(-1)
    )
    return degrees
