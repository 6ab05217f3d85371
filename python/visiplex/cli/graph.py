"""`visiplex graph`."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import polars as pl
from polars.io.plugins import register_io_source

import visiplex as vx
from visiplex.base import limits
from visiplex.base.errors import InputError
from visiplex.base.progress import working
from visiplex.cli import options as shared
from visiplex.cli.options import Reading, span
from visiplex.cli.output import check_target, deliver, is_picture
from visiplex.cli.parameters import Option
from visiplex.cli.terminal import say
from visiplex.inputs.table import load_table
from visiplex.series.graph import Graph, distribution, edge_tables, node_table

EXAMPLE = "visiplex graph ecg.csv --kind horizontal --show distribution"
_EDGES_AT_ONCE = 100_000


def graph(
    file: shared.File,
    reading: Reading,
    output: shared.Output = None,
    show: Annotated[
        Literal["edges", "degrees", "distribution"], Option(help="The table to give.")
    ] = "edges",
    kind: shared.KindOption = "natural",
    directed: Annotated[
        Literal["left_to_right", "top_to_bottom"] | None, Option(help="How edges point.")
    ] = None,
    weight: Annotated[str | None, Option(help="Such as distance, slope or abs_angle.")] = None,
    min_weight: Annotated[float | None, Option(help="Keep only heavier edges.")] = None,
    max_weight: Annotated[float | None, Option(help="Keep only lighter edges.")] = None,
    penetrable: shared.Penetrable = 0,
    max_span: shared.MaxSpan = None,
    max_edges: shared.MaxEdges = limits.EDGES,
    value: shared.Value = None,
    series: Annotated[str | None, Option(help="Which series of a long table.")] = None,
) -> None:
    """The graph of one series: its edges, its degrees or their distribution."""
    check_target(output, [file])
    with working("Building the graph"):
        table = load_table(**reading.open([file]), value=value, columns=series, one=True)
        if table.values.width > 1:
            raise InputError(
                f"a graph is of one series, and this long table has {table.values.width}. "
                "Choose with series=."
            )
        values, result = table.values.to_series(), None
        rule: dict[str, Any] = {
            "kind": kind,
            "penetrable": penetrable,
            "max_span": span(max_span),
            "spacing": table.clock.spacing,
        }
        shaped = any(option is not None for option in (directed, weight, min_weight, max_weight))
        if show == "edges" or shaped or is_picture(output):
            result = vx.graph(
                values,
                table.times,
                **rule,
                directed=directed,
                weight=weight,
                min_weight=min_weight,
                max_weight=max_weight,
                max_edges=max_edges,
            )
        if result is not None and show == "edges":
            frame: pl.DataFrame | pl.LazyFrame = _edges(result)
        else:
            degrees = vx.degrees(values, table.times, **rule) if result is None else result.degrees
            nodes = node_table(values, table.times, degrees)
            if result is not None and directed:
                rows = nodes["index"].to_numpy()
                nodes = nodes.with_columns(
                    in_degree=pl.Series(result.in_degrees[rows]),
                    out_degree=pl.Series(result.out_degrees[rows]),
                )
            frame = distribution(nodes["degree"]) if show == "distribution" else nodes
    title = f"The {kind} graph of {values.name!r} in {table.source}"
    say([f"{title}, spaced by {table.clock.spacing}", *table.notes])
    deliver(frame, output, result, title=title)


def _edges(result: Graph) -> pl.LazyFrame:
    """The table of edges, made as it is written. Whole, it takes three times their memory."""

    def tables(
        columns: list[str] | None, predicate: pl.Expr | None, rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        left = len(result.edges) if rows is None else rows
        for table in edge_tables(result, _EDGES_AT_ONCE):
            wanted = table.head(left).filter(True if predicate is None else predicate)
            yield wanted if columns is None else wanted.select(columns)
            if (left := left - table.height) <= 0:
                return

    return register_io_source(tables, schema=next(edge_tables(result, 1)).schema)
