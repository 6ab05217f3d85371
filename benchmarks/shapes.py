"""The inputs of the benchmark."""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

import visiplex as vx


def _line(n):
    return np.linspace(-1, 1, n)


SHAPES = {
    "noise": lambda rng, n: rng.normal(size=n),
    "walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "ticks": lambda rng, n: (50_000 + np.rint(3 * rng.normal(size=n)).cumsum()) / 100,
    "trend": lambda rng, n: 0.01 * np.arange(n) + rng.normal(size=n),
    "sine": lambda rng, n: np.sin(np.arange(n) / 50) + 0.1 * rng.normal(size=n),
    "heavy tails": lambda rng, n: rng.standard_cauchy(n),
    "smooth sine": lambda rng, n: np.sin(np.arange(n) / 50 + rng.random()),
    "growth": lambda rng, n: np.exp(5 * _line(n) + 0.01 * rng.normal(size=n)),
    "bowl": lambda rng, n: _line(n) ** 2 + 6e-5 * rng.normal(size=n),
    "rough bowl": lambda rng, n: _line(n) ** 2 + 1e-3 * rng.normal(size=n),
    "dome": lambda rng, n: -((_line(n) + rng.random() / 10) ** 2),
    "sawtooth": lambda rng, n: (np.arange(n) + rng.integers(50)) % 50.0,
    "constant": lambda rng, n: np.full(n, rng.random()),
    "60% zeros": lambda rng, n: np.where(rng.random(n) < 0.6, 0, rng.exponential(size=n).round(1)),
    "square wave": lambda rng, n: (np.arange(n) + rng.integers(100)) // 50 % 2.0,
    "rare spikes": lambda rng, n: (rng.random(n) < 0.001) * 1.0,
    "one outlier": lambda rng, n: rng.normal(size=n) + 1e9 * (np.arange(n) == rng.integers(n)),
    "staircase": lambda rng, n: (np.arange(n) + rng.integers(n // 20)) * 20 // n * 1.0,
    "rising": lambda rng, n: rng.exponential(size=n).cumsum(),
    # These played no part in tuning.
    "ramp": lambda rng, n: rng.random() - 0.1 * np.arange(n),
    "random steps": lambda rng, n: rng.normal(size=n)[np.cumsum(rng.random(n) < 0.002)],
    "red noise": lambda rng, n: vx.models.ar1(n, phi=0.95, seed=rng),
    "returns": lambda rng, n: rng.normal(size=n) * np.exp(SHAPES["red noise"](rng, n) / 5),
    "counts": lambda rng, n: rng.poisson(3, n) * 1.0,
    "seasons": lambda rng, n: (9 * np.sin(np.arange(n) / 58.13) + 3 * rng.normal(size=n)).round(1),
    "chirp": lambda rng, n: np.sin(np.arange(n) ** 2 / (4 * n) + rng.random()),
}
USUAL = ("noise", "walk", "ticks", "trend", "sine")
LONG = ("noise", "walk", "heavy tails", "one outlier", "staircase")  # timed past a million too
CONVEX = ("growth", "bowl", "rough bowl")  # their edges grow much faster than their length

REAL = {
    "ECG": ("signals/ecg_mitdb_100.parquet", "MLII"),
    "rain": ("climate/rain_sydney.csv", "Rainfall amount (millimetres)"),
    "waves": ("climate/waves_hourly.txt", "significant wave height (m)"),
    "minute prices": ("markets/us13_minute_2019_2020.parquet", "AAPL"),
}


def real_series(folder):
    """Those of the real series that the folder holds."""
    for name, (file, column) in REAL.items():
        if folder and (path := Path(folder) / file).exists():
            yield name, vx.read(path)[column].drop_nulls().cast(pl.Float64).to_numpy()


def market(rng, rows, series=35, quarters=64, missing=0.0):
    """Two-decimal prices with a common factor, spread evenly over some quarters."""
    start, end = (np.datetime64(date(1998 + q // 4, 1 + q % 4 * 3, 1), "us") for q in (0, quarters))
    common = rng.normal(size=rows)
    columns = {"time": start + np.arange(rows) * ((end - start) // rows)}
    for number in range(series):
        prices = (50_000 + np.rint(1.5 * common + 2.5 * rng.normal(size=rows)).cumsum()) / 100
        if missing:
            prices[rng.random(rows) < missing] = np.nan
        columns[f"S{number:03}"] = prices
    return pl.DataFrame(columns, nan_to_null=True)
