"""The figures of each sample of one series, which a report works out on demand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.events.batch import Batch, Rows, nullable
from visiplex.events.centrality import as_scores, centralities_of, check_work
from visiplex.events.options import RULES

Floats = NDArray[np.float64]
Scores = NDArray[np.int32]


@dataclass(frozen=True)
class Detail:
    """One case of a batch. The arrays have an entry for each row: -1 or NaN if it is missing.

    heights: the values with their extremes up. levelled: the same without the baseline, if any.
    centre, spread: that baseline, in the units of the values. caught: a bit for each rule.
    """

    batch: Batch
    case: int
    degrees: Scores
    heights: Floats
    levelled: Floats | None
    centre: Floats | None
    spread: Floats | None
    caught: NDArray[np.uint8]

    @cached_property
    def centralities(self) -> Floats:
        samples, options = self.batch.samples(self.case), self.batch.options
        values = samples[0] if self.levelled is None else self.levelled
        graph = (values, self.degrees < 0, samples[2])
        return centralities_of(graph, self.degrees, options.kind, options.rank_by)

    @cached_property
    def scores(self) -> Scores:
        """Whole numbers in the order of the measure that ranks."""
        if self.batch.options.rank_by == "degree":
            return self.degrees
        scores, nodes = self.degrees.copy(), self.degrees >= 0
        scores[nodes] = as_scores(self.centralities[nodes])
        return scores

    def points(self, rows: Rows | None = None) -> pl.DataFrame:
        """The index, time and value of some rows, or of all."""
        rows = np.arange(len(self.degrees)) if rows is None else rows
        return pl.DataFrame(self.batch.points(np.full(len(rows), self.case), rows))

    def samples(self, applies: list[bool]) -> pl.DataFrame:
        """`applies` says which classical rules have a threshold."""
        columns = {"degree": nullable(self.degrees)}
        for name, values in {"baseline": self.centre, "spread": self.spread}.items():
            columns[name] = _nulls(pl.Float64, self) if values is None else nullable(values)
        for bit, rule in enumerate(RULES):
            flags = pl.Series(self.caught >> bit & 1 > 0)
            columns[rule] = flags if applies[bit] else _nulls(pl.Boolean, self)
        return self.points().with_columns(**columns)

    def ranks(self) -> pl.DataFrame:
        """Every node, the best first, and then the missing rows."""
        order = _core.rank_order(self._graph_heights, self.scores).astype(np.int64)
        rows = order
        if not self.batch.options.peaks:
            rows = np.concatenate([order, np.flatnonzero(self.degrees < 0)])

        def all_ranks(heights: Floats, scores: Scores) -> Rows:
            ranks = np.full(len(scores), -1)
            own = order if scores is self.scores else _core.rank_order(heights, scores)
            ranks[own] = np.arange(1, len(own) + 1)
            return ranks[rows]

        labels = pl.DataFrame(self.batch.labels(np.full(len(rows), self.case)))
        return labels.hstack(self._with_ranks(rows, all_ranks))

    def ranks_of(self, rows: Rows) -> pl.DataFrame:
        """The same columns for a few rows, with no sorting."""
        is_node = self.degrees[rows] >= 0

        def some_ranks(heights: Floats, scores: Scores) -> Rows:
            ranks = np.full(len(rows), -1)
            ranks[is_node] = _core.ranks(heights, scores, rows[is_node].tolist())
            return ranks

        return self._with_ranks(rows, some_ranks)

    def leading_rows(self, count: int) -> Rows:
        """All nodes, or at most `count` that lead by height or by score."""
        nodes = np.flatnonzero(self.degrees >= 0)
        if len(nodes) <= count:
            return nodes
        heights, scores = self.heights[nodes], self.scores[nodes]
        by_score = _leaders(scores, self._graph_heights[nodes], count // 2)
        return nodes[np.union1d(_leaders(heights, heights, count // 2), by_score)]

    def degree_curve(self, bins: int) -> pl.DataFrame:
        from visiplex.theory import expected_degree

        options, nodes = self.batch.options, np.flatnonzero(self.degrees >= 0)
        values = self.points(nodes)["value"].cast(pl.Float64).to_numpy()
        lowest, highest = (values.min(), values.max()) if len(values) else (0.0, 0.0)
        # In halves, since the whole range may overflow.
        half_width = (highest / 2 - lowest / 2) / bins
        places = ((values / 2 - lowest / 2) / (half_width or 1)).astype(np.int64).clip(max=bins - 1)
        counts = np.bincount(places)
        filled = np.flatnonzero(counts)
        totals, counts = np.bincount(places, self.degrees[nodes])[filled], counts[filled]
        below = (np.cumsum(counts) - counts / 2) / len(values)
        is_high = options.tails[self.case % len(options.tails)] == "high"
        expected = expected_degree(below if is_high else 1 - below)
        return pl.DataFrame(
            {
                "value": 2 * (lowest / 2 + (filled + 0.5) * half_width),
                "samples": counts,
                "mean_degree": totals / counts,
                "expected": expected if options.direction == "both" else expected / 2,
            }
        )

    @property
    def _graph_heights(self) -> Floats:
        return self.heights if self.levelled is None else self.levelled

    def _with_ranks(self, rows: Rows, ranks: Callable[[Floats, Scores], Rows]) -> pl.DataFrame:
        columns: dict[str, NDArray[Any]] = {
            "degree": self.degrees[rows],
            "degree_rank": ranks(self._graph_heights, self.degrees),
            "height_rank": ranks(self.heights, self.degrees.clip(max=0)),
        }
        if self.batch.options.rank_by != "degree":
            columns["centrality"] = self.centralities[rows]
            columns["centrality_rank"] = ranks(self._graph_heights, self.scores)
        return self.points(rows).with_columns(**{k: nullable(v) for k, v in columns.items()})


def details_of(batch: Batch) -> list[Detail]:
    if batch.options.rank_by != "degree" and not batch.options.peaks:
        # Even a path through this many nodes may be too much, and that is known at once.
        for values, mask, _ in map(batch.samples, range(len(batch))):
            nodes = int(np.count_nonzero(values == values if mask is None else ~mask))
            check_work(batch.options.rank_by, nodes, max(nodes - 1, 0))
    found = _core.extreme_details(batch, batch.options)
    return [Detail(batch, case, **fields) for case, fields in enumerate(found)]


def _nulls(dtype: type[pl.DataType], detail: Detail) -> pl.Series:
    return pl.Series(dtype=dtype).extend_constant(None, len(detail.degrees))


def _leaders(scores: NDArray[Any], heights: Floats, count: int) -> Rows:
    """Ties are broken as they are in the ranks."""
    near = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return near[np.lexsort((-heights[near], -scores[near]))[:count]]
