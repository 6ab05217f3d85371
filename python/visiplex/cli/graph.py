"""`visiplex graph`."""

from typing import Annotated, Any, Literal

import polars as pl
from typer import Option

import visiplex as vx
from visiplex.base import limits
from visiplex.base.errors import InputError
from visiplex.base.progress import working
from visiplex.cli import options as shared
from visiplex.cli.options import Reading, reads_data, span
from visiplex.cli.output import check_target, deliver
from visiplex.cli.terminal import say
from visiplex.inputs.table import load_table
from visiplex.series.graph import distribution, node_table

EXAMPLE = "visiplex graph ecg.csv --kind horizontal --show distribution"


@reads_data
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
    as_page = output is not None and output.suffix.lower() == ".html"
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
        if show == "edges" or shaped or as_page:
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
            frame = result.to_polars() if show == "edges" else result.nodes
        else:
            frame = node_table(values, table.times, vx.degrees(values, table.times, **rule))
    if result is not None and directed and show == "degrees":
        rows = frame["index"].to_numpy()
        frame = frame.with_columns(
            in_degree=pl.Series(result.in_degrees[rows]),
            out_degree=pl.Series(result.out_degrees[rows]),
        )
    title = f"The {kind} graph of {values.name!r} in {table.source}"
    say([f"{title}, spaced by {table.clock.spacing}", *table.notes])
    deliver(
        distribution(frame["degree"]) if show == "distribution" else frame,
        output,
        result,
        title=title,
    )
