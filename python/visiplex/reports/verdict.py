"""What a study of windows shows, in words: its regimes, and whether a window stands out."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
import polars as pl

from visiplex.base.results import counted
from visiplex.reports import wording
from visiplex.reports.canvas import Floats, Rows
from visiplex.reports.timeline import stamps

# How often unrelated series may pass for related, by each of two tests over all the windows.
_FALSE_ALARMS = 0.004
_MOST_LISTED = 5
_CALENDAR_FORMS = {"1y": "%Y", "1q": "%Y Q%q", "1mo": "%Y-%m"}


@dataclass(frozen=True)
class WindowFrames:
    """The summary and regimes of a study, and how its windows were cut.

    errors: the standard error of each excess. timed: whether start and end are times.
    """

    summary: pl.DataFrame
    regimes: pl.DataFrame
    errors: Floats
    series: int
    every: str | int
    period: str | int | None
    timed: bool

    @cached_property
    def ranked(self) -> Rows:
        """The windows that may lead, by falling excess. A stub at either end may not."""
        excess, rows, complete = (
            self.summary[n].to_numpy() for n in ("excess", "rows", "complete")
        )
        known = ~np.isnan(excess)
        usual = np.median(rows[known & complete]) if (known & complete).any() else rows[known].max()
        windows = np.flatnonzero(known & (complete | (rows >= 0.9 * usual)))
        return windows[np.argsort(-excess[windows], kind="stable")]

    @cached_property
    def related(self) -> bool:
        """Whether the series share more than chance, in one window or over all of them."""
        p_values = self.summary["p_value"].drop_nulls().to_numpy().clip(1e-300)
        # Windows that overlap are one piece of evidence, so only some of them are pooled.
        start, end = (self.summary[edge].to_physical().to_numpy() for edge in ("start", "end"))
        apart = max(int((np.searchsorted(start, end) - np.arange(len(end))).max()), 1)
        pooled = p_values[::apart]
        # Fisher's method, with the cube root that makes its chi-squared law normal.
        spread = 1 / (3 * len(pooled) ** 0.5)
        z = (np.cbrt(-np.log(pooled).mean()) - 1) / spread + spread
        least = min(p_values.min(initial=1) * len(p_values), NormalDist().cdf(-z))
        return bool(least < _FALSE_ALARMS)

    def names(self, windows: Rows) -> list[str]:
        """Trailing windows are named for their end, and others for their start."""
        start, end = (self.summary[edge].gather(windows) for edge in ("start", "end"))
        if not self.timed:
            return [f"rows {first:,}–{last - 1:,}" for first, last in zip(start, end, strict=True)]
        return self.moments(start if self.period is None else end)

    def moments(self, times: pl.Series) -> list[str]:
        """Starts or ends of windows, in words."""
        if not self.timed:
            return [f"row {row:,}" for row in times]
        return times.dt.to_string(self._form).to_list() if self._form else stamps(times)

    def place(self, window: int) -> str:
        name = self.names(np.array([window]))[0]
        if not self.timed or self._form:
            return f"in {name}"
        return f"in the window {'from' if self.period is None else 'that ends at'} {name}"

    @property
    def _form(self) -> str | None:
        return _CALENDAR_FORMS.get(str(self.every)) if self.period is None else None


def verdict(study: WindowFrames) -> list[str]:
    series, windows = f"The {study.series:,} series", study.summary["excess"].count()
    if not study.related:
        return [
            f"{series} share no more than chance would give over {counted(windows, 'window')}, so "
            "no window leads and no series is a hub."
        ]
    return [f"{series} move together more than chance would give.", *_regimes(study), *_lead(study)]


def _regimes(study: WindowFrames) -> list[str]:
    regimes = study.regimes
    levels = [f"{level:.3f}" for level in regimes["excess"]]
    if regimes.height == 1:
        one = f"There is one regime, with an excess of {levels[0]} nats: no change of level shows."
        return [one] * (regimes["windows"][0] > 1)
    starts = study.moments(regimes["start"])
    spells = [f"{level} from {start}" for level, start in zip(levels, starts, strict=True)]
    opening = f"In hindsight there are {regimes.height:,} regimes"
    if regimes.height <= _MOST_LISTED:
        return [f"{opening}, with an excess in nats of {wording.joined(spells)}."]
    high, low = (spells[pick(regimes["excess"].to_numpy())] for pick in (np.argmax, np.argmin))
    return [
        f"{opening}. The highest has an excess in nats of {high}, the lowest {low}, and the "
        f"latest {spells[-1]}."
    ]


def _lead(study: WindowFrames) -> list[str]:
    ranked, summary = study.ranked, study.summary
    best, place = summary.row(int(ranked[0]), named=True), study.place(int(ranked[0]))
    excess = f"{best['excess']:.3f} (95% interval {best['low']:.3f} to {best['high']:.3f})"
    if len(ranked) == 1:
        return [f"The excess {place} is {excess}.", *_hub(best)]
    median = float(np.median(summary["excess"].to_numpy()[ranked]))
    # The highest of many windows is high by luck too, which Bonferroni's bound allows for.
    needed = NormalDist().inv_cdf(1 - 0.05 / len(ranked)) * study.errors[ranked[0]]
    opening = f"The excess is highest {place}, at {excess}"
    if best["excess"] - median <= needed:
        return [
            f"{opening}, but that does not stand out from the median of {median:.3f}: the highest "
            f"of {len(ranked):,} windows could be so high by luck."
        ]
    return [f"{opening}, and that stands out from the median of {median:.3f}.", *_hub(best)]


def _hub(window: dict[str, Any]) -> list[str]:
    links = f"linked to {window['hub_degree']:,} of the other {window['layers'] - 1:,} series"
    return [f"Its hub is “{window['hub']}”, {links} in the spanning tree."] * (window["layers"] > 2)
