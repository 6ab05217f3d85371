"""Hands nodes and edges to the graph libraries."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base.errors import import_extra

if TYPE_CHECKING:
    import rustworkx


@dataclass(frozen=True)
class Network:
    """`nodes` has a row of attributes for each node, its key first. `edges` hold row numbers."""

    nodes: pl.DataFrame
    edges: NDArray[Any]
    weights: NDArray[np.float64] | None
    directed: bool

    def to_networkx(self) -> Any:
        networkx = import_extra("networkx", "networkx")
        graph = networkx.DiGraph() if self.directed else networkx.Graph()
        keys = self.nodes.to_series()
        attributes = (
            self.nodes.drop(keys.name).to_dicts() if self.nodes.width > 1 else [{}] * len(keys)
        )
        graph.add_nodes_from(zip(keys, attributes, strict=True))
        ends = [keys.gather(column).to_list() for column in self.edges.T]
        if self.weights is None:
            graph.add_edges_from(zip(*ends, strict=True))
        else:
            graph.add_weighted_edges_from(zip(*ends, self.weights.tolist(), strict=True))
        return graph

    def to_igraph(self) -> Any:
        return import_extra("igraph", "igraph").Graph(
            n=self.nodes.height,
            edges=self.edges.tolist(),
            directed=self.directed,
            vertex_attrs=self.nodes.to_dict(as_series=False),
            edge_attrs={} if self.weights is None else {"weight": self.weights.tolist()},
        )

    def to_rustworkx(self) -> "rustworkx.PyGraph[Any, Any] | rustworkx.PyDiGraph[Any, Any]":
        import rustworkx

        graph: Any = rustworkx.PyDiGraph() if self.directed else rustworkx.PyGraph()
        graph.add_nodes_from(
            self.nodes.to_dicts() if self.nodes.width > 1 else self.nodes.to_series().to_list()
        )
        weights = [None] * len(self.edges) if self.weights is None else self.weights.tolist()
        graph.add_edges_from(zip(*self.edges.T.tolist(), weights, strict=True))
        return graph  # type: ignore[no-any-return]


def to_scipy(
    size: int, edges: NDArray[Any], weights: NDArray[np.float64] | None, directed: bool
) -> Any:
    from scipy.sparse import csr_array

    data = np.ones(len(edges)) if weights is None else weights
    # SciPy keeps the type of the indices, and scikit-learn takes only 32 bits.
    sources, targets = edges.T.astype(np.int32, order="C")
    if not directed:
        # In this order the columns of each row rise, which spares SciPy a sort.
        sources, targets = np.concatenate([targets, sources]), np.concatenate([sources, targets])
        data = np.concatenate([data, data])
    return csr_array((data, (sources, targets)), shape=(size, size))
