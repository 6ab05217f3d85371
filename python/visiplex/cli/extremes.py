"""`visiplex extremes`."""

from typing import Annotated, Literal

from typer import Option

import visiplex as vx
from visiplex.base.errors import InputError
from visiplex.base.progress import working
from visiplex.cli import options as shared
from visiplex.cli.options import Reading, reads_data
from visiplex.cli.output import check_target, deliver
from visiplex.cli.terminal import say
from visiplex.series.rule import Direction

EXAMPLE = "visiplex extremes vix.csv --value CLOSE --top 5"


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
