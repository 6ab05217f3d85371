"""The extreme-value study, from data to report."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import polars as pl

from visiplex.base.errors import InputError, check_choice, check_count, check_number
from visiplex.base.forks import fork_safe
from visiplex.events.classical import Settings, classical_rules
from visiplex.events.findings import Findings
from visiplex.events.nodes import MEASURES, Measure, Nodes
from visiplex.events.report import Extremes
from visiplex.events.track import Side, Track
from visiplex.inputs.table import Table, load_table
from visiplex.inputs.times import Spacing
from visiplex.inputs.transforms import Transform
from visiplex.inputs.values import count_missing
from visiplex.inputs.windows import Duration, spelled
from visiplex.series.rule import DIRECTIONS, KINDS, Direction, Kind


@fork_safe
def extremes(
    data: Any,
    *,
    time: Any = None,
    value: Any = None,
    by: str | None = None,
    exclude: Any = None,
    top: int = 10,
    tail: Literal["high", "low", "both"] = "high",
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
) -> Extremes:
    """Find the events that stand out from their surroundings, or from the whole series.

    A sample that sees many others in the visibility graph is extreme where it stands, whatever
    the trend. Samples are grouped into events, and the report lists the `top` events by degree,
    then the record, then those of the `top` by height whose degree is in the highest 5%.

    data: an array, a Polars or pandas frame, a LazyFrame or a path.
    time, value: their columns, if there is a choice. Several values are several series.
    by: the column that names the series of a long table.
    every: list the leaders of each window, such as "10y", or of so many rows.
    peaks: rank by the graph of the local maxima alone.
    direction: "past" counts only the earlier samples, so no degree looks ahead.
    rank_by: "degree", or the costlier "betweenness", "closeness" or "subgraph".
    transform: "log", "diff", "log_return" or "anomaly", applied first.
    sigmas, percentile, floor, block: the classical rules that are shown beside the ranking.
        The percentile is of the values above `floor`, such as wet days.

    >>> extremes([0, 1, 0, 0, 7, 6, 0, 2, 0], top=1).events.select("start", "end").rows()
    [(4, 5)]
    """
    top = check_count("top", top, 1)
    check_choice("tail", tail, ("high", "low", "both"))
    _check_graph(kind, direction, peaks, rank_by, transform)
    every = None if every is None else spelled("every", every)
    settings = Settings(
        check_number("sigmas", sigmas, 0, 1000),
        check_number("percentile", percentile, 0, 100),
        None if floor is None else check_number("floor", floor),
        None if block is None else spelled("block", block),
    )
    table = load_table(
        data,
        time=time,
        value=value,
        by=by,
        exclude=exclude,
        transform=transform,
        spacing=spacing,
        axis=axis,
        one=True,
        stack=True,
    )
    untransformed = table if table.raw is None else replace(table, values=table.raw)
    missing = {
        name: _missing(name, part.values[column]) for name, part, column in _series(untransformed)
    }

    tails: tuple[Side, ...] = ("high", "low") if tail == "both" else (tail,)
    findings = []
    for name, part, column in _series(table):
        for track in (Track.of(part, column, name, side) for side in tails):
            nodes = Nodes.of(track, kind, direction, peaks, rank_by)
            findings.append(Findings(track, kind, nodes, classical_rules(track, nodes, settings)))
    return Extremes(
        series=tuple(missing),
        tails=tails,
        columns=tuple(table.layout.values),
        time=table.layout.time,
        by=table.layout.by,
        spacing=table.clock.spacing,
        transform=transform,
        kind=kind,
        direction=direction,
        peaks=bool(peaks),
        rank_by=rank_by,
        source=table.source,
        notes=table.notes,
        _missing=tuple(missing.values()),
        _findings=tuple(findings),
        _events=tuple(each.events(top, every) for each in findings),
    )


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
            "transform='anomaly' subtracts means that include later years, so direction='past' "
            "would look ahead. Subtract the means of an earlier base period yourself."
        )


def _series(table: Table) -> Iterator[tuple[str, Table, str]]:
    """Each series: its name, the table that holds it, and its column there."""
    columns = table.layout.values
    if table.groups is None or table.groups.is_empty():
        yield from ((column, table, column) for column in columns)
        return
    for name, part in table.each():
        for column in columns:
            yield f"{name}" + f" {column}" * (len(columns) > 1), part, column


def _missing(name: str, values: pl.Series) -> int:
    count = count_missing(values)
    if 0 < count == len(values):
        raise InputError(f"all {count:,} values of {name!r} are missing, so it has no extremes.")
    return count
