from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ._types import _Columns, _Floats, _Rows, _Rule, _Samples, _Ticks

def measures(
    batch: _Samples | tuple[_Columns, list[str], _Ticks],
    rule: _Rule,
    stretches: _Rows,
    requests: Sequence[tuple[str, int, str, tuple[str, ...]]],
    units: _Floats,
    most_edges: int,
    out: _Floats,
) -> None: ...
def irreversibility(
    batch: _Samples | tuple[_Columns, list[str], _Ticks],
    rule: _Rule,
    stretches: _Rows,
    seeds: NDArray[np.uint64],
    out: _Floats,
) -> None: ...
def sided_clustering(rows: int, edges: _Rows) -> list[_Floats]: ...
