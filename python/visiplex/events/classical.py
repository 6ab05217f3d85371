"""The rules that are commonly used to call a value extreme."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError
from visiplex.events.nodes import Nodes
from visiplex.events.track import Numbers, Track
from visiplex.inputs.times import is_dated
from visiplex.inputs.windows import Duration, windows_of

RULES = ("sigma", "abnormality", "percentile", "block_maximum")
_DAYS = {"1y": 365, "1mo": 30, "1d": 1}


@dataclass(frozen=True)
class Settings:
    sigmas: float
    percentile: float
    floor: float | None
    block: Duration | None


@dataclass(frozen=True)
class Rule:
    """A rule as it applies to one track. `caught` is None if it cannot be applied."""

    name: str
    setting: str
    threshold: float | None
    caught: Numbers | None

    def catches(self, spans: NDArray[np.int64]) -> pl.Series:
        if self.caught is None:
            return pl.Series(self.name, dtype=pl.Boolean).extend_constant(None, len(spans))
        starts, ends = np.searchsorted(self.caught, spans.T)
        return pl.Series(self.name, starts < ends)


def classical_rules(track: Track, nodes: Nodes, settings: Settings) -> list[Rule]:
    """With a graph of peaks, the mean, the deviation and the percentile are those of the peaks."""
    levels, origin, unit = _levels(track)
    sign, pool = (1 if track.tail == "high" else -1), nodes.among(levels)

    def above(name: str, setting: str, level: float | None) -> Rule:
        if level is None:
            return Rule(name, setting, None, None)
        caught = np.flatnonzero(pool > level) if nodes.peaks is None else nodes.peaks[pool > level]
        return Rule(name, setting, sign * (origin + unit * level), caught)

    # NumPy's deviation would make a copy.
    outlying = pl.all().mean() + settings.sigmas * pl.all().std(ddof=0)
    spread = pl.Series(pool).to_frame().select(outlying).item()

    crests = levels[_core.peaks(track.heights)] if nodes.peaks is None else pool.copy()
    third = math.ceil(len(crests) / 3)
    significant = float(np.partition(crests, -third)[-third:].mean()) if third else math.nan
    # Heights count from zero, so there is no index for peaks that lie below it.
    doubled = origin / unit + 2 * significant if origin / unit + significant > 0 else None

    wet, of_what = pool, ""
    if settings.floor is not None:
        # Widened, a 32-bit 0.1 would lie above a floor of 0.1.
        exact = track.values if track.values.dtype.is_float() else track.values.cast(pl.Float64)
        is_wet = exact > settings.floor
        wet = pool[nodes.among(track.present(is_wet.fill_null(False).to_numpy()))]
        of_what = f" of values above {settings.floor:g}"
    quantile = pl.Series(wet).quantile(settings.percentile / 100, "linear")
    share = settings.percentile if sign > 0 else 100 - settings.percentile

    return [
        above("sigma", f"mean {'+' if sign > 0 else '-'} {settings.sigmas:g}σ", spread),
        above("abnormality", "index above 2", doubled),
        above("percentile", f"percentile {share:g}{of_what}", quantile),
        _block_maxima(track, settings.block or _usual_block(track)),
    ]


def _levels(track: Track) -> tuple[NDArray[np.float64], float, float]:
    """Floats that are safe to square and sum. `origin + unit * level` is a value, turned up."""
    heights = track.heights
    if not len(heights):
        return heights.astype(np.float64), 0.0, 1.0
    lowest, highest = heights.min(), heights.max()
    if heights.dtype.kind == "f" and lowest < highest:
        exponent = math.frexp(max(-lowest, highest))[1] - 1
        if abs(exponent) < 400:
            return heights, 0.0, 1.0
        return np.ldexp(heights, -exponent), 0.0, math.ldexp(1, exponent)
    # Counted from the lowest, large integers stay apart, and a constant has no deviation.
    rises = heights - lowest
    levels = rises if heights.dtype.kind == "f" else rises.view(np.uint64).astype(np.float64)
    origin = float(track.values[int(track.rows_of(np.atleast_1d(heights.argmin()))[0])])
    unit = 10.0 ** -getattr(track.values.dtype, "scale", 0)
    return levels, origin if track.tail == "high" else -origin, unit


def _usual_block(track: Track) -> Duration:
    """Years, months or days, if that gives five blocks of ten rows. Otherwise tenths."""
    rows = len(track.values)
    if rows and track.times is not None and is_dated(track.times):
        first, last = track.times.gather([0, -1]).cast(pl.Date).to_physical()
        for block, days in _DAYS.items():
            if 5 <= (last - first) / days <= rows / 10:
                return block
    return max(math.ceil(rows / 10), 1)


def _block_maxima(track: Track, block: Duration) -> Rule:
    try:
        bounds = windows_of(track.times, len(track.values), block).bounds
    except InputError as error:
        raise InputError(str(error).replace("every=", "block=")) from None
    best = _core.best_samples(track.heights, None, track.numbers_from(bounds))
    setting = f"blocks of {block}" + " rows" * isinstance(block, int)
    return Rule("block_maximum", setting, None, best[best >= 0])
