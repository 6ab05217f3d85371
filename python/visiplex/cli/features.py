"""`visiplex features`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import visiplex as vx
from visiplex.base import limits
from visiplex.base.progress import working
from visiplex.cli import options as shared
from visiplex.cli.options import Reading, names, reads_data, span
from visiplex.cli.output import check_target, deliver

EXAMPLE = "visiplex features eeg.csv --every 1000 --exclude class"


@reads_data
def features(
    files: shared.Files,
    reading: Reading,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write a .csv or .parquet file.")
    ] = None,
    every: shared.Every = None,
    period: shared.Period = None,
    kind: shared.KindOption = "natural",
    penetrable: shared.Penetrable = 0,
    max_span: shared.MaxSpan = None,
    max_edges: shared.MaxEdges = limits.EDGES,
    multiplex: Annotated[bool, Option("--multiplex", help="Add what the columns share.")] = False,
    columns: shared.Columns = None,
    by: shared.By = None,
    value: shared.Values = None,
) -> None:
    """A row of graph measures for each series, window or group."""
    check_target(output, files, pages=False)
    with working("Measuring the graphs"):
        frame = vx.features(
            **reading.open(files, value),
            columns=names(columns),
            by=by,
            value=value,
            every=every,
            period=period,
            kind=kind,
            penetrable=penetrable,
            max_span=span(max_span),
            max_edges=max_edges,
            multiplex=multiplex or None,
        )
    deliver(frame, output)
