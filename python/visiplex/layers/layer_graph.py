"""The graph whose nodes are the layers of a multiplex."""

from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import check_count
from visiplex.base.networks import Network
from visiplex.base.results import Result, counted, frozen
from visiplex.layers.dependence import Matrix, square

if TYPE_CHECKING:
    import plotly.graph_objects as go
    import rustworkx

    from visiplex.reports.layers import LayerDrawing

BACKBONE = ("K", "L", "C", "total_weight")


@dataclass(frozen=True, eq=False, repr=False)
class LayerGraph(Result):
    """Layers joined by weighted edges, heaviest first. Equal weights go in the order of names.

    Paths, trees and communities pass over direction: two layers are as close as the heavier of
    their two edges.
    """

    names: tuple[str, ...]
    weight: str
    directed: bool
    _ends: NDArray[np.uint32]
    _weights: NDArray[np.float64]
    _tree_weights: NDArray[np.float64]  # the same, unless gaps give some pairs more bias

    @classmethod
    def from_matrix(
        cls,
        names: tuple[str, ...],
        weight: str,
        matrix: Matrix,
        directed: bool = False,
        *,
        tree_weights: Matrix | None = None,
    ) -> "LayerGraph":
        """A cell that is NaN is no edge."""
        by_name, ranks = np.argsort(names).astype(np.uint32), np.arange(len(names))
        later, earlier = np.nonzero(ranks[:, None] != ranks if directed else ranks[:, None] > ranks)
        a, b = by_name[earlier], by_name[later]
        order = _core.heaviest_first(matrix[a, b])
        a, b = a[order], b[order]
        weights = frozen(matrix[a, b])
        in_tree = weights if tree_weights is None else frozen(tree_weights[a, b])
        return cls(names, weight, directed, frozen(np.column_stack([a, b])), weights, in_tree)

    @property
    def edges(self) -> pl.DataFrame:
        """A row for each edge: a, b and weight. A directed edge runs from a to b."""
        a, b = map(pl.Series(self.names).gather, self._ends.T)
        return pl.DataFrame({"a": a, "b": b, "weight": self._weights})

    @property
    def matrix(self) -> NDArray[np.float64]:
        """The weights in the order of `names`, with NaN where there is no edge."""
        matrix = np.full((len(self.names),) * 2, np.nan)
        a, b = self._ends.T
        matrix[a, b] = self._weights
        if not self.directed:
            matrix[b, a] = self._weights
        return matrix

    def spanning_tree(self) -> "LayerGraph":
        """The maximum spanning tree, or a forest if some layers share no rows.

        If pairs differ in their rows, their information is first corrected for that.
        """
        return self._with(self._tree(self._tree_weights))

    def backbone(self) -> "LayerGraph":
        """The heaviest edges, down to the one that connects the graph (Lacasa et al., 2015)."""
        last = max(self._tree(self._weights), default=-1)
        return self._with(slice(last + 1))

    def hub(self) -> str | None:
        """The layer of highest degree in the maximum spanning tree; the first by name of equals."""
        return self._hub(self._tree(self._tree_weights))[0]

    def communities(self, seed: int = 0) -> list[list[str]]:
        """Groups of layers, largest first, by Louvain's method on the backbone. Needs NetworkX."""
        graph = self.backbone()._undirected()._network(by_name=True).to_networkx()
        graph.remove_edges_from(
            [(a, b) for a, b, weight in graph.edges(data="weight") if weight <= 0]
        )
        from networkx.algorithms.community import louvain_communities

        groups = louvain_communities(graph, seed=check_count("seed", seed))
        return sorted(map(sorted, groups), key=lambda group: (-len(group), group))

    def summary(self) -> pl.DataFrame:
        """One row: the backbone's edges K, mean path length L, mean clustering C and total_weight,
        and the hub with its degree."""
        hub, hub_degree = self._hub(self._tree(self._tree_weights))
        figures = backbone_figures(self) | {"hub": hub, "hub_degree": hub_degree}
        return pl.DataFrame([figures], schema_overrides={"L": pl.Float64, "hub": pl.String})

    def to_polars(self) -> pl.DataFrame:
        """The same as `edges`."""
        return self.edges

    def to_networkx(self) -> Any:
        """A NetworkX graph whose nodes are the names."""
        return self._network().to_networkx()

    def to_rustworkx(self) -> "rustworkx.PyGraph[Any, Any] | rustworkx.PyDiGraph[Any, Any]":
        """A rustworkx graph whose nodes hold the names, and whose edges the weights."""
        return self._network().to_rustworkx()

    def plot(self) -> "go.Figure":
        """The graph beside its matrix. A large complete graph is drawn as its spanning tree."""
        from visiplex.reports.layers import figure

        return figure(drawing_of(self)).to_plotly()

    def write_html(self, path: str | PathLike[str], *, title: str | None = None) -> None:
        """Write the figure and the heaviest edges as one page that works offline."""
        from visiplex.reports.layers import page

        page(drawing_of(self)).write(path, title)

    def _with(self, chosen: list[int] | slice | NDArray[np.intp]) -> "LayerGraph":
        return replace(
            self,
            _ends=frozen(self._ends[chosen]),
            _weights=frozen(self._weights[chosen]),
            _tree_weights=frozen(self._tree_weights[chosen]),
        )

    def _tree(self, weights: NDArray[np.float64]) -> list[int]:
        return sorted(_core.spanning_tree(len(self.names), self._ends, weights))

    def _undirected(self) -> "LayerGraph":
        if not self.directed:
            return self
        _, heavier = np.unique(np.sort(self._ends, axis=1), axis=0, return_index=True)
        return replace(self._with(np.sort(heavier)), directed=False)

    def _hub(self, tree: list[int]) -> tuple[str | None, int]:
        degrees = np.bincount(self._ends[tree].ravel(), minlength=len(self.names))
        most = int(degrees.max())
        hubs = (name for name, degree in zip(self.names, degrees, strict=True) if degree == most)
        return min(hubs) if most else None, most

    def _network(self, by_name: bool = False) -> Network:
        order = np.argsort(self.names) if by_name else np.arange(len(self.names))
        nodes = pl.DataFrame({"name": self.names})[order]
        return Network(nodes, np.argsort(order)[self._ends], self._weights, self.directed)

    def _headline(self) -> str:
        edges = counted(len(self._ends), "directed edge" if self.directed else "edge")
        return f"Graph of {len(self.names):,} layers: {edges} weighted by {self.weight}"

    def _preview(self) -> pl.DataFrame:
        return self.edges


def graph_of_pairs(
    names: list[str], pairs: NDArray[np.float64], weight: str, shown: NDArray[np.intp] | None = None
) -> LayerGraph:
    """The graph by "information" or "excess", from the core's pairs of the sorted `names`.

    shown: the layers and their order. By default those that have a pair.
    """
    information, chance, tree_weights = pairs.T
    matrix = square(information - chance if weight == "excess" else information, len(names))
    shown = np.flatnonzero(~np.isnan(matrix).all(axis=0)) if shown is None else shown
    cells = np.ix_(shown, shown)
    in_tree = None if weight == "excess" else square(tree_weights, len(names))[cells]
    kept = tuple(names[k] for k in shown)
    return LayerGraph.from_matrix(kept, weight, matrix[cells], tree_weights=in_tree)


def backbone_figures(graph: LayerGraph) -> dict[str, Any]:
    import rustworkx

    backbone = graph.backbone()
    distances = rustworkx.distance_matrix(backbone._undirected().to_rustworkx())
    linked, edges = (distances == 1).astype(np.float64), len(backbone._ends)
    degrees, closed = linked.sum(axis=1), (linked @ linked * linked).sum(axis=1)
    path_length = distances[distances > 0].mean() if edges else None
    clustering = (closed / np.maximum(degrees * (degrees - 1), 1)).mean()
    figures = (edges, path_length, clustering, backbone._weights.sum())
    return dict(zip(BACKBONE, figures, strict=True))


def drawing_of(graph: LayerGraph) -> "LayerDrawing":
    from visiplex.reports.layers import LayerDrawing

    tree = graph._tree(graph._tree_weights)
    edges = (graph._ends, graph._weights, graph.matrix, tree)
    return LayerDrawing(graph.names, graph.weight, graph.directed, *edges, *graph._hub(tree))
