"""One function for each command. They choose what to call and what to show."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import polars as pl
import typer
from typer import Option

import visiplex as vx
from visiplex import limits
from visiplex.cli import options as shared
from visiplex.cli.demo import run_demo
from visiplex.cli.options import Reading, names, reads_data, span
from visiplex.cli.output import check_target, deliver
from visiplex.cli.terminal import say
from visiplex.errors import InputError, import_extra
from visiplex.inputs.table import load_table
from visiplex.progress import working
from visiplex.series.graph import distribution, node_table
from visiplex.series.rule import Direction

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Example: visiplex demo",
)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Visibility graphs of time series. Results are a table on a terminal, and CSV in a pipe."""
    if version:
        print(f"visiplex {vx.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


@app.command(epilog="Example: visiplex demo -o reports")
def demo(
    output: Annotated[
        Path, Option("--output", "-o", help="The folder for the two reports.")
    ] = Path("visiplex-demo"),
    seed: Annotated[int, Option(help="The seed of the simulations.")] = 0,
) -> None:
    """Run both studies on simulated data, and write their reports."""
    run_demo(output, seed)


@app.command(epilog="Example: visiplex snapshots prices.csv --every 1mo -o report.html")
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
    with _cluster(scheduler) as executor, working("Studying the windows"):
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


@app.command(epilog="Example: visiplex extremes vix.csv --value CLOSE --top 5")
@reads_data
def extremes(
    files: shared.Files,
    reading: Reading,
    output: shared.Output = None,
    top: Annotated[int, Option(help="How many events lead by degree.")] = 10,
    tail: Annotated[Literal["high", "low", "both"], Option(help="Which extremes.")] = "high",
    every: shared.Every = None,
    peaks: Annotated[bool, Option("--peaks", help="Rank by the graph of local maxima.")] = False,
    kind: shared.KindOption = "natural",
    direction: Annotated[Direction, Option(help="With past, no degree looks ahead.")] = "both",
    rank_by: Annotated[
        Literal["degree", "betweenness", "closeness", "subgraph"],
        Option(help="The measure to rank by."),
    ] = "degree",
    ranks: Annotated[bool, Option("--ranks", help="Give each sample, not the events.")] = False,
    comparison: Annotated[
        bool, Option("--comparison", help="Give what each method finds.")
    ] = False,
    sigmas: Annotated[float, Option(help="The n of the rule mean + nσ.")] = 3.0,
    percentile: Annotated[float, Option(help="The percentile rule.")] = 99.0,
    floor: Annotated[float | None, Option(help="Take the percentile of values above this.")] = None,
    block: Annotated[str | None, Option(help="The blocks of the rule of block maxima.")] = None,
    value: shared.Values = None,
    by: shared.By = None,
) -> None:
    """Which values are extreme, locally too? The events that see the most."""
    check_target(output, files)
    if ranks and comparison:
        raise InputError("--ranks and --comparison give different tables. Choose one.")
    with working("Ranking the samples"):
        result = vx.extremes(
            **reading.open(files, value),
            value=value,
            by=by,
            top=top,
            tail=tail,
            every=every,
            peaks=peaks,
            kind=kind,
            direction=direction,
            rank_by=rank_by,
            sigmas=sigmas,
            percentile=percentile,
            floor=floor,
            block=block,
        )
    say(result._headline().splitlines())
    if ranks or comparison:
        deliver(result.ranks if ranks else result.comparison, output, result)
    else:
        deliver(result.events, output, result, result._preview())


@app.command(epilog="Example: visiplex graph ecg.csv --kind horizontal --show distribution")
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


@app.command(epilog="Example: visiplex features eeg.csv --every 1000 --exclude class")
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


@contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        client = import_extra("distributed", "dask").Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)
