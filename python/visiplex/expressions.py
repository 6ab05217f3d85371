"""The Polars namespace: `pl.col("price").vx.degree()`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.describe.batch import GraphBatch, steps_a_unit
from visiplex.describe.measures import MEASURES, plan_of
from visiplex.inputs.times import SPACINGS, Clock, Spacing, Times, as_times, clock_of
from visiplex.inputs.values import column_values, is_missing
from visiplex.series.rule import DIRECTIONS, Direction, Kind, Span, rule_of, span_of

Column = str | pl.Expr


@dataclass(frozen=True)
class _Groups:
    """All the groups of one column, end to end. `stretches` are the bounds of their rows."""

    column: pl.Series
    times: Times | None
    clock: Clock
    stretches: NDArray[np.int64]

    def degrees(
        self,
        kind: Kind,
        direction: Direction = "both",
        penetrable: int = 0,
        max_span: Span | None = None,
    ) -> NDArray[np.int32]:
        samples = (*column_values(self.column), self.clock.ticks_for(direction))
        rule = rule_of(kind, penetrable, max_span, self.times, self.stretches)
        out = np.empty(len(self.column), np.int32)
        _core.stretch_degrees(samples, rule, direction, self.stretches, out)
        return out

    def batch(self) -> GraphBatch:
        samples = (*column_values(self.column), self.clock.ticks)
        units = self.clock.unit / steps_a_unit([self.column.dtype])
        return GraphBatch(samples, self.stretches, units, self.times, self.stretches)


@pl.api.register_expr_namespace("vx")
class VisiplexNamespace:
    """Visibility graphs in `select`, `over`, `group_by` and lazy queries.

    `times` is a column or an expression, and must rise within each group. The other options are
    those of `visiplex.degrees`.
    """

    def __init__(self, expr: pl.Expr) -> None:
        self._expr = expr

    def degree(
        self,
        times: Column | None = None,
        kind: Kind = "natural",
        *,
        direction: Direction = "both",
        penetrable: int = 0,
        max_span: Span | None = None,
        spacing: Spacing | None = None,
    ) -> pl.Expr:
        """The degree of each row, null where its value is missing."""
        check_choice("direction", direction, DIRECTIONS)
        _check_graph(kind, penetrable, max_span, times)

        def of_groups(groups: _Groups) -> pl.Series:
            degrees = pl.Series(groups.degrees(kind, direction, penetrable, max_span))
            degrees.scatter(np.flatnonzero(is_missing(groups.column)), None)
            return _regrouped(degrees, groups.stretches)

        lists = _map([self._expr], times, spacing, of_groups, pl.List(pl.Int32))
        return lists.explode(empty_as_null=False)

    def measure(
        self,
        name: str,
        times: Column | None = None,
        kind: Kind = "natural",
        *,
        penetrable: int = 0,
        max_span: Span | None = None,
        spacing: Spacing | None = None,
    ) -> pl.Expr:
        """One value for the group: any measure of `visiplex.features`, such as "hurst"."""
        check_choice("name", name, MEASURES)
        _check_graph(kind, penetrable, max_span, times)
        plan = plan_of(
            kind, None, name, penetrable=penetrable, max_span=max_span, always=("nodes",)
        )

        def of_groups(groups: _Groups) -> pl.Series:
            return pl.Series(plan.measure(groups.batch())[:, -1], nan_to_null=True)

        return _map([self._expr], times, spacing, of_groups, pl.Float64())

    def mean_degree(self, times: Column | None = None, kind: Kind = "natural") -> pl.Expr:
        return self.measure("mean_degree", times, kind)

    def degree_entropy(self, times: Column | None = None, kind: Kind = "natural") -> pl.Expr:
        return self.measure("degree_entropy", times, kind)

    def tail_slope(self, times: Column | None = None, kind: Kind = "natural") -> pl.Expr:
        return self.measure("tail_slope", times, kind)

    def irreversibility(self, times: Column | None = None, kind: Kind = "natural") -> pl.Expr:
        return self.measure("irreversibility", times, kind)

    def clustering(self, times: Column | None = None, kind: Kind = "natural") -> pl.Expr:
        return self.measure("clustering", times, kind)

    def assortativity(self, times: Column | None = None, kind: Kind = "natural") -> pl.Expr:
        return self.measure("assortativity", times, kind)

    def mutual_information(
        self,
        other: Column,
        times: Column | None = None,
        kind: Kind = "horizontal",
        *,
        min_rows: int = 20,
    ) -> pl.Expr:
        """The mutual information of the degrees of two columns; null with too few shared rows."""
        min_rows = check_count("min_rows", min_rows, 2)
        rule_of(kind)

        def of_groups(ours: _Groups, theirs: _Groups) -> pl.Series:
            a, b = ours.degrees(kind), theirs.degrees(kind)
            values = _core.stretch_information(a, b, ours.stretches, min_rows)
            return pl.Series(values, nan_to_null=True)

        return _map([self._expr, _expression(other)], times, None, of_groups, pl.Float64())


def _check_graph(kind: Kind, penetrable: int, max_span: Span | None, times: Column | None) -> None:
    """Refuse bad options where the expression is written, and not later in its query."""
    rule_of(kind, penetrable, max_span if times is None else None)
    if max_span is not None:
        span_of(max_span)


def _expression(column: Column) -> pl.Expr:
    if isinstance(column, pl.Expr):
        return column
    return pl.col(column) if isinstance(column, str) else pl.lit(pl.Series(column))


def _map(
    columns: list[pl.Expr],
    times: Column | None,
    spacing: Spacing | None,
    of_groups: Callable[..., pl.Series],
    dtype: pl.DataType,
) -> pl.Expr:
    """Call `of_groups` once for all groups. A call for each would cost more than its graph."""
    check_choice("spacing", spacing, SPACINGS)

    def of_lists(lists: Sequence[pl.Series]) -> pl.Series:
        lengths = [column.list.len().cast(pl.Int64).to_numpy() for column in lists]
        if any(not np.array_equal(other, lengths[0]) for other in lengths[1:]):
            raise InputError("values and times must have the same length in each group.")
        ends = lengths[0].cumsum()
        bounds = np.column_stack([ends - lengths[0], ends])
        flat = [column.explode(empty_as_null=False) for column in lists]
        stamps = None if times is None else as_times(flat.pop())
        clock = clock_of(stamps, spacing, bounds[lengths[0] > 0, 0])
        return of_groups(*(_Groups(column, stamps, clock, bounds) for column in flat))

    inputs = columns if times is None else [*columns, _expression(times)]
    # Each list is a whole group, so Polars may split the lists as it likes.
    lists = [column.implode() for column in inputs]
    return pl.map_batches(lists, of_lists, return_dtype=dtype, is_elementwise=True)


def _regrouped(flat: pl.Series, bounds: NDArray[np.int64]) -> pl.Series:
    """Cut a column into one list for each group."""
    if len(bounds) == 1:
        return flat.implode()
    starts, lengths = (pl.Series(part) for part in (bounds[:, 0], bounds[:, 1] - bounds[:, 0]))
    return pl.select(pl.lit(flat.implode()).list.slice(pl.lit(starts), pl.lit(lengths))).to_series()
