"""The nodes of a track's graph, and the scores that rank them."""

from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core, limits
from visiplex.events.centrality import as_scores, centrality, check_work
from visiplex.events.track import Numbers, Track, nullable
from visiplex.series.rule import Direction, Kind, rule_of

Measure: TypeAlias = Literal["degree", "betweenness", "closeness", "subgraph"]
MEASURES = ("degree", "betweenness", "closeness", "subgraph")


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
        degrees = np.zeros(len(numbers), np.int32)
        _core.degrees((numbers, mask, ticks), rule, direction, degrees)
        if mask is not None:
            degrees[mask] = -1
        if measure == "degree":
            degrees = track.present(degrees)
            return cls(track.heights, peaks, degrees, degrees, None)

        rows = np.flatnonzero(degrees >= 0)
        check_work(measure, degrees[rows])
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
        hubs = _core.best_samples(self.heights, self.degrees, spans)
        is_node = None if self.peaks is None else self.degrees.clip(max=0)
        columns = {
            "degree": pl.Series(self.degrees).gather(nullable(hubs)),
            "degree_rank": self._ranks(self.degrees, hubs),
            "height_rank": self._ranks(is_node, highest),
        }
        if self.centralities is not None:
            hubs = _core.best_samples(self.heights, self.scores, spans)
            columns["centrality"] = pl.Series(self.centralities).gather(nullable(hubs))
            columns["centrality_rank"] = self._ranks(self.scores, hubs)
        return columns

    def all_standings(self) -> dict[str, pl.Series]:
        """The same columns for every node."""
        by_height = pl.Series(self.among(self.heights)).arg_sort(descending=True).to_numpy()
        count = len(by_height)

        def ranks(scores: NDArray[np.int32] | None) -> pl.Series:
            order = by_height
            if scores is not None:
                order = order[pl.Series(self.among(scores)[order]).arg_sort(descending=True)]
            places = np.empty(count, np.int64)
            places[order] = np.arange(1, count + 1)
            return pl.Series(places)

        columns = {
            "degree": pl.Series(self.among(self.degrees)),
            "degree_rank": ranks(self.degrees),
            "height_rank": ranks(None),
        }
        if self.centralities is not None:
            columns["centrality"] = pl.Series(self.among(self.centralities))
            columns["centrality_rank"] = ranks(self.scores)
        return columns

    def _ranks(self, scores: NDArray[np.int32] | None, at: Numbers) -> pl.Series:
        ranks, is_node = np.full(len(at), -1), (at >= 0) & (self.degrees[at] >= 0)
        ranks[is_node] = _core.ranks(self.heights, scores, at[is_node].tolist())
        return nullable(ranks)
