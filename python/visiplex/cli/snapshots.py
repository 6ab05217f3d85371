"""`visiplex snapshots`."""

from typing import Annotated

import visiplex as vx
from visiplex.base.errors import InputError
from visiplex.base.progress import working
from visiplex.cli import options as shared
from visiplex.cli.cluster import cluster
from visiplex.cli.options import Reading, names
from visiplex.cli.output import check_target, deliver
from visiplex.cli.parameters import Option
from visiplex.cli.terminal import say

EXAMPLE = "visiplex snapshots prices.csv --every 1mo -o report.html"


def snapshots(
    files: shared.Files,
    reading: Reading,
    output: shared.Output = None,
    every: Annotated[str, Option(help="Windows: 1q, 1mo, 1w, 1d, or a number of rows.")] = "1q",
    period: shared.Period = None,
    resample: Annotated[
        str | None, Option(help="For ticks: keep each series' last value in bars such as 1m.")
    ] = None,
    kind: shared.KindOption = "horizontal",
    min_rows: Annotated[
        int | None,
        Option(help="Rows that a pair must share in a window: 20, or down to 12 in a short one."),
    ] = None,
    keep_stale: Annotated[bool, Option(help="Keep values that merely repeat.")] = False,
    smooth: Annotated[int, Option(help="Windows in the trailing mean.")] = 4,
    measures: Annotated[
        list[str] | None, Option(help="Add edge_overlap, symbolic, backbone or correlation.")
    ] = None,
    bins: Annotated[int, Option(help="Bins of the symbolic baseline.")] = 10,
    pairs: Annotated[bool, Option("--pairs", help="Give each pair, not the summary.")] = False,
    regimes: Annotated[bool, Option("--regimes", help="Give the regimes instead.")] = False,
    drivers: Annotated[bool, Option("--drivers", help="Give each series' excess instead.")] = False,
    scheduler: shared.Scheduler = None,
    columns: shared.Columns = None,
    by: shared.By = None,
    value: shared.Value = None,
) -> None:
    """When do many series move together? Their mutual information in each window."""
    check_target(output, files)
    flags = {"pairs": pairs, "regimes": regimes, "drivers": drivers}
    table, *others = [name for name, wanted in flags.items() if wanted] or ["summary"]
    if others:
        raise InputError(f"--{table} and --{others[0]} each choose the table. Give one of them.")
    with cluster(scheduler) as executor, working("Studying the windows"):
        result = vx.snapshots(
            **reading.open(files, value),
            every=every,
            period=period,
            resample=resample,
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
    say([*result.verdict, result._headline().splitlines()[-1], *result.notes])
    brief = result._preview() if table == "summary" else None
    deliver(getattr(result, table), output, result, brief)
