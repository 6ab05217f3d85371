"""One series of a study, as the plain frames that the figures take."""

import numpy as np
import polars as pl

from visiplex.events import returns, tables
from visiplex.events.batch import Batch
from visiplex.events.detail import details_of
from visiplex.events.options import SIGNIFICANT
from visiplex.reports.extremes import SeriesPicture

_PERIODS_DRAWN = 30
_RECORDS_DRAWN = 5


def picture_of(
    batch: Batch, events: pl.DataFrame, cases: pl.DataFrame, points: int
) -> SeriesPicture:
    """`batch` holds the one series, and the frames hold all. `points` is what a line may keep."""
    [name], details = batch.names, details_of(batch)
    samples = details[0].points().select("time", "value")
    for column, values in {"baseline": details[0].centre, "spread": details[0].spread}.items():
        if values is not None:
            samples = samples.with_columns(pl.Series(column, values))
    leaders = max(points * 2 // 3 // len(details), 2)
    peaks = returns.exceedances(batch)
    observed = peaks["observed_period"].to_numpy()
    periods = []
    if len(observed):
        count = min(_PERIODS_DRAWN, points // 10)
        periods = np.geomspace(observed.min(), _RECORDS_DRAWN * observed.max(), count).tolist()
    return SeriesPicture(
        name=name,
        samples=samples,
        events=events.filter(series=name).with_columns(stands_out=pl.col("p_value") <= SIGNIFICANT),
        thresholds=tables.thresholds(cases.filter(series=name), batch.options),
        ranks=pl.concat(detail.ranks_of(detail.leading_rows(leaders)) for detail in details),
        leaders=leaders // 2,
        nodes=max(int(np.count_nonzero(detail.degrees >= 0)) for detail in details),
        levels=returns.return_levels(batch, periods).drop_nulls("level"),
        peaks=peaks,
        points=points,
    )
