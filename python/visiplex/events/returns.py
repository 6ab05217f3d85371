"""Return levels, and the peaks that they are fitted to, as frames."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from visiplex import _core
from visiplex.base.errors import InputError
from visiplex.events.batch import Batch, Rows, nullable

# In the order of Rust's `Obstacle`.
_REASONS = (
    "the record is too short, with fewer than 20 separate peaks",
    "the most extreme values are nearly all the same",
    "the series has a trend, a level shift or a changing spread",
    "the series has a trend or wanders like a random walk",
    "the period is shorter than the usual time between peaks",
    "the record is too short, under a thirtieth of the period",
)


def reasons(obstacles: Rows) -> pl.Series:
    return pl.Series(_REASONS).gather(nullable(obstacles))


def check_periods(periods: ArrayLike) -> list[float]:
    given = np.ravel(periods)
    if given.dtype.kind not in "iuf" or not (np.isfinite(given) & (given > 0)).all():
        raise InputError(f"periods must be numbers above zero, such as [10, 100], not {periods!r}.")
    return [float(period) for period in given]


def return_levels(batch: Batch, periods: list[float]) -> pl.DataFrame:
    found = _core.return_levels(batch, periods)
    levels = found["levels"].reshape(-1, 3)
    columns = batch.labels(np.repeat(np.arange(len(batch)), len(periods))) | {
        "period": pl.Series(np.tile(periods, len(batch))),
        "level": nullable(levels[:, 0].copy()),
        "low": nullable(levels[:, 1:].min(axis=1)),
        "high": nullable(levels[:, 1:].max(axis=1)),
        "reason": reasons(found["obstacle"]),
    }
    return pl.DataFrame(columns)


def exceedances(batch: Batch) -> pl.DataFrame:
    found = _core.return_levels(batch, [])
    counts = found["peak_counts"]
    cases = np.repeat(np.arange(len(batch)), counts)
    value, is_high = pl.col("value"), pl.col("tail") == "high"
    ranks = value.rank("ordinal", descending=True), value.rank("ordinal")
    rank = pl.when(is_high).then(ranks[0]).otherwise(ranks[1]).over("series", "tail")
    # Weibull's plotting position: the r-th highest of k is passed by r in k + 1.
    longest = (found["duration"] * (counts + 1) / np.maximum(counts, 1))[cases]
    return pl.DataFrame(batch.labels(cases) | batch.points(cases, found["peaks"])).with_columns(
        threshold=pl.Series(found["threshold"][cases]), observed_period=pl.Series(longest) / rank
    )
