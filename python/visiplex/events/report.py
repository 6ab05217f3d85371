"""What `extremes` returns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from visiplex.base.errors import InputError, check_choice, check_count, listing
from visiplex.base.results import Result, counted
from visiplex.events import returns, tables, verdict
from visiplex.events.batch import Batch
from visiplex.events.detail import Detail, details_of
from visiplex.events.joint import joint_events
from visiplex.events.options import RULES, EventOptions, Measure, Side
from visiplex.events.tables import BlockTables
from visiplex.inputs.blocks import BlockResults
from visiplex.inputs.table import Table
from visiplex.inputs.times import Spacing, is_dated
from visiplex.inputs.transforms import Transform
from visiplex.series.rule import Direction, Kind

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from visiplex.reports.extremes import SeriesPicture, StudyLabels


@dataclass(frozen=True, repr=False, eq=False)
class Extremes(Result):
    """The extreme events of one or more series. Most frames start with `series` and `tail`.

    series: the names of the series, which are their columns unless the table was long.
    columns, time, by: the columns that the values, the times and the names came from.
    source, notes: the file, and what was left out of the data or taken out of the series.
    """

    series: tuple[str, ...]
    tails: tuple[Side, ...]
    columns: tuple[str, ...]
    time: str | None
    by: str | None
    spacing: Spacing
    transform: Transform | None
    baseline: Literal["auto"] | None
    kind: Kind
    direction: Direction
    peaks: bool
    rank_by: Measure
    source: str | None
    notes: tuple[str, ...]
    _options: EventOptions
    _found: BlockResults[BlockTables]
    _cases: pl.DataFrame  # a row for each series and tail

    @classmethod
    def _of(
        cls, found: BlockResults[BlockTables], options: EventOptions, transform: Transform | None
    ) -> Self:
        first, cases = found.results[0], _stacked(block.cases for block in found.results)
        each = cases.gather_every(len(options.tails))
        columns = (name for block in found.results for name in block.layout.values)
        return cls(
            series=tuple(each["series"]),
            tails=options.tails,
            columns=tuple(dict.fromkeys(columns)),
            time=first.layout.time,
            by=first.layout.by,
            spacing=first.spacing,
            transform=transform,
            baseline=None if options.plain else "auto",
            kind=options.kind,
            direction=options.direction,
            peaks=options.peaks,
            rank_by=options.rank_by,
            source=first.source,
            notes=(*found.notes, *verdict.on_missing(each), *verdict.on_fits(cases, options)),
            _options=options,
            _found=found,
            _cases=cases,
        )

    @property
    def missing(self) -> dict[str, int]:
        """How many values each series lacks. The absent rows of a regular record count too."""
        return dict(zip(self.series, self._each["missing"] + self._each["absent"], strict=True))

    @property
    def events(self) -> pl.DataFrame:
        """A row for each event: the leaders by degree, then those by height and by p-value.

        `index`, `time`, `value` and `height_rank` are those of its peak, and `degree` and
        `degree_rank` those of its best-connected sample. `scope` is "global" for a leader by
        height. `highest_since` is the time of the last sample that was at least as extreme.
        `p_value` is the chance of such an event anywhere in an ordinary record. `return_period` is
        in years, or in samples if there are no dates. A `truncated` event touches an end or a long
        gap. The last four columns say which classical rules catch the event too.
        """
        return self._joined(block.events for block in self._found.results)

    @property
    def joint(self) -> pl.DataFrame:
        """A row for each time that lies in listed events of several series, the most first."""
        found = joint_events(_stacked(block.events for block in self._found.results))
        return found if len(self.tails) > 1 else found.drop("tail")

    @property
    def baselines(self) -> pl.DataFrame:
        """What was taken out of each series. `cycles` are in years, or in steps without dates."""
        return self._joined([self._each.select("series", "trend", "shifts", "cycles", "spread")])

    @property
    def thresholds(self) -> pl.DataFrame:
        """Each classical rule, its threshold, and how many samples it catches."""
        return self._joined([tables.thresholds(self._cases, self._options)])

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

    @property
    def exceedances(self) -> pl.DataFrame:
        """The peaks that the return levels are fitted to, with their `threshold`.

        `observed_period` is about the length of the record over a peak's rank.
        """
        return self._joined(map(returns.exceedances, self._batches()))

    def return_levels(self, periods: ArrayLike = (10, 50, 100)) -> pl.DataFrame:
        """The `level` that is reached once in each period on average, from `low` to `high` at 95%.

        Periods are in years, or in samples if there are no dates. The law is a generalised Pareto
        one, fitted to the `exceedances` by maximum likelihood. Where there is no level, `reason`
        says why.
        """
        checked = returns.check_periods(periods)
        return self._joined(returns.return_levels(batch, checked) for batch in self._batches())

    def samples(self, series: str | None = None, tail: Side | None = None) -> pl.DataFrame:
        """One series in order of time, with degrees, the baseline and the classical rules."""
        detail, case = self._choose(series, tail)
        counts = self._cases[[f"{rule} samples" for rule in RULES]].row(case)
        return detail.samples([count is not None for count in counts])

    def ranks_of(
        self, index: ArrayLike, series: str | None = None, tail: Side | None = None
    ) -> pl.DataFrame:
        """The degrees and ranks of a few samples, given by `index`, without sorting the rest."""
        detail, rows = self._choose(series, tail)[0], np.ravel(index)
        count = len(detail.degrees)
        if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= count):
            raise InputError(f"index must hold row numbers from 0 to {count - 1:,}, not {index!r}.")
        return detail.ranks_of(rows.astype(np.int64))

    def degree_curve(
        self, series: str | None = None, tail: Side | None = None, *, bins: int = 100
    ) -> pl.DataFrame:
        """The mean degree in equal bins of the value, without the empty ones.

        `expected` is 2 - 2·ln(1 - F), with F the share of values that are less extreme than the
        bin's median. It is exact for the horizontal graph of independent noise.
        """
        return self._choose(series, tail)[0].degree_curve(check_count("bins", bins, 1, 10**6))

    def plot(self, series: str | None = None) -> "go.Figure":
        """One series or the first few, with events and baseline, and degree against height."""
        from visiplex.reports.extremes import MOST_STACKED, POINTS, figure

        names = self.series[:MOST_STACKED] if series is None else [series]
        total = len(self.series) if series is None else 1
        return figure(self._labels(), self._pictures(names, POINTS), total).to_plotly()

    def plot_return_levels(self, series: str | None = None) -> "go.Figure":
        """The return levels of one series with their 95% band, and the peaks that were observed."""
        from visiplex.reports.extremes import POINTS
        from visiplex.reports.extremes_levels import figure

        name = self.series[0] if series is None and len(self.series) == 1 else series
        check_choice("series", name, self.series)
        [picture] = self._pictures([str(name)], POINTS)
        if picture.levels.is_empty():
            reason = self._cases.filter(series=name)["reason"][0] or "there are too few peaks"
            raise InputError(f"{name!r} has no return levels: {reason}.")
        return figure(self._labels(), picture).to_plotly()

    def write_html(self, path: str | PathLike[str], *, title: str | None = None) -> None:
        """Write the verdict, the figures and the table of events as one page that works offline."""
        from visiplex.reports.extremes_page import MOST_SERIES, PageContents, page, points_for

        names = self.series[:MOST_SERIES]
        contents = PageContents(
            verdict=self._verdict(),
            fits=verdict.on_fits(self._cases, self._options),
            series=self._each,
            events=self.events,
            joint=self.joint,
            thresholds=tables.thresholds(
                self._cases.head(len(names) * len(self.tails)), self._options
            ),
            pictures=self._pictures(names, points_for(len(names))),
            notes=(*self._found.notes, *verdict.on_missing(self._each)),
        )
        page(self._labels(), contents).write(path, title)

    @property
    def _each(self) -> pl.DataFrame:
        """A row for each series."""
        return self._cases.gather_every(len(self.tails))

    @cached_property
    def _ranks(self) -> pl.DataFrame:
        details = (detail for batch in self._batches() for detail in details_of(batch))
        return self._joined(detail.ranks() for detail in details)

    @cached_property
    def _comparison(self) -> pl.DataFrame:
        return self._joined(map(tables.comparison, self._batches()))

    def _joined(self, frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
        return self._found.with_coordinates(_stacked(frames))

    def _table(self, block: int) -> Table:
        kept = self._found.results[block].table
        return self._found.blocks[block].read() if kept is None else kept

    def _batches(self) -> Iterator[Batch]:
        blocks = range(len(self._found.results))
        return (Batch.of(self._table(block), self._options) for block in blocks)

    def _single(self, names: Iterable[str], tails: tuple[Side, ...]) -> Iterator[Batch]:
        """A batch for each of these series. Neighbours share one reading of their block."""
        ends = np.cumsum([0, *(len(it.cases) // len(self.tails) for it in self._found.results)])
        read: dict[int, Table] = {}
        for name in names:
            check_choice("series", name, self.series)
            number = self.series.index(name)
            block = int(np.searchsorted(ends, number, "right")) - 1
            read = read if block in read else {block: self._table(block)}
            yield Batch.of(
                read[block], replace(self._options, tails=tails), number - int(ends[block])
            )

    def _choose(self, series: str | None, tail: Side | None) -> tuple[Detail, int]:
        """One case, and its row in `_cases`. Either may be left out if the report has only one."""
        series = self.series[0] if series is None and len(self.series) == 1 else series
        tail = self.tails[0] if tail is None and len(self.tails) == 1 else tail
        check_choice("series", series, self.series)
        check_choice("tail", tail, self.tails)
        assert series is not None
        assert tail is not None
        [batch] = self._single([series], (tail,))
        return details_of(batch)[0], self.series.index(series) * len(self.tails) + self.tails.index(
            tail
        )

    def _labels(self) -> "StudyLabels":
        from visiplex.reports.extremes import StudyLabels

        shared = StudyLabels.__dataclass_fields__
        return StudyLabels(**{name: getattr(self, name) for name in shared})

    def _pictures(self, names: Iterable[str], points: int) -> list["SeriesPicture"]:
        from visiplex.events.pictures import picture_of

        events = _stacked(block.events for block in self._found.results)
        return [
            picture_of(batch, events, self._cases, points)
            for batch in self._single(names, self.tails)
        ]

    def _verdict(self) -> list[str]:
        events = _stacked(block.events for block in self._found.results)
        return verdict.on_events(events, len(self.series), self._options, self.spacing == "months")

    def _headline(self) -> str:
        rows, missing = int(self._each["rows"].sum()), sum(self.missing.values())
        subject = listing(self.columns, 4) + f" by {self.by!r}" * (self.by is not None)
        subject = f"the {self.transform} of {subject}" if self.transform else subject
        traits = [
            counted(rows, "sample") + f" ({missing:,} missing)" * bool(missing),
            f"spaced by {self.spacing}",
            f"{self.kind} graph" + " of the peaks" * self.peaks,
            "ranked by " + f"{self.direction} " * (self.direction != "both") + self.rank_by,
        ]
        count = sum(block.events.height for block in self._found.results)
        events = counted(count, f"{' and '.join(self.tails)} event")
        listed = f"{events} in {subject}: {', '.join(traits)}"
        return "\n".join([" ".join(self._verdict()), listed, *self.notes])

    def _preview(self) -> pl.DataFrame:
        events = self.events
        unit = "years" if is_dated(events["time"]) else "samples"
        hidden = ["index", "degree_rank", "highest_since", *RULES]
        hidden += ["series"] * (len(self.series) == 1) + ["tail"] * (len(self.tails) == 1)
        hidden += [
            it.name for it in events[["p_value", "return_period"]] if it.null_count() == len(it)
        ]
        hidden += ["truncated"] * (not events["truncated"].any())
        rounded = events.with_columns(
            pl.col("p_value").round(4), pl.col("return_period").round_sig_figs(3)
        )
        return rounded.drop(hidden).rename({"return_period": f"return_{unit}"}, strict=False)


def _stacked(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="vertical_relaxed").clone()
