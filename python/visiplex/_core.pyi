from collections.abc import Sequence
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
    "Streams",
    "__version__",
    "autoregress",
    "closeness",
    "constant_columns",
    "coupled_maps",
    "cross",
    "degrees",
    "dependence",
    "earliest_rows",
    "edge_overlap",
    "edges",
    "extreme_details",
    "extremes",
    "factorize",
    "find_cycle",
    "first_disorder",
    "first_infinite",
    "fit_cycles",
    "heaviest_first",
    "instruction_set",
    "irreversibility",
    "laser",
    "later_rows",
    "layer_bins",
    "layer_degrees",
    "measures",
    "pair_p_values",
    "participation",
    "peaks",
    "penetrations",
    "pivot",
    "point_downhill",
    "rank_on_grid",
    "rank_order",
    "ranks",
    "regimes",
    "restored",
    "return_levels",
    "reverse_excursions",
    "sided_clustering",
    "sort_rows",
    "spanning_tree",
    "stretch_degrees",
    "stretch_information",
    "study_windows",
    "subtract_cycles",
    "transform",
    "unpack",
    "weigh",
]

__version__: str

def instruction_set() -> str: ...

# Tables
def factorize(keys: pl.Series, codes: NDArray[np.uint32]) -> NDArray[np.uint32]: ...
def first_disorder(times: NDArray[Any], starts: _Rows | None) -> int | None: ...
def first_infinite(columns: _Columns) -> tuple[int, int] | None: ...
def pivot(
    values: pl.Series, series: NDArray[np.uint32], times: NDArray[np.uint32], cells: NDArray[Any]
) -> bool: ...
def rank_on_grid(keys: pl.Series, codes: NDArray[np.uint32]) -> _Rows | None: ...
def sort_rows(
    codes: NDArray[np.uint32], series: int, times: _Rows | None, order: NDArray[np.uint32]
) -> None: ...
def transform(
    columns: _Columns, kind: str, starts: _Rows | None, out: _Floats
) -> tuple[int, int] | None: ...
def unpack(column: pl.Series, values: NDArray[Any]) -> NDArray[np.bool_] | None: ...

# One series
def degrees(samples: _Samples, rule: _Rule, direction: str, out: _Ints) -> None: ...
def stretch_degrees(
    samples: _Samples, rule: _Rule, direction: str, stretches: _Rows, out: _Ints
) -> None: ...
def earliest_rows(times: _Ticks, cutoffs: _Ticks, stretches: _Rows) -> _Rows: ...
def edges(samples: _Samples, rule: _Rule, most: int) -> _Rows: ...
def later_rows(
    samples: _Samples, rule: _Rule, most: int
) -> tuple[NDArray[np.uintp], NDArray[np.uint32]]: ...
def point_downhill(samples: _Samples, edges: _Rows) -> None: ...
def weigh(samples: _Samples, weight: str, unit: float, edges: _Rows, out: _Floats) -> None: ...
def penetrations(samples: _Samples, rule: _Rule, edges: _Rows, out: _Floats) -> None: ...
def restored(samples: _Samples) -> _Floats: ...

@final
class Streams:
    def __new__(cls, rule: _Rule, series: int) -> Self: ...
    @staticmethod
    def resume(rule: _Rule, saved: list[tuple[_Samples, bytes]]) -> Streams: ...
    def save(self) -> list[tuple[_Samples, bytes]]: ...
    @property
    def earliest(self) -> _Rows | None: ...
    @property
    def rows(self) -> int: ...
    @property
    def held(self) -> int: ...
    def push(self, blocks: list[_Samples], earliest: _Rows | None, out: _Ints) -> None: ...
    def push_one(self, value: float) -> int: ...

# Measures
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
def closeness(samples: _Samples, kind_name: str) -> _Floats: ...
def sided_clustering(rows: int, edges: _Rows) -> list[_Floats]: ...

# Extremes
_Arrays: TypeAlias = dict[str, NDArray[Any]]

def extremes(batch: object, options: object, compare: bool) -> list[_Arrays]: ...
def extreme_details(batch: object, options: object) -> list[dict[str, Any]]: ...
def return_levels(batch: object, periods: list[float]) -> _Arrays: ...
def peaks(heights: _Floats) -> NDArray[np.uint32]: ...
def rank_order(heights: _Floats, scores: _Ints) -> NDArray[np.uint32]: ...
def ranks(heights: _Floats, scores: _Ints, rows: list[int]) -> NDArray[np.uint32]: ...
def fit_cycles(
    columns: list[_Floats], times: _Floats, cycles: list[float]
) -> list[list[float]]: ...
def subtract_cycles(
    columns: list[_Floats], times: _Floats, cycles: list[float], fits: list[list[float]]
) -> list[_Floats]: ...

# Many series
_Dates: TypeAlias = tuple[NDArray[np.int64], float] | None
_Cycle: TypeAlias = tuple[NDArray[np.uint32], bool] | None

def constant_columns(columns: _Columns) -> list[bool]: ...
def layer_degrees(
    columns: _Columns, times: _Ticks, kind: str, direction: str, out: _Ints
) -> None: ...
def layer_bins(columns: _Columns, bins: int) -> list[_Ints]: ...
def edge_overlap(
    columns: _Columns, times: _Ticks, kind: str, by_pair: bool, most_edges: int
) -> tuple[float, _Floats]: ...
def participation(degrees: _Ints) -> _Floats: ...
def find_cycle(columns: _Columns, degrees: _Ints, dates: _Dates) -> _Cycle: ...
def dependence(degrees: _Ints, found: _Cycle, least_rows: int) -> tuple[float, float, _Floats]: ...
def pair_p_values(
    degrees: _Ints, found: _Cycle, least_rows: int, rotations: int, seed: int
) -> _Floats: ...
def cross(rows: _Ints, columns: _Ints, least_rows: int, normalised: bool = False) -> _Floats: ...
def stretch_information(a: _Ints, b: _Ints, stretches: _Rows, least_rows: int) -> _Floats: ...
def heaviest_first(weights: _Floats) -> NDArray[np.uintp]: ...
def spanning_tree(nodes: int, ends: NDArray[np.uint32], weights: _Floats) -> list[int]: ...
def study_windows(
    columns: _Columns,
    raw: _Columns | None,
    times: _Ticks,
    dates: _Dates,
    windows: _Rows,
    options: object,
) -> dict[str, NDArray[Any]]: ...
def regimes(
    levels: _Floats, errors: _Floats, rows: _Floats, overlap: float
) -> NDArray[np.uint32]: ...

# Models
def autoregress(shocks: _Floats, phi: float) -> None: ...
def laser(
    n: int, pump: float, detuning: float, injection: float, field: tuple[float, float]
) -> _Floats: ...
def coupled_maps(
    n: int, transient: int, coupling: float, ring: bool, sites: list[float]
) -> _Floats: ...
def reverse_excursions(values: _Floats, seeds: NDArray[np.uint64], out: _Floats) -> None: ...
