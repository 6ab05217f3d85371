"""Which graphs of a series are measured, and what their columns are called."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits
from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.describe.batch import GraphBatch
from visiplex.series.rule import KINDS, Kind, Span, rule_of, span_of

Views: TypeAlias = Literal["all"] | None

_MOTIFS = ("none", "02", "13", "02_13", "03", "02_03", "13_03", "02_13_03")
DEFAULT_MEASURES = (
    "nodes",
    "edges",
    "mean_degree",
    "max_degree",
    "degree_entropy",
    "tail_slope",
    "irreversibility",
    "clustering",
    "assortativity",
    *(f"motif_{motif}" for motif in _MOTIFS),
)
# These come with views="all", which is for classifiers: they tell where in a series things happen.
_SHAPE_MEASURES = ("degree_std", "mean_edge_length", "degree_centroid", "hub_position")
MEASURES = (
    *DEFAULT_MEASURES,
    *_SHAPE_MEASURES,
    "power_law_exponent",
    "hurst",
    "mean_path_length",
    "graph_index_complexity",
    "mean_weighted_degree",
)
# In the other views, the counts would repeat the length and the mean degree, and clustering would
# add a quarter to the time and nothing to a classifier.
_FIRST_ONLY = ("nodes", "edges", "clustering")
# Means of so many rows hide the noise that would otherwise block the sight of a series' shape.
_COARSE_BLOCK = 4
_COUNTS = ("nodes", "edges", "max_degree")
# With fewer nodes, irreversibility shows the half counts that smooth it more than the series.
LEAST_NODES = 20


class _Request(NamedTuple):
    """One graph of a series, and its measures. `block` rows are averaged into one sample."""

    kind: str
    block: int
    view: str
    measures: tuple[str, ...]

    @property
    def prefix(self) -> str:
        coarse, view = "coarse_" * (self.block > 1), f"{self.view}_" * (self.view != "series")
        return f"{self.kind}_{coarse}{view}"


@dataclass(frozen=True)
class MeasurePlan:
    """The graphs to build of each series. The first is that of the series as it is."""

    requests: list[_Request]
    kind: Kind
    penetrable: int
    max_span: Span | None
    max_edges: int

    @property
    def columns(self) -> list[str]:
        first, *others = self.requests
        return [*first.measures, *(r.prefix + name for r in others for name in r.measures)]

    def measure(self, batch: GraphBatch, least_nodes: int = LEAST_NODES) -> NDArray[np.float64]:
        """A line of `columns` for each stretch of each series. NaN where one is not defined."""
        rule = rule_of(self.kind, self.penetrable, self.max_span, batch.times, batch.groups)
        measures = [(name, request.block) for request in self.requests for name in request.measures]
        values = batch.lines(len(measures))
        _core.measures(
            batch.columns, rule, batch.stretches, self.requests, batch.units, self.max_edges, values
        )
        for place, (name, block) in enumerate(measures):
            if name == "irreversibility":
                values[values[:, 0] < least_nodes * block, place] = np.nan
        return values

    def frame(self, batch: GraphBatch) -> pl.DataFrame:
        frame = as_frame(self.measure(batch), self.columns)
        return frame.with_columns([frame[name].cast(pl.Int64) for name in _COUNTS])


def plan_of(
    kind: Kind,
    views: Views = None,
    measures: str | Iterable[str] | None = (),
    *,
    penetrable: int = 0,
    max_span: Span | None = None,
    max_edges: int = limits.EDGES,
    always: tuple[str, ...] = DEFAULT_MEASURES,
) -> MeasurePlan:
    """Check the options. `always` come before the measures asked for, and start with "nodes"."""
    rule_of(kind, penetrable)
    if max_span is not None:
        span_of(max_span)
    check_choice("views", views, (None, "all"))
    several = isinstance(measures, Iterable) and not isinstance(measures, str)
    asked: list[Any] = [] if measures is None else [*measures] if several else [measures]
    for name in asked:
        check_choice("measures", name, MEASURES)
    if "hurst" in asked and (kind != "natural" or penetrable or max_span is not None):
        raise InputError(
            "the measure 'hurst' holds only for the natural graph with no penetrable= or max_span=."
        )
    names = tuple(dict.fromkeys([*always, *(_SHAPE_MEASURES if views else ()), *asked]))
    requests = [_Request(kind, 1, "series", names)]
    if views:
        requests += _other_views(kind, [n for n in names if n in asked or n not in _FIRST_ONLY])
    max_edges = check_count("max_edges", max_edges, 0, 2**62)
    return MeasurePlan(requests, kind, penetrable, max_span, max_edges)


def _other_views(first_kind: Kind, names: list[str]) -> list[_Request]:
    natural, horizontal = tuple(names), tuple(name for name in names if name != "hurst")
    views = ("series", "negative", "steps")
    fine = [
        _Request(kind, 1, view, natural if kind == "natural" else horizontal)
        for view in views
        for kind in KINDS
        if (kind, view) != (first_kind, "series")
    ]
    return [*fine, *(_Request("natural", _COARSE_BLOCK, view, natural) for view in views)]


def as_frame(values: NDArray[Any], names: list[str]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(names, values.T, strict=True)), nan_to_null=True)
