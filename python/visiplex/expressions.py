"""The Polars namespace: `pl.col("price").vx.degree()`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.describe.measures import measure
from visiplex.inputs.table import Samples
from visiplex.inputs.times import SPACINGS, Spacing, as_times, clock_of
from visiplex.inputs.values import column_values
from visiplex.series.rule import DIRECTIONS, Direction, Kind, Rule, Span, rule_of, span_of

Column = str | pl.Expr


@dataclass(frozen=True)
class _Groups:
    """All the groups of one column, end to end."""

    samples: Samples
    rule: Rule
    bounds: NDArray[np.int64]

    def degrees(self, direction: Direction = "both") -> NDArray[np.int32]:
        out = np.empty(len(self.samples[0]), np.int32)
        _core.stretch_degrees(self.samples, self.rule, direction, self.bounds, out)
        return out

    def missing(self) -> NDArray[np.bool_]:
        values, mask, _ = self.samples
        return np.isnan(values) if mask is None else mask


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

        def of_groups(groups: _Groups) -> pl.Series:
            degrees = pl.Series(groups.degrees(direction))
            return _regrouped(
                degrees.scatter(np.flatnonzero(groups.missing()), None), groups.bounds
            )

        lists = _map(
            [self._expr], times, of_groups, pl.List(pl.Int32), kind, penetrable, max_span, spacing
        )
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
        check_choice("name", name, _core.MEASURES)

        def of_groups(groups: _Groups) -> pl.Series:
            values = measure(groups.samples, groups.rule, groups.bounds)
            return pl.Series(values[:, _core.MEASURES.index(name)], nan_to_null=True)

        return _map(
            [self._expr], times, of_groups, pl.Float64(), kind, penetrable, max_span, spacing
        )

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

        def of_groups(ours: _Groups, theirs: _Groups) -> pl.Series:
            a, b = ours.degrees(), theirs.degrees()
            values = [
                _core.cross(a[None, start:end], b[None, start:end], min_rows)[0]
                if end > start
                else np.nan
                for start, end in ours.bounds.tolist()
            ]
            return pl.Series(np.array(values, dtype=np.float64), nan_to_null=True)

        return _map(
            [self._expr, _expression(other)], times, of_groups, pl.Float64(), kind, 0, None, None
        )


def _expression(column: Column) -> pl.Expr:
    return (
        pl.col(column)
        if isinstance(column, str)
        else column
        if isinstance(column, pl.Expr)
        else pl.lit(pl.Series(column))
    )


def _map(
    columns: list[pl.Expr],
    times: Column | None,
    of_groups: Callable[..., pl.Series],
    dtype: pl.DataType,
    kind: Kind,
    penetrable: int,
    max_span: Span | None,
    spacing: Spacing | None,
) -> pl.Expr:
    """Call `of_groups` once for all groups. A call for each would cost more than its graph."""
    rule_of(kind, penetrable, max_span if times is None else None)
    check_choice("spacing", spacing, SPACINGS)
    if max_span is not None:
        span_of(max_span)

    def of_lists(lists: Sequence[pl.Series]) -> pl.Series:
        lengths = [column.list.len().cast(pl.Int64).to_numpy() for column in lists]
        if any(not np.array_equal(other, lengths[0]) for other in lengths[1:]):
            raise InputError("values and times must have the same length in each group.")
        ends = lengths[0].cumsum()
        bounds = np.column_stack([ends - lengths[0], ends])
        flat = [column.explode(empty_as_null=False) for column in lists]
        stamps = None if times is None else as_times(flat.pop())
        ticks = clock_of(stamps, spacing, bounds[lengths[0] > 0, 0]).ticks
        rule = rule_of(kind, penetrable, max_span, stamps, bounds)
        return of_groups(*(_Groups((*column_values(c), ticks), rule, bounds) for c in flat))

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
