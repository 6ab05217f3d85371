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

if TYPE_CHECKING:
    import plotly.graph_objects as go
    import rustworkx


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

    @classmethod
    def from_matrix(
        cls,
        names: tuple[str, ...],
        weight: str,
        matrix: NDArray[np.float64],
        directed: bool = False,
    ) -> "LayerGraph":
        """A cell that is NaN is no edge."""
        by_name = np.argsort(names)
        ranks = np.arange(len(names))
        later, earlier = np.nonzero(ranks[:, None] != ranks if directed else ranks[:, None] > ranks)
        ends = np.column_stack([by_name[earlier], by_name[later]]).astype(np.uint32)
        weights = matrix[ends[:, 0], ends[:, 1]]
        order = np.argsort(-weights, kind="stable")[: np.count_nonzero(~np.isnan(weights))]
        return cls(names, weight, directed, frozen(ends[order]), frozen(weights[order]))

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
        """The maximum spanning tree, or a forest if some layers share no rows."""
        return self._with(_core.spanning_tree(self._ends, self._weights))

    def backbone(self) -> "LayerGraph":
        """The heaviest edges, down to the one that connects the graph (Lacasa et al., 2015)."""
        last = max(_core.spanning_tree(self._ends, self._weights), default=-1)
        return self._with(slice(last + 1))

    def hub(self) -> str | None:
        """The layer of highest degree in the maximum spanning tree; the first by name of equals."""
        return self._hub()[0]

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
        hub, hub_degree = self._hub()
        figures = self._backbone_figures() | {"hub": hub, "hub_degree": hub_degree}
        return pl.DataFrame([figures], schema_overrides={"L": pl.Float64, "hub": pl.String})

    def _backbone_figures(self) -> dict[str, Any]:
        import rustworkx

        backbone = self.backbone()
        distances = rustworkx.distance_matrix(backbone._undirected().to_rustworkx())
        linked = (distances == 1).astype(np.float64)
        degrees, closed = linked.sum(axis=1), (linked @ linked * linked).sum(axis=1)
        return {
            "K": len(backbone._ends),
            "L": distances[distances > 0].mean() if len(backbone._ends) else None,
            "C": (closed / np.maximum(degrees * (degrees - 1), 1)).mean(),
            "total_weight": backbone._weights.sum(),
        }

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

        return figure(self).to_plotly()

    def write_html(self, path: str | PathLike[str], *, title: str | None = None) -> None:
        """Write the figure and the heaviest edges as one page that works offline."""
        from visiplex.reports.layers import page

        page(self).write(path, title)

    def _with(self, chosen: list[int] | slice | NDArray[np.intp]) -> "LayerGraph":
        return replace(
            self, _ends=frozen(self._ends[chosen]), _weights=frozen(self._weights[chosen])
        )

    def _undirected(self) -> "LayerGraph":
        if not self.directed:
            return self
        _, heavier = np.unique(np.sort(self._ends, axis=1), axis=0, return_index=True)
        return replace(self._with(np.sort(heavier)), directed=False)

    def _hub(self) -> tuple[str | None, int]:
        degrees = np.bincount(self.spanning_tree()._ends.ravel(), minlength=len(self.names))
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
