"""The options of a study of extremes, once they are checked."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from visiplex.series.rule import Direction, Kind

Side: TypeAlias = Literal["high", "low"]
Measure: TypeAlias = Literal["degree", "betweenness", "closeness", "subgraph"]
MEASURES = ("degree", "betweenness", "closeness", "subgraph")
RULES = ("sigma", "abnormality", "percentile", "block_maximum")
SIGNIFICANT = 0.05  # An event stands out if its p-value is at most this.


@dataclass(frozen=True)
class EventOptions:
    """`plain` is `baseline=None`. Durations are rows, or in Polars' spelling."""

    top: int
    tails: tuple[Side, ...]
    every: str | int | None
    separation: str | int | float | None
    plain: bool
    peaks: bool
    kind: Kind
    direction: Direction
    rank_by: Measure
    sigmas: float
    percentile: float
    floor: float | None
    block: str | int | None
