"""The edges of one series."""

import numbers
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits, networks
from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.base.results import Result, counted, frozen
from visiplex.inputs.table import Samples
from visiplex.inputs.times import Clock, Spacing, Times
from visiplex.inputs.values import as_column, as_values, own_values, to_column
from visiplex.series.rule import Kind, Rule, Span, rule_of, timeline

if TYPE_CHECKING:
    import plotly.graph_objects as go
    import rustworkx

    from visiplex.reports.graph import Drawing

DIRECTED = (None, "left_to_right", "top_to_bottom")
_SIGNED = ("v_distance", "h_distance", "slope", "angle")
WEIGHTS = (
    None,
    "distance",
    "sq_distance",
    *_SIGNED,
    *(f"abs_{w}" for w in _SIGNED),
    "num_penetrations",
)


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
        return next(edge_tables(self, max(len(self.edges), 1)))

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


def edge_tables(graph: Graph, rows: int) -> Iterator[pl.DataFrame]:
    """`Graph.to_polars`, so many rows at a time. There is always a first table."""
    values = to_column("value", graph._values)
    times = pl.Series(np.arange(len(values)) if graph._times is None else graph._times)
    for start in range(0, max(len(graph.edges), 1), rows):
        edges = graph.edges[start : start + rows]
        ends = {"source": pl.Series(edges[:, 0]), "target": pl.Series(edges[:, 1])}
        columns = dict(ends)
        for attribute, column in (("time", times), ("value", values)):
            columns |= {f"{end}_{attribute}": column.gather(ends[end]) for end in ends}
        if graph.weights is not None:
            columns["weight"] = pl.Series(graph.weights[start : start + rows])
        yield pl.DataFrame(columns)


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
    check_choice("directed", directed, DIRECTED)
    check_choice("weight", weight, WEIGHTS)
    for option, limit in (("min_weight", min_weight), ("max_weight", max_weight)):
        if limit is not None and (not isinstance(limit, numbers.Real) or limit != limit):
            raise InputError(f"{option} must be a number, not {limit!r}.")
        if limit is not None and weight is None:
            raise InputError(f"{option} needs a weight. Choose one with weight=.")
    array, mask = as_values(values)
    if array.ndim != 1:
        raise InputError(f"a graph is of one series, but values has the shape {array.shape}.")
    times, clock = timeline(times, len(array), spacing)
    rule = rule_of(kind, penetrable, max_span, times)
    samples = (array, mask, clock.ticks)
    edges = _core.edges(samples, rule, check_count("max_edges", max_edges, 0, 2**62))
    weights = _penetrations(samples, rule, edges) if weight == "num_penetrations" else None
    if directed == "top_to_bottom":
        _core.point_downhill(samples, edges)
    if weight is not None:
        if weights is None:
            weights = _weigh(samples, as_column(values), clock, weight, edges)
        if min_weight is not None or max_weight is not None:
            kept = np.ones(len(edges), dtype=bool) if min_weight is None else weights > min_weight
            kept &= True if max_weight is None else weights < max_weight
            edges, weights = edges.compress(kept, axis=0), weights[kept]
        frozen(weights)
    own_times = times.copy() if isinstance(times, np.ndarray) else times
    return Graph(
        frozen(edges), weights, kind, directed, weight, clock.spacing, own_values(values), own_times
    )


def _penetrations(samples: Samples, rule: Rule, edges: NDArray[np.int64]) -> NDArray[np.float64]:
    weights = np.empty(len(edges))
    _core.penetrations(samples, rule, edges, weights)
    return weights


def _weigh(
    samples: Samples, column: pl.Series | None, clock: Clock, weight: str, edges: NDArray[np.int64]
) -> NDArray[np.float64]:
    if column is not None and column.dtype.is_decimal():
        # The kernels had its digits with no point.
        samples = (column.cast(pl.Float64).to_numpy(), None, clock.ticks)
    weights = np.empty(len(edges))
    _core.weigh(samples, weight.removeprefix("abs_"), clock.unit, edges, weights)
    return np.abs(weights, out=weights) if weight.startswith("abs_") else weights
