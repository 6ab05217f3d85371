"""`visiplex extremes`."""

from typing import Annotated, Literal

import visiplex as vx
from visiplex.base.errors import InputError
from visiplex.base.progress import working
from visiplex.cli import options as shared
from visiplex.cli.cluster import cluster
from visiplex.cli.options import Reading, names
from visiplex.cli.output import check_target, deliver
from visiplex.cli.parameters import Option
from visiplex.cli.terminal import say
from visiplex.series.rule import Direction

EXAMPLE = "visiplex extremes vix.csv --value CLOSE --top 5"


def extremes(
    files: shared.Files,
    reading: Reading,
    output: shared.Output = None,
    top: Annotated[int, Option(help="How many events lead by degree.")] = 10,
    tail: Annotated[Literal["high", "low", "both"], Option(help="Which extremes.")] = "high",
    baseline: Annotated[
        Literal["auto", "none"], Option(help="Take out any clear trend, seasons and spread first.")
    ] = "auto",
    separation: Annotated[
        str | None, Option(help="Merge events this close: a number of rows, or such as 48h.")
    ] = None,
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
    joint: Annotated[bool, Option("--joint", help="Give the times that series share.")] = False,
    return_levels: Annotated[
        list[str] | None, Option(help="Give the levels for these periods, such as 10,100.")
    ] = None,
    exceedances: Annotated[
        bool, Option("--exceedances", help="Give the peaks behind the return levels.")
    ] = False,
    baselines: Annotated[bool, Option("--baselines", help="Give what was taken out.")] = False,
    thresholds: Annotated[bool, Option("--thresholds", help="Give the classical rules.")] = False,
    sigmas: Annotated[float, Option(help="The n of the rule mean + nσ.")] = 3.0,
    percentile: Annotated[float, Option(help="The percentile rule.")] = 99.0,
    floor: Annotated[float | None, Option(help="Take the percentile of values above this.")] = None,
    block: Annotated[str | None, Option(help="The blocks of the rule of block maxima.")] = None,
    scheduler: shared.Scheduler = None,
    columns: shared.Columns = None,
    value: shared.Values = None,
    by: shared.By = None,
) -> None:
    """Which values are extreme, locally too? The events that see the most."""
    check_target(output, files)
    periods = _periods(return_levels)
    tables = {
        "ranks": ranks,
        "comparison": comparison,
        "joint": joint,
        "return-levels": periods,
        "exceedances": exceedances,
        "baselines": baselines,
        "thresholds": thresholds,
    }
    chosen = [name for name, wanted in tables.items() if wanted]
    if len(chosen) > 1:
        raise InputError(f"--{chosen[0]} and --{chosen[1]} give different tables. Choose one.")
    with cluster(scheduler) as executor, working("Ranking the samples"):
        result = vx.extremes(
            **reading.open(files, value),
            columns=names(columns),
            value=value,
            by=by,
            top=top,
            tail=tail,
            baseline=None if baseline == "none" else baseline,
            separation=shared.span(separation),
            every=every,
            peaks=peaks,
            kind=kind,
            direction=direction,
            rank_by=rank_by,
            sigmas=sigmas,
            percentile=percentile,
            floor=floor,
            block=block,
            executor=executor,
        )
    say(result._headline().splitlines())
    if periods:
        deliver(result.return_levels(periods), output, result)
    elif chosen:
        deliver(getattr(result, chosen[0]), output, result)
    else:
        deliver(result.events, output, result, result._preview())


def _periods(given: list[str] | None) -> list[float]:
    try:
        return [float(period) for period in names(given) or []]
    except ValueError:
        raise InputError(f"--return-levels takes numbers, such as 10,100, not {given}.") from None
