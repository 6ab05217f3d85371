"""The Polars namespace: `pl.col("price").vx.degree()`."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.describe.batch import Batch, steps_a_unit
from visiplex.describe.measures import MEASURES, plan_of
from visiplex.inputs.times import SPACINGS, Spacing, as_times, clock_of
from visiplex.inputs.values import column_values
from visiplex.series.rule import DIRECTIONS, Direction, Kind, Span, rule_of, span_of

Column = str | pl.Expr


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

        rule_of(kind, penetrable, max_span if times is None else None)
        if max_span is not None:
            span_of(max_span)

        def of_groups(groups: Batch) -> pl.Series:
            degrees = pl.Series(_degrees(groups, kind, direction, penetrable, max_span))
            return _regrouped(_null_where_missing(degrees, groups), groups.stretches)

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
        """One value for the group: any column of `visiplex.features`, such as "motif_02"."""
        check_choice("name", name, MEASURES)
        plan = plan_of(
            kind, None, name, penetrable=penetrable, max_span=max_span, always=("nodes",)
        )

        if times is None:
            rule_of(kind, penetrable, max_span)

        def of_groups(groups: Batch) -> pl.Series:
            return pl.Series(plan.measure(groups)[:, -1], nan_to_null=True)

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

        def of_groups(ours: Batch, theirs: Batch) -> pl.Series:
            a, b = _degrees(ours, kind), _degrees(theirs, kind)
            values = [
                _core.cross(a[None, start:end], b[None, start:end], min_rows)[0]
                if end > start
                else np.nan
                for start, end in ours.stretches.tolist()
            ]
            return pl.Series(np.array(values, dtype=np.float64), nan_to_null=True)

        return _map([self._expr, _expression(other)], times, None, of_groups, pl.Float64())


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
    """Call `of_groups` once, with a batch for each column that holds all its groups end to end.

    A call for each group would cost more than its graph.
    """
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

        def batch(column: pl.Series) -> Batch:
            units = clock.unit / steps_a_unit([column.dtype])
            return Batch((*column_values(column), clock.ticks), bounds, units, stamps, bounds)

        return of_groups(*map(batch, flat))

    inputs = columns if times is None else [*columns, _expression(times)]
    # Each list is a whole group, so Polars may split the lists as it likes.
    lists = [column.implode() for column in inputs]
    return pl.map_batches(lists, of_lists, return_dtype=dtype, is_elementwise=True)


def _degrees(
    groups: Batch,
    kind: Kind,
    direction: Direction = "both",
    penetrable: int = 0,
    max_span: Span | None = None,
) -> NDArray[np.int32]:
    rule = rule_of(kind, penetrable, max_span, groups.times, groups.stretches)
    out = np.empty(len(groups.columns[0]), np.int32)
    _core.stretch_degrees(groups.columns, rule, direction, groups.stretches, out)
    return out


def _null_where_missing(degrees: pl.Series, groups: Batch) -> pl.Series:
    values, mask, _ = groups.columns
    return degrees.scatter(np.flatnonzero(np.isnan(values) if mask is None else mask), None)


def _regrouped(flat: pl.Series, bounds: NDArray[np.int64]) -> pl.Series:
    """Cut a column into one list for each group."""
    if len(bounds) == 1:
        return flat.implode()
    starts, lengths = (pl.Series(part) for part in (bounds[:, 0], bounds[:, 1] - bounds[:, 0]))
    return pl.select(pl.lit(flat.implode()).list.slice(pl.lit(starts), pl.lit(lengths))).to_series()
