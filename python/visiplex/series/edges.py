"""Finds the edges of one series, and gives them their directions and weights."""

import numbers
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.inputs.times import Spacing, Times
from visiplex.inputs.values import as_column, as_values, own_values, to_column
from visiplex.series.rule import Kind, Span, rule_of, timeline

Edges: TypeAlias = tuple[NDArray[np.int64], NDArray[np.float64] | None]
"""E × 2 rows, as (source, target), and perhaps a weight for each."""

DIRECTED = (None, "left_to_right", "top_to_bottom")
_SIGNED = ("v_distance", "h_distance", "slope", "angle")
_ABSOLUTE = tuple(f"abs_{weight}" for weight in _SIGNED)
WEIGHTS = (None, "distance", "sq_distance", *_SIGNED, *_ABSOLUTE, "num_penetrations")
_EDGES_A_TABLE = 50_000


@dataclass
class EdgeFinder:
    """The arguments of `graph`, checked."""

    values: Any
    times: Any
    kind: Kind
    directed: str | None
    weight: str | None
    min_weight: float | None
    max_weight: float | None
    penetrable: int
    max_span: Span | None
    max_edges: int
    spacing: Spacing | None

    def __post_init__(self) -> None:
        check_choice("directed", self.directed, DIRECTED)
        check_choice("weight", self.weight, WEIGHTS)
        for option, limit in (("min_weight", self.min_weight), ("max_weight", self.max_weight)):
            if limit is not None and (not isinstance(limit, numbers.Real) or limit != limit):
                raise InputError(f"{option} must be a number, not {limit!r}.")
            if limit is not None and self.weight is None:
                raise InputError(f"{option} needs a weight. Choose one with weight=.")
        array, mask = as_values(self.values)
        if array.ndim != 1:
            raise InputError(f"a graph is of one series, but values has the shape {array.shape}.")
        self.times, self.clock = timeline(self.times, len(array), self.spacing)
        self._rule = rule_of(self.kind, self.penetrable, self.max_span, self.times)
        self._samples = (array, mask, self.clock.ticks)
        self.max_edges = check_count("max_edges", self.max_edges, 0, 2**62)

    def edges(self) -> Edges:
        return self._finished(_core.edges(self._samples, self._rule, self.max_edges))

    def tables(self) -> Iterator[pl.DataFrame]:
        """The table of edges in one or more parts, in a quarter of the memory of `edges`."""
        values = to_column("value", own_values(self.values))
        # Penetrations are counted on the whole graph.
        parts = [self.edges()] if self.weight == "num_penetrations" else self._parts()
        return (edge_table(part, values, self.times) for part in parts)

    def _parts(self) -> Iterator[Edges]:
        starts, later = self._later_rows
        for start in range(0, max(len(later), 1), _EDGES_A_TABLE):
            places = np.arange(start, min(start + _EDGES_A_TABLE, len(later)), dtype=starts.dtype)
            earlier = np.searchsorted(starts, places, side="right") - 1
            yield self._finished(np.column_stack([earlier, later[places]]))

    @cached_property
    def _later_rows(self) -> tuple[NDArray[np.uintp], NDArray[np.uint32]]:
        return _core.later_rows(self._samples, self._rule, self.max_edges)

    def _finished(self, edges: NDArray[np.int64]) -> Edges:
        """Turn, weigh and filter sorted edges, in place where possible."""
        weights = np.empty(0 if self.weight is None else len(edges))
        if self.weight == "num_penetrations":
            _core.penetrations(self._samples, self._rule, edges, weights)
        if self.directed == "top_to_bottom":
            _core.point_downhill(self._samples, edges)
        if self.weight is None:
            return edges, None
        if self.weight != "num_penetrations":
            name = self.weight.removeprefix("abs_")
            _core.weigh(self._in_units, name, self.clock.unit, edges, weights)
        if self.weight in _ABSOLUTE:
            np.abs(weights, out=weights)
        if self.min_weight is None and self.max_weight is None:
            return edges, weights
        kept = np.ones(len(edges), bool) if self.min_weight is None else weights > self.min_weight
        kept &= True if self.max_weight is None else weights < self.max_weight
        return edges.compress(kept, axis=0), weights[kept]

    @cached_property
    def _in_units(self) -> tuple[NDArray[Any], NDArray[np.bool_] | None, NDArray[Any] | None]:
        """The kernels read the digits of a Decimal with no point."""
        column = as_column(self.values)
        if column is None or not column.dtype.is_decimal():
            return self._samples
        return column.cast(pl.Float64).to_numpy(), None, self.clock.ticks


def edge_table(found: Edges, values: pl.Series, times: Times | None) -> pl.DataFrame:
    """A row for each edge: source, target, their times and values, and any weight."""
    edges, weights = found
    ends = {"source": pl.Series(edges[:, 0]), "target": pl.Series(edges[:, 1])}
    stamps = None if times is None else pl.Series(times)
    columns = ends | {
        f"{end}_time": r if stamps is None else stamps.gather(r) for end, r in ends.items()
    }
    columns |= {f"{end}_value": values.gather(rows) for end, rows in ends.items()}
    return pl.DataFrame(columns if weights is None else columns | {"weight": weights})
