"""One row of graph measures for each series, window or group."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex.base import limits
from visiplex.base.errors import InputError, check_count
from visiplex.base.forks import fork_safe
from visiplex.describe.measures import as_frame, measure
from visiplex.inputs.table import Table, load_table
from visiplex.inputs.times import Spacing
from visiplex.inputs.transforms import Transform
from visiplex.inputs.values import as_values
from visiplex.inputs.windows import Duration, windows_of
from visiplex.layers.multiplex import multiplex_of
from visiplex.series.rule import Kind, Span, rule_of, timeline

MULTIPLEX_MEASURES = ("information", "chance", "excess", "edge_overlap", "participation")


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
    penetrable: int = 0,
    max_span: Span | None = None,
    max_edges: int = limits.EDGES,
    multiplex: bool | None = None,
    transform: Transform | None = None,
    spacing: Spacing | None = None,
    axis: int = 0,
) -> pl.DataFrame:
    """Describe the graph of each series by a row of numbers, all in one parallel call.

    The measures are nodes, edges, mean_degree, max_degree, degree_entropy, tail_slope,
    irreversibility, clustering, assortativity, and the share of each motif of four nodes.

    data: as for `snapshots`. Or a 3-D array of samples × rows × series (samples × series × rows
        with axis=1), which gives a row for each sample, with the mean measures of its series.
    by: a row for each group of a long table. every, period: a row for each window.
    multiplex: add the measures of the horizontal multiplex that the columns form in each window
        or group: information, chance, excess, edge_overlap and participation. By default a 3-D
        array gets them, and so do groups with several `value` columns.
    """
    if period is not None and every is None:
        raise InputError("period= is the length of windows, so it needs every=.")
    plain = all(option is None for option in (columns, by, value, exclude, every, transform))
    if isinstance(data, np.ndarray) and data.ndim == 3 and not plain:
        raise InputError(
            "a 3-D array takes none of columns, by, value, exclude, every and transform."
        )
    if (
        isinstance(data, np.ndarray)
        and plain
        and (data.ndim == 3 or (data.ndim == 2 and not multiplex))
    ):
        # A frame of very many short columns would take longer to build than to measure.
        lines = data if check_count("axis", axis, 0, 1) else data.swapaxes(-1, -2)
        array, mask = as_values(lines.reshape(np.prod(lines.shape[:-1]), lines.shape[-1]).T)
        times, clock = timeline(time, len(array), spacing)
        rule = rule_of(kind, penetrable, max_span, times)
        values = measure((array, mask, clock.ticks), rule, np.array([[0, len(array)]]), max_edges)
        if data.ndim == 3:
            return _of_samples(lines, as_frame(values), multiplex is not False)
        return as_frame(values).insert_column(
            0, pl.Series("series", np.arange(len(lines))).cast(pl.String)
        )
    table = load_table(
        data,
        time=time,
        columns=columns,
        by=by,
        value=value,
        exclude=exclude,
        transform=transform,
        spacing=spacing,
        axis=axis,
        stack=True,
    )
    keys, stretches = _stretches(table, every, period)
    series = None if table.groups is None else table.groups.select("start", "end").to_numpy()
    rule = rule_of(kind, penetrable, max_span, table.times, series)
    if multiplex or (multiplex is None and table.groups is not None and table.values.width > 1):
        shared = _shared_frame([_shared(table.rows(*rows)) for rows in stretches.tolist()])
    else:
        shared = pl.DataFrame()
    frames = []
    for name in table.values.columns:
        own = as_frame(measure(table.samples(name), rule, stretches, max_edges))
        label = pl.Series("series", [name] * len(stretches), pl.String)
        frames.append(pl.DataFrame([label, *keys, *own, *shared]))
    result = pl.concat(frames)
    if table.groups is None:
        return result
    # In a long table the group is the series, unless it has several columns.
    if table.values.width == 1:
        result = result.drop("series")
    # The groups keep the name of their column, unless the result has its own column of that name.
    named = table.layout.by
    return result if named is None or named in result.columns else result.rename({"group": named})


def _stretches(
    table: Table, every: Duration | None, period: Duration | None
) -> tuple[pl.DataFrame, NDArray[np.int64]]:
    """The rows of each window of each group, and the columns that say which it is."""
    if table.groups is None:
        return _windows(table, every, period)
    if every is None or table.groups.is_empty():
        return table.groups.select(group="name"), table.groups.drop("name").to_numpy(order="c")
    keys, bounds = [], []
    for (name, part), start in zip(table.each(), table.groups["start"], strict=True):
        windows, rows = _windows(part, every, period)
        keys.append(windows.select(pl.lit(name).alias("group"), pl.all()))
        bounds.append(rows + start)
    return pl.concat(keys), np.concatenate(bounds)


def _windows(
    table: Table, every: Duration | None, period: Duration | None
) -> tuple[pl.DataFrame, NDArray[np.int64]]:
    if every is None:
        return pl.DataFrame(), np.array([[0, table.values.height]])
    windows = windows_of(table.times, table.values.height, every, period)
    return pl.DataFrame({"start": windows.start, "end": windows.end}), windows.bounds


def _of_samples(samples: NDArray[Any], by_series: pl.DataFrame, multiplex: bool) -> pl.DataFrame:
    number = (pl.int_range(pl.len()) // max(samples.shape[1], 1)).alias("sample")
    means = by_series.group_by(number, maintain_order=True).mean()
    if not multiplex or samples.shape[1] < 2:
        return means
    return means.hstack(_shared_frame([_shared(load_table(sample, axis=1)) for sample in samples]))


def _shared(table: Table) -> tuple[float, ...]:
    layers = multiplex_of(replace(table, from_array=False), "horizontal")
    try:
        information, chance = layers.mean_information(), layers.chance()
    except InputError:  # too few rows, which in one window of many is no fault
        return (np.nan,) * len(MULTIPLEX_MEASURES)
    participation = float(np.nanmean(layers.participation()))
    return information, chance, information - chance, layers.edge_overlap(), participation


def _shared_frame(rows: list[tuple[float, ...]]) -> pl.DataFrame:
    schema = dict.fromkeys(MULTIPLEX_MEASURES, pl.Float64)
    return pl.DataFrame(rows, schema=schema, orient="row").fill_nan(None)
