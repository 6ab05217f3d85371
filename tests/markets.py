"""Simulated markets."""

import numpy as np
import polars as pl

import visiplex as vx

# Zoned prices with filled weekends and a late start.
WIDE = (
    vx.models.market(stocks=5, years=3, bars=1, seed=0)
    .drop("crisis")
    .with_columns(pl.col("time").dt.cast_time_unit("ns").dt.replace_time_zone("America/New_York"))
    .upsample("time", every="1d")
    .fill_null(strategy="forward")
    .with_columns(pl.when(pl.col("time").dt.year() > 2000).then("SIM03"))
)
LONG = WIDE.unpivot(index="time", variable_name="ticker", value_name="close").drop_nulls()


def steps(random, rows, series, correlation):
    """Steps that share one factor. `correlation` may differ by row or by series."""
    factor, own = random.normal(size=(rows, 1)), random.normal(size=(rows, series))
    return np.sqrt(correlation) * factor + np.sqrt(1 - np.asarray(correlation)) * own


def panel(rows, series, correlation, seed=0):
    """Their walks, on business days."""
    values = steps(np.random.default_rng(seed), rows, series, correlation).cumsum(axis=0)
    days = np.busday_offset("2001-01-01", np.arange(rows))
    return pl.DataFrame({"time": days} | {f"s{k:02}": v for k, v in enumerate(values.T)})


def hourly(random, rows, series, cycle):
    """Independent AR(1) series of unit spread, plus one daily cosine."""
    from scipy.signal import lfilter

    noise = lfilter([0.6], [1, -0.8], random.normal(size=(rows, series)), axis=0)
    return noise + cycle * np.cos(2 * np.pi * np.arange(rows) / 24)[:, None]


def hours(rows):
    return (np.datetime64("2001-01-01T00") + np.arange(rows)).astype("M8[us]")
