"""The extreme-value study, from data to report."""

from concurrent.futures import Executor
from functools import partial
from typing import Any, Literal

from visiplex.base.errors import InputError, check_choice, check_count, check_number
from visiplex.base.forks import fork_safe
from visiplex.events.options import MEASURES, EventOptions, Measure
from visiplex.events.report import Extremes
from visiplex.events.tables import study_table
from visiplex.inputs.blocks import study_blocks
from visiplex.inputs.times import Spacing
from visiplex.inputs.transforms import Transform
from visiplex.inputs.windows import Duration, spelled
from visiplex.series.rule import DIRECTIONS, KINDS, Direction, Kind


@fork_safe
def extremes(
    data: Any,
    *,
    time: Any = None,
    columns: Any = None,
    value: Any = None,
    by: str | None = None,
    exclude: Any = None,
    top: int = 10,
    tail: Literal["high", "low", "both"] = "high",
    baseline: Literal["auto"] | None = "auto",
    separation: Duration | float | None = None,
    every: Duration | None = None,
    peaks: bool = False,
    kind: Kind = "natural",
    direction: Direction = "both",
    rank_by: Measure = "degree",
    transform: Transform | None = None,
    spacing: Spacing | None = None,
    axis: int = 0,
    sigmas: float = 3.0,
    percentile: float = 99.0,
    floor: float | None = None,
    block: Duration | None = None,
    executor: Executor | None = None,
) -> Extremes:
    """Find the events that stand out from their surroundings, or from the whole series.

    A sample that sees many others in the visibility graph is extreme where it stands. Samples are
    grouped into events, and the report lists the `top` events by degree, then the record, the
    well-linked leaders by height, and any others that stand out. Each has a `p_value`: the chance
    that ordinary fluctuation gives such an event anywhere in the record.

    data: an array, a Polars or pandas frame, a LazyFrame, a gridded field or a path.
    time, columns: the column of times and the series to study, if there is a choice.
    by, value: the columns of a long table that name its series and hold its values.
    baseline: "auto" first takes out any clear trend, level shifts, seasons and changing spread.
        None ranks the plain graph.
    separation: merge events that are at most this far apart: a duration such as "48h", a whole
        number of rows, or a float in the units of numeric times.
    every: list the leaders of each window, such as "10y", or of so many rows.
    peaks: rank by the graph of the local maxima alone.
    direction: "past" counts only the earlier samples, so that no degree or p-value looks ahead.
    rank_by: "degree", or the costlier "betweenness", "closeness" or "subgraph".
    transform: "log", "diff", "log_return" or "anomaly", applied first.
    sigmas, percentile, floor, block: the classical rules that are shown beside the ranking.
        The percentile is of the values above `floor`, such as wet days.
    executor: shares out the series, such as a process pool or a Dask client's executor.

    >>> extremes([0, 1, 0, 0, 7, 6, 0, 2, 0], top=1).events.select("start", "end").rows()
    [(4, 5)]
    """
    check_choice("tail", tail, ("high", "low", "both"))
    check_choice("baseline", baseline, ("auto", None))
    _check_graph(kind, direction, peaks, rank_by, transform)
    options = EventOptions(
        top=check_count("top", top, 1),
        tails=("high", "low") if tail == "both" else (tail,),
        every=None if every is None else spelled("every", every),
        separation=_checked_separation(separation),
        plain=baseline is None,
        peaks=bool(peaks),
        kind=kind,
        direction=direction,
        rank_by=rank_by,
        sigmas=check_number("sigmas", sigmas, 0, 1000),
        percentile=check_number("percentile", percentile, 0, 100),
        floor=None if floor is None else check_number("floor", floor),
        block=None if block is None else spelled("block", block),
    )
    found = study_blocks(
        partial(study_table, options),
        data,
        executor,
        time=time,
        columns=columns,
        value=value,
        by=by,
        exclude=exclude,
        transform=transform,
        spacing=spacing,
        axis=axis,
        one=True,
        stack=True,
    )
    return Extremes._of(found, options, transform)


def _checked_separation(separation: Duration | float | None) -> str | int | float | None:
    if isinstance(separation, float):
        return check_number("separation", separation, 0, strict=True)
    return None if separation is None else spelled("separation", separation)


def _check_graph(
    kind: Kind, direction: Direction, peaks: object, rank_by: Measure, transform: Transform | None
) -> None:
    check_choice("kind", kind, KINDS)
    check_choice("direction", direction, DIRECTIONS)
    check_choice("rank_by", rank_by, MEASURES)
    if peaks not in (True, False):
        raise InputError(f"peaks must be True or False, not {peaks!r}.")
    if direction != "both" and rank_by != "degree":
        raise InputError(f"rank_by={rank_by!r} uses the whole graph, so direction must be 'both'.")
    if direction == "past" and transform == "anomaly":
        raise InputError(
            "transform='anomaly' is fitted to later years, so direction='past' "
            "would look ahead. Subtract the means of an earlier base period yourself."
        )
