"""The edges of one series."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits, networks
from visiplex.base.results import Result, counted, frozen
from visiplex.inputs.times import Spacing, Times
from visiplex.inputs.values import as_values, own_values, to_column
from visiplex.series.edges import EdgeFinder, edge_table
from visiplex.series.rule import Kind, Span

if TYPE_CHECKING:
    import plotly.graph_objects as go
    import rustworkx

    from visiplex.reports.graph import Drawing


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Result):
    """A visibility graph. Nodes are numbered by row, and a missing value is no node.

    edges: E × 2, as (source, target), sorted by their earlier and then their later end.
        An undirected edge runs from earlier to later.
    weights: one for each edge, or None.
    """

    edges: NDArray[np.int64]
    weights: NDArray[np.float64] | None
    kind: Kind
    directed: str | None
    weight: str | None
    spacing: Spacing
    _values: Any
    _times: Times | None

    _ARRAY_MEMBERS = (
        "out_degrees",
        "in_degrees",
        "degrees",
        "past_clustering",
        "future_clustering",
        "to_scipy",
    )

    @cached_property
    def out_degrees(self) -> NDArray[np.int32]:
        """The edges that leave each row. In an undirected graph, those to later rows."""
        return self._count(0)

    @cached_property
    def in_degrees(self) -> NDArray[np.int32]:
        """The edges that enter each row. In an undirected graph, those from earlier rows."""
        return self._count(1)

    @cached_property
    def degrees(self) -> NDArray[np.int32]:
        """All the edges of each row."""
        return frozen(self.in_degrees + self.out_degrees)

    @property
    def past_clustering(self) -> NDArray[np.float64]:
        """For each row, the share of the pairs of its earlier neighbours that are linked.

        It is 0 with fewer than two. pyunicorn calls it retarded local clustering.
        """
        return frozen(self._sided_clustering[0])

    @property
    def future_clustering(self) -> NDArray[np.float64]:
        """The same for its later neighbours, or advanced clustering."""
        return frozen(self._sided_clustering[1])

    @cached_property
    def _sided_clustering(self) -> list[NDArray[np.float64]]:
        return _core.sided_clustering(len(self._values), self.edges)

    def _count(self, end: int) -> NDArray[np.int32]:
        return frozen(np.bincount(self.edges[:, end], minlength=len(self._values)).astype(np.int32))

    @property
    def nodes(self) -> pl.DataFrame:
        """A row for each node: index, time, value and degree."""
        return node_table(to_column("value", self._values), self._times, self.degrees)

    def degree_distribution(self) -> pl.DataFrame:
        """A row for each degree that occurs: degree, count and probability."""
        return distribution(self.nodes["degree"])

    def to_polars(self) -> pl.DataFrame:
        """A row for each edge: source, target, their times and values, and any weight."""
        return edge_table((self.edges, self.weights), to_column("value", self._values), self._times)

    def to_scipy(self) -> Any:
        """The adjacency matrix as a CSR array, missing rows included. Symmetric if undirected."""
        return networks.to_scipy(len(self._values), self.edges, self.weights, bool(self.directed))

    def to_networkx(self) -> Any:
        """A NetworkX graph. Nodes are row numbers, with `time` and `value`."""
        return self._network().to_networkx()

    def to_igraph(self) -> Any:
        """An igraph graph. Vertices have `index` (their row), `time` and `value`."""
        return self._network().to_igraph()

    def to_rustworkx(self) -> "rustworkx.PyGraph[Any, Any] | rustworkx.PyDiGraph[Any, Any]":
        """A rustworkx graph. Nodes hold `index` (their row), `time` and `value`; edges a weight."""
        return self._network().to_rustworkx()

    def plot(self, peaks: bool = False) -> "go.Figure":
        """The samples as bars with their lines of sight. `peaks` adds the graph of the peaks."""
        from visiplex.reports.graph import figure

        drawings = map(drawing_of, [self, self._of_peaks()] if peaks else [self])
        return figure(*drawings).to_plotly()

    def write_html(
        self, path: str | PathLike[str], *, title: str | None = None, peaks: bool = False
    ) -> None:
        """Write the figure and the best-connected samples as one page that works offline."""
        from visiplex.reports.graph import page

        drawings = map(drawing_of, [self, self._of_peaks()] if peaks else [self])
        page(*drawings).write(path, title)

    def _of_peaks(self) -> "Graph":
        nodes = self.nodes
        rows = nodes["index"].gather(
            _core.peaks(_core.restored((*as_values(nodes["value"]), None)))
        )
        values = np.ma.masked_array(self._values, ~np.isin(np.arange(len(self._values)), rows))
        return graph(values, self._times, kind=self.kind, spacing=self.spacing)

    def _network(self) -> networks.Network:
        nodes, edges = self.nodes.drop("degree"), self.edges
        if nodes.height < len(self._values):  # nodes are numbered among the rows with a value
            edges = np.searchsorted(nodes["index"].to_numpy(), edges)
        return networks.Network(nodes, edges, self.weights, bool(self.directed))

    def _headline(self) -> str:
        traits = [counted(self.nodes.height, "node"), counted(len(self.edges), "edge")]
        traits += [f"directed {self.directed}"] * bool(self.directed)
        traits += [f"weighted by {self.weight}"] * bool(self.weight)
        traits += [f"spaced by {self.spacing}"]
        return f"{self.kind.capitalize()} visibility graph: {', '.join(traits)}"

    def _preview(self) -> pl.DataFrame:
        return self.nodes


def drawing_of(graph: Graph) -> "Drawing":
    from visiplex.reports.graph import Drawing

    traits = graph._times is not None, bool(graph.directed or graph.weight)
    return Drawing(graph.nodes, graph.edges, len(graph._values), graph.kind, graph.spacing, *traits)


def node_table(values: pl.Series, times: Times | None, degrees: NDArray[np.int32]) -> pl.DataFrame:
    index = np.arange(len(values))
    frame = pl.DataFrame(
        {
            "index": index,
            "time": index if times is None else times,
            "value": values,
            "degree": degrees,
        }
    )
    return (frame.drop_nans("value") if values.dtype.is_float() else frame).drop_nulls("value")


def distribution(degrees: pl.Series) -> pl.DataFrame:
    counts = degrees.alias("degree").value_counts().sort("degree")
    return counts.with_columns(probability=pl.col("count") / len(degrees))


def graph(
    values: Any,
    times: Any = None,
    *,
    kind: Kind = "natural",
    directed: Literal["left_to_right", "top_to_bottom"] | None = None,
    weight: str | None = None,
    min_weight: float | None = None,
    max_weight: float | None = None,
    penetrable: int = 0,
    max_span: Span | None = None,
    max_edges: int = limits.EDGES,
    spacing: Spacing | None = None,
) -> Graph:
    """The visibility graph of one series. See `degrees` for the options that they share.

    directed: "left_to_right", or "top_to_bottom" with ties from earlier to later.
    weight: with dx and dy from source to target: "distance", "sq_distance", "v_distance" (dy),
        "h_distance" (dx), "slope", "angle", those four with "abs_", or "num_penetrations".
        dx counts days for dates, seconds for datetimes, and months for monthly stamps.
    min_weight, max_weight: keep only the edges whose weight lies strictly between them.
    max_edges: refuse a graph with more edges than this, before any are removed by weight.

    >>> graph([3, 1, 1, 3], kind="horizontal").edges.tolist()
    [[0, 1], [0, 3], [1, 2], [2, 3]]
    """
    bounds = min_weight, max_weight, penetrable, max_span, max_edges
    finder = EdgeFinder(values, times, kind, directed, weight, *bounds, spacing)
    edges, weights = finder.edges()
    return Graph(
        frozen(edges),
        None if weights is None else frozen(weights),
        kind,
        directed,
        weight,
        finder.clock.spacing,
        own_values(values),
        finder.times.copy() if isinstance(finder.times, np.ndarray) else finder.times,
    )
