"""Where the nodes of a small graph go on paper. The same graph always gets the same places."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from visiplex.reports.canvas import Floats

_WORK = 5_000_000  # pairs × steps


def on_circle(size: int) -> Floats:
    """Clockwise from the top."""
    angles = 2 * np.pi * np.arange(size) / size
    return np.column_stack([np.sin(angles), np.cos(angles)])


def by_distance(size: int, ends: NDArray[Any]) -> Floats:
    """Places within ±1 whose distances follow the lengths of the paths between them."""
    from scipy.sparse import csgraph, csr_array
    from scipy.spatial.distance import cdist

    links = csr_array((np.ones(len(ends)), tuple(ends.T.astype(np.int32))), shape=(size, size))
    hops = csgraph.shortest_path(links, directed=False, unweighted=True)
    joined = np.isfinite(hops)
    hops[~joined] = hops[joined].max() + 1
    # Fanned out from the middle, a tree starts with no crossings.
    middle = int(hops.sum(axis=1).argmin())
    walk = csgraph.depth_first_order(links, middle, directed=False, return_predecessors=False)
    order = np.concatenate([walk, np.flatnonzero(~joined[middle])])
    places = on_circle(size)[np.argsort(order)] * hops[middle, :, None]
    # Counting paths as shorter leaves room around the hubs, but would crumple a long chain.
    hops **= 0.75 if hops.max() < 16 else 1
    pull = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    total, reach = pull.sum(axis=1, keepdims=True) + 1e-9, pull * hops
    # Stress majorisation: each node moves to the weighted mean of where the others want it.
    for _ in range(min(_WORK // size**2, 100)):
        push = reach / np.maximum(cdist(places, places), 1e-9)
        wanted = ((pull - push) @ places + push.sum(axis=1, keepdims=True) * places) / total
        places = 0.2 * places + 0.8 * wanted
    # The long way lies across the page.
    places -= places.mean(axis=0)
    places = places @ np.linalg.eigh(places.T @ places)[1][:, ::-1]
    low, high = places.min(axis=0), places.max(axis=0)
    return np.asarray(
        (2 * places - low - high) / np.maximum(high - low, 0.7 * max(high - low) + 1e-9)
    )
