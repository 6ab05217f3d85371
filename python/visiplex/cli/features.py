"""`visiplex features`."""

from typing import Annotated, Literal

import visiplex as vx
from visiplex.base import limits
from visiplex.cli import options as shared
from visiplex.cli.options import Reading, names, span
from visiplex.cli.parameters import Option
from visiplex.cli.rows import MapColumn, deliver_rows

EXAMPLE = "visiplex features eeg.csv --every 1000 --exclude class"


def features(
    files: shared.Files,
    reading: Reading,
    output: shared.Output = None,
    every: shared.Every = None,
    period: shared.Period = None,
    kind: shared.KindOption = "natural",
    views: Annotated[
        Literal["all"] | None, Option(help="Add eight more graphs of each series.")
    ] = None,
    measures: Annotated[
        list[str] | None,
        Option(help="Add hurst, mean_path_length or others. Repeat, or list with commas."),
    ] = None,
    penetrable: shared.Penetrable = 0,
    max_span: shared.MaxSpan = None,
    max_edges: shared.MaxEdges = limits.EDGES,
    multiplex: Annotated[bool, Option("--multiplex", help="Add what the columns share.")] = False,
    map_column: MapColumn = "mean_degree",
    scheduler: shared.Scheduler = None,
    columns: shared.Columns = None,
    by: shared.By = None,
    value: shared.Values = None,
) -> None:
    """A row of graph measures for each series, window or group."""
    deliver_rows(
        lambda executor: vx.features(
            **reading.open(files, value),
            columns=names(columns),
            by=by,
            value=value,
            every=every,
            period=period,
            kind=kind,
            views=views,
            measures=names(measures) or (),
            penetrable=penetrable,
            max_span=span(max_span),
            max_edges=max_edges,
            multiplex=multiplex or None,
            executor=executor,
        ),
        files,
        output,
        map_column,
        scheduler,
    )
