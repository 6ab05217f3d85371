"""One row of graph measures for each series, window or group."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base import limits
from visiplex.base.errors import InputError, check_count
from visiplex.base.forks import fork_safe
from visiplex.describe.batch import GraphBatch
from visiplex.describe.measures import MeasurePlan, Views, as_frame, plan_of
from visiplex.describe.rows import check_windows, describe_rows
from visiplex.describe.samples import measure_samples, sample_columns
from visiplex.inputs.table import Table
from visiplex.inputs.times import Spacing
from visiplex.inputs.transforms import Transform
from visiplex.inputs.windows import Duration
from visiplex.layers.stretches import multiplex_measures
from visiplex.series.rule import Kind, Span


@fork_safe
def features(
    data: Any,
    *,
    time: Any = None,
    columns: Any = None,
    by: str | None = None,
    value: Any = None,
    exclude: Any = None,
    every: Duration | None = None,
    period: Duration | None = None,
    kind: Kind = "natural",
    views: Views = None,
    measures: Sequence[str] = (),
    penetrable: int = 0,
    max_span: Span | None = None,
    max_edges: int = limits.EDGES,
    multiplex: bool | None = None,
    transform: Transform | None = None,
    spacing: Spacing | None = None,
    axis: int | None = None,
    executor: Executor | None = None,
) -> pl.DataFrame:
    """Describe the graph of each series by a row of numbers, all in one parallel call.

    The measures are nodes, edges, mean_degree, max_degree, degree_entropy, tail_slope,
    irreversibility, clustering, assortativity, and the share of each motif of four nodes.

    data: as for `snapshots`. Or a 3-D array of samples × rows × series (samples × series × rows
        with axis=1), which gives a row for each sample, with the mean measures of its series.
    by: a row for each group of a long table. every, period: a row for each window.
    views: "all" adds the graphs of the series' negative and of its steps, in both kinds and at a
        coarser scale, and keeps the series of a 3-D sample apart. Use it to classify series.
    measures: more of them, by name: power_law_exponent, hurst, mean_path_length,
        graph_index_complexity, mean_weighted_degree, degree_std, mean_edge_length,
        degree_centroid and hub_position.
    multiplex: add the measures of the horizontal multiplex that the columns form in each window
        or group: information, chance, excess, edge_overlap and participation. By default a 3-D
        array gets them, and so do groups with several `value` columns.
    executor: a `concurrent.futures.Executor`, such as Dask's, that takes blocks of series.
    """
    check_windows(every, period)
    plan = plan_of(
        kind, views, measures, penetrable=penetrable, max_span=max_span, max_edges=max_edges
    )
    if axis is not None:
        axis = check_count("axis", axis, 0, 1)
    choices = {"columns": columns, "by": by, "value": value, "exclude": exclude}
    plain = all(option is None for option in (*choices.values(), every, transform, executor))
    dimensions = data.ndim if isinstance(data, np.ndarray) else None
    if dimensions == 3 and not plain:
        raise InputError(
            "a 3-D array takes none of columns, by, value, exclude, every, transform and executor."
        )
    if dimensions == 3:
        return _of_samples(plan, _series_first(data, axis), multiplex is not False, time, spacing)
    if dimensions == 2 and plain and not multiplex:
        # A frame of very many short columns would take longer to build than to measure.
        frame = plan.frame(GraphBatch.of_array(data.T if axis else data, time, spacing))
        return frame.insert_column(0, pl.Series("series", np.arange(len(frame))).cast(pl.String))
    keywords = {"time": time, "transform": transform, "spacing": spacing, "axis": axis or 0}
    describe = partial(_of_table, plan, multiplex)
    return describe_rows(
        describe, data, every, period, executor, whole=bool(multiplex), **choices, **keywords
    )


def _of_table(
    plan: MeasurePlan, multiplex: bool | None, table: Table, stretches: NDArray[np.int64]
) -> pl.DataFrame:
    frame = plan.frame(GraphBatch.of_table(table, stretches))
    if multiplex or (multiplex is None and table.groups is not None and table.values.width > 1):
        shared = multiplex_measures(table, stretches)
        return frame.hstack(shared[np.tile(np.arange(len(stretches)), table.values.width)])
    return frame


def _series_first(samples: NDArray[Any], axis: int | None) -> NDArray[Any]:
    """A 3-D array as samples × series × rows."""
    count, middle, last = samples.shape
    if axis is None and middle < last:
        raise InputError(
            f"an array of {count:,} × {middle:,} × {last:,} would give each sample more series "
            f"than rows. Pass axis=1 for series of {last:,} rows, or axis=0 for {middle:,}."
        )
    if not (middle if axis else last):
        raise InputError(f"each sample needs a series, but the array's shape is {samples.shape}.")
    return samples if axis else samples.swapaxes(1, 2)


def _of_samples(
    plan: MeasurePlan, samples: NDArray[Any], multiplex: bool, time: Any, spacing: Spacing | None
) -> pl.DataFrame:
    values = measure_samples(plan, samples, multiplex, time, spacing)
    frame = as_frame(values, sample_columns(plan, samples.shape[1], multiplex))
    return frame.insert_column(0, pl.Series("sample", np.arange(len(samples))))
