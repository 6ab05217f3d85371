"""The nodes of a track's graph, and the scores that rank them."""

from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base import limits
from visiplex.events.centrality import as_scores, centrality, check_work
from visiplex.events.track import Numbers, Track, nullable
from visiplex.series.rule import Direction, Kind, rule_of

Measure: TypeAlias = Literal["degree", "betweenness", "closeness", "subgraph"]
MEASURES = ("degree", "betweenness", "closeness", "subgraph")
Rankings: TypeAlias = dict[str, tuple[NDArray[Any] | None, NDArray[np.int32] | None]]
"""What each ranking shows beside its rank, and the scores that come before height in it."""


@dataclass(frozen=True)
class Nodes:
    """Each array has an entry for each sample that is present, and -1 for one that is no node.

    `scores` are the degrees, or else whole numbers in the order of the `centralities`.
    """

    heights: NDArray[Any]
    peaks: Numbers | None
    degrees: NDArray[np.int32]
    scores: NDArray[np.int32]
    centralities: NDArray[np.float64] | None

    @classmethod
    def of(
        cls, track: Track, kind: Kind, direction: Direction, only_peaks: bool, measure: Measure
    ) -> Self:
        (numbers, mask, ticks), rule = track.samples, rule_of(kind)
        peaks = _core.peaks(track.heights).astype(np.int64) if only_peaks else None
        if peaks is not None:
            # Masked, not dropped, so that the peaks keep the spacing of the whole series.
            mask = np.ones(len(numbers), bool)
            mask[track.rows_of(peaks)] = False
        if measure != "degree":
            # Even a path through this many nodes may be too much, and that is known at once.
            nodes = len(track.heights) if peaks is None else len(peaks)
            check_work(measure, nodes, max(nodes - 1, 0))
        degrees = np.zeros(len(numbers), np.int32)
        _core.degrees((numbers, mask, ticks), rule, direction, degrees)
        if mask is not None:
            degrees[mask] = -1
        if measure == "degree":
            degrees = track.present(degrees)
            return cls(track.heights, peaks, degrees, degrees, None)

        rows = np.flatnonzero(degrees >= 0)
        check_work(measure, len(rows), int(degrees[rows].sum(dtype=np.int64)) // 2)
        edges = np.searchsorted(rows, _core.edges((numbers, mask, ticks), rule, limits.EDGES))
        centralities, scores = degrees.astype(np.float64), degrees.copy()
        centralities[rows] = centrality(measure, len(rows), edges)
        scores[rows] = as_scores(centralities[rows])
        present = track.present
        return cls(track.heights, peaks, present(degrees), present(scores), present(centralities))

    def among(self, per_sample: NDArray[Any]) -> NDArray[Any]:
        return per_sample if self.peaks is None else per_sample[self.peaks]

    def standing(self, spans: NDArray[np.int64], highest: Numbers) -> dict[str, pl.Series]:
        """The best degree and centrality in each span, and their ranks, with no sorting."""
        columns = {}
        for name, (measured, scores) in self._rankings().items():
            at = highest if measured is None else _core.best_samples(self.heights, scores, spans)
            is_node, ranks = at >= 0, np.full(len(at), -1)
            is_node[is_node] = self.degrees[at[is_node]] >= 0
            ranks[is_node] = _core.ranks(self.heights, scores, at[is_node].tolist())
            if measured is not None:
                columns[name] = pl.Series(measured).gather(nullable(at))
            columns[f"{name}_rank"] = nullable(ranks)
        return columns

    def in_order(self) -> tuple[Numbers, dict[str, pl.Series]]:
        """Every node, the best first, and the columns that `standing` would give it."""
        order = _core.rank_order(self.heights, self.scores).astype(np.int64)
        columns = {}
        for name, (measured, scores) in self._rankings().items():
            ranks = np.arange(1, len(order) + 1)
            if scores is not self.scores:
                by_sample = np.empty(len(self.heights), np.int64)
                by_sample[_core.rank_order(self.heights, scores)] = ranks
                ranks = by_sample[order]
            if measured is not None:
                columns[name] = pl.Series(measured[order])
            columns[f"{name}_rank"] = pl.Series(ranks)
        return order, columns

    def _rankings(self) -> Rankings:
        tied = None if self.peaks is None else self.degrees.clip(max=0)
        rankings: Rankings = {"degree": (self.degrees, self.degrees), "height": (None, tied)}
        if self.centralities is not None:
            rankings["centrality"] = self.centralities, self.scores
        return rankings
