"""Dated records with a known answer, to try the two studies on."""

from datetime import date

import numpy as np
import polars as pl

from visiplex.base.errors import check_count
from visiplex.base.forks import needs_polars
from visiplex.models.arguments import Seed, check_size, generator

SESSION_MINUTES = 390


@needs_polars
def market(stocks: int = 12, years: int = 5, *, bars: int = 78, seed: Seed = None) -> pl.DataFrame:
    """Return two-decimal prices with `bars` rows each weekday, from the year 2000.

    The columns are `time`, one for each stock, and the Boolean `crisis`. Of every ten quarters
    the seventh and eighth are a crisis: prices fall, swing more than twice as widely, and one
    common factor explains about 70% of their variance instead of 15%. The first stock follows
    that factor most closely.
    """
    stocks = check_count("stocks", stocks, 1, 10_000)
    years = check_count("years", years, 1, 100)
    bars = check_count("bars", bars, 1, SESSION_MINUTES)
    random = generator(seed)

    calendar = np.arange("2000", str(2000 + years), dtype="datetime64[D]")
    days = calendar[np.is_busday(calendar)]
    check_size(len(days) * bars, stocks)
    minutes = 9 * 60 + 30 + np.arange(1, bars + 1) * SESSION_MINUTES // bars
    times = (days[:, None] + minutes.astype("timedelta64[m]")).ravel()
    quarters = (times.astype("datetime64[M]") - np.datetime64("2000-01")).astype(int) // 3
    crisis = np.isin(quarters % 10, (6, 7))

    drift = np.where(crisis, -0.0016, 0.0005) / bars
    swing = np.where(crisis, 0.022, 0.009) / np.sqrt(bars)
    factor = random.standard_normal(len(times))
    prices = {}
    for number, loyalty in enumerate(np.geomspace(1.3, 0.8, stocks), start=1):
        shared = np.where(crisis, 0.7, 0.15) * loyalty
        own = random.standard_normal(len(times))
        returns = drift + swing * (np.sqrt(shared) * factor + np.sqrt(1 - shared) * own)
        path = random.uniform(80, 300) * np.exp(np.cumsum(returns))
        prices[f"SIM{number:02}"] = path.round(2).clip(min=0.01)
    return pl.DataFrame({"time": times.astype("datetime64[us]"), **prices, "crisis": crisis})


@needs_polars
def warming(years: int = 140, spikes: int = 8, *, seed: Seed = None) -> pl.DataFrame:
    """Return monthly temperature anomalies in °C, from 1880, that warm ever faster.

    The columns are `time`, `anomaly` and the Boolean `spike`, which marks the months that were
    raised by 0.6 to 0.8 °C: one in each of `spikes` equal parts of the record. The early ones
    stay below the ordinary months at its end, so no threshold finds them.
    """
    years = check_count("years", years, 1, 8000)
    spikes = check_count("spikes", spikes, 0, years)
    random = generator(seed)

    months = 12 * years
    trend = 1.5 * np.linspace(0, 1, months) ** 2 - 0.3
    weather = np.convolve(random.normal(0, 0.07, months + 5), 0.6 ** np.arange(6), "valid")
    places = (np.arange(spikes) + random.uniform(0.25, 0.75, spikes)) * months / max(spikes, 1)
    spike = np.isin(np.arange(months), places.astype(int))
    anomaly = trend + weather + spike * random.uniform(0.6, 0.8, months)
    times = pl.date_range(date(1880, 1, 1), date(1879 + years, 12, 1), "1mo", eager=True)
    return pl.DataFrame({"time": times, "anomaly": anomaly.round(2), "spike": spike})
