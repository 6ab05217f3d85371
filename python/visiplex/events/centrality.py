"""Centralities other than the degree, from rustworkx and SciPy."""

import os
import pickle
import subprocess
import sys

import numpy as np
from numpy.typing import NDArray

from visiplex.base.errors import InputError

# The work grows as nodes × edges. At these limits it takes a few minutes.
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


def centrality(measure: str, nodes: int, edges: NDArray[np.integer]) -> NDArray[np.float64]:
    """Return each node's betweenness, closeness or subgraph centrality."""
    if measure == "subgraph":
        return _closed_walks(nodes, edges)
    if nodes * len(edges) <= BRIEF_WORK:
        return _shortest_paths(measure, nodes, edges, threads=False)
    # rustworkx cannot be interrupted, but a process of its own can be ended.
    child = subprocess.run(
        [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
        input=pickle.dumps((measure, nodes, edges)),
        capture_output=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )
    if child.returncode:
        raise RuntimeError(f"Computing {measure} failed: {child.stderr.decode(errors='replace')}")
    return np.frombuffer(child.stdout)


def as_scores(centralities: NDArray[np.float64]) -> NDArray[np.int32]:
    """Number centralities from the lowest up. Those that differ by rounding alone are tied."""
    order = np.argsort(centralities)
    rising = centralities[order]
    scores = np.zeros(len(order), np.int32)
    scores[order[1:]] = np.cumsum(np.diff(rising) > 1e-10 * rising[1:])
    return scores


def _shortest_paths(
    measure: str, nodes: int, edges: NDArray[np.integer], *, threads: bool
) -> NDArray[np.float64]:
    import rustworkx

    graph: rustworkx.PyGraph[int, None] = rustworkx.PyGraph()
    graph.add_nodes_from(range(nodes))
    graph.add_edges_from_no_data(list(map(tuple, edges.tolist())))
    compute = getattr(rustworkx, f"{measure}_centrality")
    # Its thread pool would hang in a forked process.
    found = compute(graph, parallel_threshold=0 if threads else nodes + 1)
    return np.array([found[node] for node in range(nodes)], np.float64)


def _serve() -> None:
    job = pickle.load(sys.stdin.buffer)
    sys.stdout.buffer.write(_shortest_paths(*job, threads=True).tobytes())


def _closed_walks(nodes: int, edges: NDArray[np.integer]) -> NDArray[np.float64]:
    """The diagonal of e^A, as the squared columns of e^(A/2), a few at a time."""
    from scipy.sparse import coo_array
    from scipy.sparse.linalg import expm_multiply

    upper = coo_array((np.full(len(edges), 0.5), edges.T), shape=(nodes, nodes))
    half = (upper + upper.T).tocsr()
    walks = np.empty(nodes)
    for first in range(0, nodes, 64):
        columns = np.eye(nodes, min(64, nodes - first), -first)
        walks[first : first + 64] = np.square(expm_multiply(half, columns)).sum(axis=0)
    return walks
