"""`visiplex snapshots`."""

from typing import Annotated

from typer import Option

import visiplex as vx
from visiplex.base.progress import working
from visiplex.cli import options as shared
from visiplex.cli.cluster import cluster
from visiplex.cli.options import Reading, names, reads_data
from visiplex.cli.output import check_target, deliver
from visiplex.cli.terminal import say

EXAMPLE = "visiplex snapshots prices.csv --every 1mo -o report.html"


@reads_data
def snapshots(
    files: shared.Files,
    reading: Reading,
    output: shared.Output = None,
    every: Annotated[str, Option(help="Windows: 1q, 1mo, 1w, 1d, or a number of rows.")] = "1q",
    period: shared.Period = None,
    kind: shared.KindOption = "horizontal",
    min_rows: Annotated[int, Option(help="Rows that a pair must share in a window.")] = 20,
    keep_stale: Annotated[bool, Option(help="Keep rows in which every series repeats.")] = False,
    smooth: Annotated[int, Option(help="Windows in the trailing mean.")] = 4,
    measures: Annotated[
        list[str] | None, Option(help="Add edge_overlap, symbolic or backbone.")
    ] = None,
    bins: Annotated[int, Option(help="Bins of the symbolic baseline.")] = 10,
    pairs: Annotated[bool, Option("--pairs", help="Give each pair, not the summary.")] = False,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler.")] = None,
    columns: shared.Columns = None,
    by: shared.By = None,
    value: shared.Value = None,
) -> None:
    """When do many series move together? Their mutual information in each window."""
    check_target(output, files)
    with cluster(scheduler) as executor, working("Studying the windows"):
        result = vx.snapshots(
            **reading.open(files, value),
            every=every,
            period=period,
            columns=names(columns),
            by=by,
            value=value,
            kind=kind,
            min_rows=min_rows,
            keep_stale=keep_stale,
            smooth=smooth,
            measures=names(measures) or (),
            bins=bins,
            executor=executor,
        )
    say([result._headline(), *result.notes])
    deliver(result.pairs if pairs else result.summary, output, result)
