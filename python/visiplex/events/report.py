"""What `extremes` returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from visiplex.base.errors import InputError, check_choice, check_count, listing
from visiplex.base.results import Result, counted
from visiplex.events.classical import RULES
from visiplex.events.findings import Findings
from visiplex.events.nodes import Measure
from visiplex.events.track import Side
from visiplex.inputs.times import Spacing
from visiplex.inputs.transforms import Transform
from visiplex.series.rule import Direction, Kind

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True, repr=False, eq=False)
class Extremes(Result):
    """The extreme events of one or more series. Each frame starts with `series` and `tail`.

    series: the names of the series, which are their columns unless the table was long.
    columns, time, by: the columns that the values, the times and the names came from.
    source, notes: the file, and what its reader had to say.
    """

    series: tuple[str, ...]
    tails: tuple[Side, ...]
    columns: tuple[str, ...]
    time: str | None
    by: str | None
    spacing: Spacing
    transform: Transform | None
    kind: Kind
    direction: Direction
    peaks: bool
    rank_by: Measure
    source: str | None
    notes: tuple[str, ...]
    _missing: tuple[int, ...]
    _findings: tuple[Findings, ...]
    _events: tuple[pl.DataFrame, ...]

    @property
    def missing(self) -> dict[str, int]:
        """How many values each series lacks."""
        return dict(zip(self.series, self._missing, strict=True))

    @property
    def events(self) -> pl.DataFrame:
        """A row for each event: the leaders by degree, then the others that lead by height.

        `index`, `time`, `value` and `height_rank` are those of its highest sample, and `degree`
        and `degree_rank` those of its best-connected one. `scope` is "global" for a leader by
        height. `highest_since` is the time of the last sample that was at least as extreme. The
        last four columns say which classical rules catch the event too.
        """
        return _stacked(self._events)

    @property
    def thresholds(self) -> pl.DataFrame:
        """Each classical rule, its threshold, and how many samples it catches."""
        return _stacked(findings.thresholds() for findings in self._findings)

    @property
    def ranks(self) -> pl.DataFrame:
        """A row for each node, best first, then any missing samples. Sorted on first use."""
        return self._ranks.clone()

    @property
    def comparison(self) -> pl.DataFrame:
        """A row for each event that any method finds, in order of time.

        `visibility` marks the rows of `events`. `only` names a method that is alone in finding one.
        """
        return self._comparison.clone()

    def samples(self, series: str | None = None, tail: Side | None = None) -> pl.DataFrame:
        """One series in order of time, with each sample's degree and the rules that catch it."""
        return self._choose(series, tail).samples()

    def ranks_of(
        self, index: ArrayLike, series: str | None = None, tail: Side | None = None
    ) -> pl.DataFrame:
        """The degrees and ranks of a few samples, given by `index`, without sorting the rest."""
        findings, rows = self._choose(series, tail), np.ravel(index)
        count = len(findings.track.values)
        if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= count):
            raise InputError(f"index must hold row numbers from 0 to {count - 1:,}, not {index!r}.")
        return findings.ranks_of(rows.astype(np.int64))

    def degree_curve(
        self, series: str | None = None, tail: Side | None = None, *, bins: int = 100
    ) -> pl.DataFrame:
        """The mean degree in equal bins of the value, without the empty ones.

        `expected` is 2 - 2·ln(1 - F), with F the share of values that are less extreme than the
        bin's median. It is exact for the horizontal graph of independent noise.
        """
        sides = 2 if self.direction == "both" else 1
        return self._choose(series, tail).degree_curve(check_count("bins", bins, 1, 10**6), sides)

    def plot(self, series: str | None = None) -> "go.Figure":
        """One series or the first few, with events and thresholds, and degree against height."""
        from visiplex.reports.extremes import figure

        return figure(self, series).to_plotly()

    def write_html(self, path: str | PathLike[str], *, title: str | None = None) -> None:
        """Write the figure and the table of events as one page that works offline."""
        from visiplex.reports.extremes_page import page

        page(self).write(path, title)

    @cached_property
    def _ranks(self) -> pl.DataFrame:
        return _stacked(findings.ranks() for findings in self._findings)

    @cached_property
    def _comparison(self) -> pl.DataFrame:
        pairs = zip(self._findings, self._events, strict=True)
        return _stacked(findings.comparison(events["index"]) for findings, events in pairs)

    def _choose(self, series: str | None, tail: Side | None) -> Findings:
        """Either may be left out if the report has only one."""
        series = self.series[0] if series is None and len(self.series) == 1 else series
        tail = self.tails[0] if tail is None and len(self.tails) == 1 else tail
        check_choice("series", series, self.series)
        check_choice("tail", tail, self.tails)
        return next(f for f in self._findings if (f.track.series, f.track.tail) == (series, tail))

    def _headline(self) -> str:
        rows = sum(len(findings.track.values) for findings in self._findings) // len(self.tails)
        subject = listing(self.columns, 4) + f" by {self.by!r}" * (self.by is not None)
        subject = f"the {self.transform} of {subject}" if self.transform else subject
        traits = [
            counted(rows, "sample") + f" ({sum(self._missing):,} missing)" * any(self._missing),
            f"spaced by {self.spacing}",
            f"{self.kind} graph" + " of the peaks" * self.peaks,
            "ranked by " + f"{self.direction} " * (self.direction != "both") + self.rank_by,
        ]
        events = counted(sum(map(len, self._events)), f"{' and '.join(self.tails)} event")
        return "\n".join([f"{events} in {subject}: {', '.join(traits)}", *self.notes])

    def _preview(self) -> pl.DataFrame:
        names = pl.concat_str(
            [pl.when(pl.col(rule)).then(pl.lit(rule.split("_")[0])) for rule in RULES],
            separator=" ",
            ignore_nulls=True,
        )
        alike = ["series"] * (len(self.series) == 1) + ["tail"] * (len(self.tails) == 1)
        return self.events.with_columns(also_by=names).drop(*alike, "index", *RULES)


def _stacked(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="vertical_relaxed").clone()
