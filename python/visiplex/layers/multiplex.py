"""One visibility graph for each series, over the same rows."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits
from visiplex.base.errors import check_choice, check_count
from visiplex.base.forks import fork_safe
from visiplex.base.results import Result, counted, frozen
from visiplex.inputs.table import Table, kernel_columns, load_table
from visiplex.inputs.times import Spacing
from visiplex.inputs.transforms import Transform
from visiplex.layers import dependence
from visiplex.layers.checks import check_layers, too_few_rows
from visiplex.layers.dependence import Matrix, Symbols, square
from visiplex.layers.layer_graph import LayerGraph
from visiplex.reader import find_column
from visiplex.series.graph import Graph, graph
from visiplex.series.rule import KINDS, Direction, Kind

if TYPE_CHECKING:
    import plotly.graph_objects as go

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
    _table: Table
    _degrees: Symbols  # series × rows, in the order of names sorted, so column order plays no part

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
        return graph(self._table.values[chosen], self.times, kind=self.kind, spacing=self.spacing)

    def edges(self, name: str | int) -> NDArray[np.int64]:
        """The edges of one layer, E × 2."""
        return self.layer(name).edges

    def mutual_information(self, normalised: bool = False) -> Matrix:
        """Σ P(k, k') ln(P(k, k') / (P(k) P(k'))) over the degrees of two layers, in nats.

        The diagonal is each layer's degree entropy. `normalised` divides by the mean of the two
        entropies, which gives 0 to 1.
        """
        information, entropy, _ = self._pairs
        own = dependence.entropies(self._degrees, self.min_rows)
        if normalised:
            information, own = information / np.where(entropy > 0, entropy, np.inf), np.sign(own)
        matrix = square(information, len(self.names))
        np.fill_diagonal(matrix, own)
        return self._as_named(matrix)

    def mean_information(self) -> float:
        """The mean mutual information of distinct layers."""
        return dependence.known_mean(self._checked_pairs()[0])

    def chance(self) -> float:
        """The same mean with one layer of each pair rotated in time: the estimate's bias."""
        return dependence.known_mean(self._checked_pairs()[2])

    def excess(self) -> float:
        """The mean information beyond chance."""
        return self.mean_information() - self.chance()

    def p_values(self, rotations: int = 199, seed: int = 0) -> Matrix:
        """For each pair, how often a random rotation in time gives as much information.

        Series that share a season are rejected too often.
        """
        rotations, seed = check_count("rotations", rotations, 1), check_count("seed", seed)
        return self._as_named(dependence.p_values(self._degrees, self.min_rows, rotations, seed))

    def edge_overlap(self) -> float:
        """Σ|E| / (M·|∪E|): the mean share of layers that have an edge, from 1/M to 1."""
        return self._overlap(by_pair=False)[0]

    def pair_overlap(self) -> Matrix:
        """The edge overlap of each two layers, from 1/2 to 1."""
        size = len(self.names)
        matrix = self._overlap(by_pair=True)[1].reshape(size, size)
        matrix[np.isnan(square(self._pairs[0], size)) & ~np.eye(size, dtype=bool)] = np.nan
        return self._as_named(matrix)

    def participation(self) -> NDArray[np.float64]:
        """For each row, M/(M-1)·(1 - Σ(k/Σk)²) over its M layers: 1 if its degrees are equal."""
        layers = np.count_nonzero(self._degrees, axis=0)
        totals = np.where(layers > 1, self._degrees.sum(axis=0), np.nan)
        squares = np.einsum("lr,lr->r", self._degrees, self._degrees, dtype=np.float64)
        return np.asarray(layers / np.maximum(layers - 1, 1) * (1 - squares / totals**2))

    def layer_graph(self, weight: Weight = "information", *, bins: int = 10) -> LayerGraph:
        """The complete graph of the layers.

        weight: "information"; "excess", which is that minus chance; "degree_correlation";
            "edge_overlap"; "transfer_entropy" between past degrees, which is directed; or
            "symbolic", the mutual information of the values in `bins` equal bins.
        """
        check_choice("weight", weight, WEIGHTS)
        information, _, chance = self._checked_pairs()
        if weight == "edge_overlap":
            return LayerGraph.from_matrix(self.names, weight, self.pair_overlap())
        if weight == "degree_correlation":
            matrix = dependence.correlation(self._degrees, self.min_rows)
        elif weight == "transfer_entropy":
            # A full degree knows the future. The first node has no past, and is left out.
            past = _degrees_of(self._table, self.kind, "past")
            matrix = dependence.transfer_entropy(past, self.min_rows)
        else:
            if weight == "symbolic":
                symbols = _core.layer_bins(
                    _by_name(self._table), check_count("bins", bins, 2, 10_000)
                )
                information = _core.pairwise(
                    symbols.reshape(self._degrees.shape), self.min_rows, []
                )[0]
            matrix = square(
                information - chance if weight == "excess" else information, len(self.names)
            )
        directed = weight == "transfer_entropy"
        return LayerGraph.from_matrix(self.names, weight, self._as_named(matrix), directed)

    def plot(self) -> "go.Figure":
        """The first rows of the first layers, one above another."""
        from visiplex.reports.multiplex import figure

        return figure(self).to_plotly()

    def write_html(self, path: str | PathLike[str], *, title: str | None = None) -> None:
        """Write the graph of layers and the figure as one page that works offline."""
        from visiplex.reports.multiplex import page

        page(self).write(path, title)

    @cached_property
    def _pairs(self) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
        return _core.pairwise(self._degrees, self.min_rows)

    def _checked_pairs(
        self,
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
        if np.isnan(self._pairs[0]).all():
            series, rows = self._degrees.shape
            raise too_few_rows("among the", rows, series, self.min_rows, self._table.from_array)
        return self._pairs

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
        spacing=spacing,
        axis=axis,
    )
    layers, (rows, series) = multiplex_of(table, kind, min_rows), table.values.shape
    if rows < layers.min_rows:
        raise too_few_rows("among the", rows, series, layers.min_rows, table.from_array)
    return layers


def multiplex_of(table: Table, kind: Kind, min_rows: int | None = None) -> Multiplex:
    names, rows = tuple(table.values.columns), table.values.height
    check_layers(names, rows, table.from_array)
    if min_rows is None:
        # A few rows of many series is more likely an array on its side.
        min_rows = 20 if len(names) > rows else min(20, rows)
    min_rows = check_count("min_rows", min_rows, 2)
    degrees = frozen(_degrees_of(table, kind, "both"))
    return Multiplex(names, kind, table.clock.spacing, min_rows, table, degrees)


def _by_name(table: Table) -> list[pl.Series]:
    return kernel_columns(table.values, sorted(table.values.columns))


def _degrees_of(table: Table, kind: Kind, direction: Direction) -> Symbols:
    degrees = np.empty(table.values.shape[::-1], np.int32)
    _core.layer_degrees(_by_name(table), table.clock.ticks, kind, direction, degrees.reshape(-1))
    return degrees
