from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._types import _Columns, _Floats, _Ints, _Rows, _Ticks

def layer_degrees(
    columns: _Columns, times: _Ticks, kind: str, direction: str, out: _Ints
) -> None: ...
def layer_bins(columns: _Columns, bins: int) -> _Ints: ...
def edge_overlap(
    columns: _Columns, times: _Ticks, kind: str, by_pair: bool, most_edges: int
) -> tuple[float, _Floats]: ...
def pairwise(
    symbols: _Ints, least_rows: int, turns: list[float] | None = None
) -> tuple[_Floats, _Floats, _Floats]: ...
def cross(rows: _Ints, columns: _Ints, least_rows: int) -> _Floats: ...
def spanning_tree(edges: NDArray[np.uint32], weights: _Floats) -> list[int]: ...
def study_windows(
    columns: _Columns,
    raw: _Columns | None,
    times: _Ticks,
    windows: _Rows,
    seen: int,
    settings: object,
) -> list[tuple[dict[str, Any], _Floats]]: ...
