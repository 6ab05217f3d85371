"""The study of one track, as frames."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core, theory
from visiplex.events.classical import RULES, Rule
from visiplex.events.nodes import Nodes
from visiplex.events.track import Numbers, Track, nullable
from visiplex.inputs.windows import Duration, windows_of
from visiplex.series.rule import Kind


@dataclass(frozen=True)
class Findings:
    track: Track
    kind: Kind
    nodes: Nodes
    rules: list[Rule]

    def events(self, top: int, every: Duration | None) -> pl.DataFrame:
        track = self.track
        windows = None if every is None else windows_of(track.times, len(track.values), every)
        starts = [0] if windows is None else track.numbers_from(windows.bounds[:, 0]).tolist()
        found = _core.leading_events(
            (track.samples, self.kind, track.rows), track.heights, self.nodes.scores, starts, top
        )
        events = self._describe(found)
        if windows is not None:
            places = np.searchsorted(windows.bounds[:, 0], events["index"], "right") - 1
            events.insert_column(0, windows.start.gather(places).alias("window"))
        return track.labelled(events)

    def comparison(self, listed: pl.Series) -> pl.DataFrame:
        """Every event that a rule catches or that is `listed`, by the row of its peak."""
        track = self.track
        caught = [rule.caught for rule in self.rules if rule.caught is not None]
        samples = np.unique(np.concatenate([track.numbers_from(listed.to_numpy()), *caught]))
        found = _core.events_holding((track.samples, self.kind, track.rows), track.heights, samples)
        events = self._describe(found).drop("scope")
        events.insert_column(
            -len(RULES), events["index"].is_in(listed.implode()).alias("visibility")
        )
        methods = ("visibility", *RULES)
        finder = pl.coalesce(pl.when(pl.col(name)).then(pl.lit(name)) for name in methods)
        return track.labelled(
            events.with_columns(only=pl.when(pl.sum_horizontal(methods) == 1).then(finder))
        )

    def thresholds(self) -> pl.DataFrame:
        rows = [
            (
                rule.name,
                rule.setting,
                rule.threshold,
                None if rule.caught is None else len(rule.caught),
            )
            for rule in self.rules
        ]
        schema = {
            "rule": pl.String,
            "setting": pl.String,
            "threshold": pl.Float64,
            "samples": pl.Int64,
        }
        return self.track.labelled(pl.DataFrame(rows, pl.Schema(schema), orient="row"))

    def samples(self) -> pl.DataFrame:
        track = self.track
        rows = len(track.values)
        degrees = np.full(rows, -1, np.int32)
        degrees[slice(None) if track.rows is None else track.rows] = self.nodes.degrees
        flags = {}
        for rule in self.rules:
            flag = pl.repeat(
                None if rule.caught is None else False, rows, dtype=pl.Boolean, eager=True
            )
            flags[rule.name] = (
                flag if rule.caught is None else flag.scatter(track.rows_of(rule.caught), True)
            )
        return track.rows_at().with_columns(degree=nullable(degrees), **flags)

    def ranks(self) -> pl.DataFrame:
        track, (order, standings) = self.track, self.nodes.in_order()
        ranks = track.rows_at(track.rows_of(order)).with_columns(**standings)
        if self.nodes.peaks is None and track.rows is not None:
            missing = np.delete(np.arange(len(track.values)), track.rows)
            ranks = pl.concat([ranks, track.rows_at(missing)], how="diagonal")
        return track.labelled(ranks)

    def ranks_of(self, rows: Numbers) -> pl.DataFrame:
        """A missing sample has an empty span, and so no standing."""
        spans = self.track.numbers_from(np.column_stack([rows, rows + 1]))
        at = np.where(spans[:, 0] < spans[:, 1], spans[:, 0], -1)
        return self.track.rows_at(rows).with_columns(**self.nodes.standing(spans, at))

    def degree_curve(self, bins: int, sides: int) -> pl.DataFrame:
        """`sides` is 1 if the degrees count one direction only."""
        values = self.nodes.among(self.track.present(self.track.values.cast(pl.Float64).to_numpy()))
        lowest, highest = (values.min(), values.max()) if len(values) else (0.0, 0.0)
        # In halves, since the whole range may overflow.
        half_width = (highest / 2 - lowest / 2) / bins
        places = ((values / 2 - lowest / 2) / (half_width or 1)).astype(np.int64).clip(max=bins - 1)
        counts = np.bincount(places)
        filled = np.flatnonzero(counts)
        totals, counts = (
            np.bincount(places, self.nodes.among(self.nodes.degrees))[filled],
            counts[filled],
        )
        below = (np.cumsum(counts) - counts / 2) / len(values)
        quantile = below if self.track.tail == "high" else 1 - below
        return pl.DataFrame(
            {
                "value": 2 * (lowest / 2 + (filled + 0.5) * half_width),
                "samples": counts,
                "mean_degree": totals / counts,
                "expected": theory.expected_degree(quantile) * sides / 2,
            }
        )

    def _describe(self, found: NDArray[np.int64]) -> pl.DataFrame:
        track, fields = self.track, found.reshape(-1, 5)
        spans, (start, end, peak, since, is_global) = fields[:, :2].copy(), fields.T
        return track.rows_at(track.rows_of(peak)).with_columns(
            **self.nodes.standing(spans, peak),
            start=track.times_at(start),
            end=track.times_at(end - 1),
            scope=pl.Series(["local", "global"]).gather(is_global),
            highest_since=track.times_at(since),
            **{rule.name: rule.catches(spans) for rule in self.rules},
        )
