from typing import Any, Self, TypeAlias, final

import numpy as np
import polars as pl
from numpy.typing import NDArray

_Samples: TypeAlias = tuple[NDArray[Any], NDArray[np.bool_] | None, NDArray[Any] | None]
_Rule: TypeAlias = tuple[str, int, int | None, NDArray[np.int64] | None]
_Columns: TypeAlias = list[pl.Series]
_Ticks: TypeAlias = NDArray[Any] | None
_Ints: TypeAlias = NDArray[np.int32]
_Rows: TypeAlias = NDArray[np.int64]
_Floats: TypeAlias = NDArray[np.float64]

__all__ = [
    "MEASURES",
    "Streams",
    "__version__",
    "best_samples",
    "coupled_maps",
    "cross",
    "decimals",
    "degrees",
    "edge_overlap",
    "edges",
    "events_holding",
    "first_disorder",
    "instruction_set",
    "laser",
    "layer_bins",
    "layer_degrees",
    "leading_events",
    "measures",
    "pairwise",
    "peaks",
    "penetrations",
    "point_downhill",
    "rank_order",
    "ranks",
    "short_degrees",
    "spanning_tree",
    "stretch_degrees",
    "study_windows",
    "unpack",
    "weigh",
]

__version__: str
MEASURES: list[str]

def instruction_set() -> str: ...
def first_disorder(times: NDArray[Any], starts: NDArray[np.int64] | None) -> int | None: ...
def unpack(column: pl.Series, values: NDArray[Any]) -> NDArray[np.bool_] | None: ...

# One series
def degrees(samples: _Samples, rule: _Rule, direction: str, out: _Ints) -> None: ...
def short_degrees(values: object, kind: object, direction: object) -> _Ints | None: ...
def stretch_degrees(
    samples: _Samples, rule: _Rule, direction: str, stretches: _Rows, out: _Ints
) -> None: ...
def edges(samples: _Samples, rule: _Rule, most: int) -> _Rows: ...
def point_downhill(samples: _Samples, edges: _Rows) -> None: ...
def weigh(samples: _Samples, weight: str, unit: float, edges: _Rows, out: _Floats) -> None: ...
def penetrations(samples: _Samples, rule: _Rule, edges: _Rows, out: _Floats) -> None: ...
def measures(samples: _Samples, rule: _Rule, stretches: _Rows, most_edges: int) -> _Floats: ...

@final
class Streams:
    def __new__(cls, rule: _Rule, series: int) -> Self: ...
    @property
    def rows(self) -> int: ...
    @property
    def held(self) -> int: ...
    def push(self, samples: _Samples, earliest: _Rows | None, out: _Ints) -> None: ...
    def push_one(self, value: float) -> int: ...

# Extremes
_Graph: TypeAlias = tuple[_Samples, str, _Rows | None]

def leading_events(
    graph: _Graph, heights: NDArray[Any], scores: _Ints, starts: list[int], top: int
) -> _Rows: ...
def events_holding(graph: _Graph, heights: NDArray[Any], samples: _Rows) -> _Rows: ...
def decimals(values: NDArray[np.float32]) -> _Floats: ...
def peaks(heights: NDArray[Any]) -> NDArray[np.uint32]: ...
def best_samples(heights: NDArray[Any], scores: _Ints | None, spans: _Rows) -> _Rows: ...
def rank_order(heights: NDArray[Any], scores: _Ints | None) -> NDArray[np.uint32]: ...
def ranks(
    heights: NDArray[Any], scores: _Ints | None, samples: list[int]
) -> NDArray[np.uint32]: ...

# Models
def laser(
    n: int, pump: float, detuning: float, injection: float, field: tuple[float, float]
) -> _Floats: ...
def coupled_maps(
    n: int, transient: int, coupling: float, ring: bool, sites: list[float]
) -> _Floats: ...

# Many series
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
