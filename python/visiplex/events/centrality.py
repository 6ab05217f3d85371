"""Centralities other than the degree."""

import numpy as np
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits
from visiplex.base.errors import InputError
from visiplex.base.helper import in_helper
from visiplex.inputs.table import Samples
from visiplex.series.rule import Kind, rule_of

# The work grows as nodes × edges. At these limits it takes up to a few minutes.
MOST_WORK = {"betweenness": 2 * 10**10, "closeness": 2 * 10**10, "subgraph": 10**9}
# With the limit on work, this also keeps e^A from overflowing.
MOST_SUBGRAPH_MEAN_DEGREE = 100
# About a fifth of a second in rustworkx.
BRIEF_WORK = 10**7


def check_work(measure: str, nodes: int, edges: int) -> None:
    """Refuse a graph that is too large for a centrality, before its edges are built."""
    if nodes * edges > MOST_WORK[measure]:
        limit = f"nodes × edges up to {MOST_WORK[measure]:,}"
    elif measure == "subgraph" and 2 * edges > MOST_SUBGRAPH_MEAN_DEGREE * nodes:
        limit = f"a mean degree up to {MOST_SUBGRAPH_MEAN_DEGREE}"
    else:
        return
    raise InputError(
        f"rank_by={measure!r} takes {limit}, but this graph has {nodes:,} nodes and {edges:,} "
        "edges or more. Use peaks=True, a shorter series or rank_by='degree'."
    )


def centralities_of(
    samples: Samples, degrees: NDArray[np.int32], kind: Kind, measure: str
) -> NDArray[np.float64]:
    """Each row's betweenness, closeness or subgraph centrality. NaN where its degree is -1."""
    rows = np.flatnonzero(degrees >= 0)
    check_work(measure, len(rows), int(degrees[rows].sum(dtype=np.int64)) // 2)
    if measure == "closeness":
        return np.where(degrees >= 0, _core.closeness(samples, kind), np.nan)
    edges = np.searchsorted(rows, _core.edges(samples, rule_of(kind), limits.EDGES))
    centralities = np.full(len(degrees), np.nan)
    if measure == "subgraph":
        centralities[rows] = _closed_walks(len(rows), edges)
    elif len(rows) * len(edges) <= BRIEF_WORK:
        centralities[rows] = _betweenness(len(rows), edges, False)
    else:
        # rustworkx cannot be interrupted, but a process of its own can be ended.
        centralities[rows] = in_helper(_betweenness, len(rows), edges, True)
    return centralities


def as_scores(centralities: NDArray[np.float64]) -> NDArray[np.int32]:
    """Number centralities from the lowest up. Those that differ by rounding alone are tied."""
    order = np.argsort(centralities)
    rising = centralities[order]
    scores = np.zeros(len(order), np.int32)
    scores[order[1:]] = np.cumsum(np.diff(rising) > 1e-10 * rising[1:])
    return scores


def _betweenness(nodes: int, edges: NDArray[np.integer], threads: bool) -> NDArray[np.float64]:
    import rustworkx

    graph: rustworkx.PyGraph[int, None] = rustworkx.PyGraph()
    graph.add_nodes_from(range(nodes))
    graph.add_edges_from_no_data(list(map(tuple, edges.tolist())))
    # Its thread pool would hang in a forked process.
    found = rustworkx.betweenness_centrality(graph, parallel_threshold=0 if threads else nodes + 1)
    return np.array([found[node] for node in range(nodes)], np.float64)


def _closed_walks(nodes: int, edges: NDArray[np.integer]) -> NDArray[np.float64]:
    """The diagonal of e^A, as the squared columns of e^(A/2), a few at a time.

    No term of the Taylor series is negative, so nothing cancels. SciPy's `expm_multiply` would
    draw from NumPy's global generator.
    """
    from scipy.sparse import coo_array

    upper = coo_array((np.full(len(edges), 0.5), edges.T), shape=(nodes, nodes))
    half = (upper + upper.T).tocsr()
    walks = np.empty(nodes)
    for first in range(0, nodes, 64):
        term = np.eye(nodes, min(64, nodes - first), -first)
        total, power = term.copy(), 0
        while (term.max(axis=0) > 1e-17 * total.max(axis=0)).any():
            power += 1
            term = half @ term / power
            total += term
        walks[first : first + 64] = np.square(total).sum(axis=0)
    return walks
