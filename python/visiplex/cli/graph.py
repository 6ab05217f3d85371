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
from visiplex.series.edges import EdgeFinder
from visiplex.series.graph import Graph, distribution, node_table

EXAMPLE = "visiplex graph ecg.csv --kind horizontal --show distribution"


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
        values, times, result = table.values.to_series(), table.times, None
        rule: dict[str, Any] = {
            "kind": kind,
            "penetrable": penetrable,
            "max_span": span(max_span),
            "spacing": table.clock.spacing,
        }
        shape = {
            "directed": directed,
            "weight": weight,
            "min_weight": min_weight,
            "max_weight": max_weight,
        }
        options = {**rule, **shape, "max_edges": max_edges}
        frame: pl.DataFrame | pl.LazyFrame
        if show == "edges" and not is_picture(output):
            frame = _edges(EdgeFinder(values, times, **options))
        elif is_picture(output) or any(option is not None for option in shape.values()):
            result = vx.graph(values, times, **options)
            frame = _nodes(result)
        else:
            frame = node_table(values, times, vx.degrees(values, times, **rule))
        if show == "distribution":
            frame = distribution(frame.lazy().collect()["degree"])
    title = f"The {kind} graph of {values.name!r} in {table.source}"
    say([f"{title}, spaced by {table.clock.spacing}", *table.notes])
    deliver(frame, output, result, title=title)


def _nodes(result: Graph) -> pl.DataFrame:
    nodes = result.nodes
    if not result.directed:
        return nodes
    rows = nodes["index"].to_numpy()
    return nodes.with_columns(
        in_degree=result.in_degrees[rows], out_degree=result.out_degrees[rows]
    )


def _edges(finder: EdgeFinder) -> pl.LazyFrame:
    """The table of edges, made as it is written."""

    def tables(
        columns: list[str] | None, predicate: pl.Expr | None, rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        for table in finder.tables():
            wanted = table if rows is None else table.head(rows)
            wanted = wanted if predicate is None else wanted.filter(predicate)
            yield wanted if columns is None else wanted.select(columns)
            if rows is not None and (rows := rows - table.height) <= 0:
                return

    return register_io_source(tables, schema=next(finder.tables()).schema)
