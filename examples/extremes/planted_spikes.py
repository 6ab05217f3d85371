"""Precision and recall of each method on spikes that were planted in four kinds of series."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

import visiplex as vx

SAMPLES, SPIKES, SIZE, RUNS = 2000, 10, 6, 50
RULES = ("sigma", "abnormality", "percentile", "block_maximum")


def backgrounds(noise: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    time = np.linspace(0, 1, SAMPLES)
    return {
        "linear trend": 100 * time + noise,
        "exponential growth": np.exp(7 * time) + noise,
        "seasonal cycle": 10 * np.sin(20 * np.pi * time) + noise,
        "random walk": np.cumsum(noise),
    }


def finds(series: NDArray[np.float64]) -> Iterator[tuple[str, pl.Series]]:
    """What each method calls extreme. Those that take a count are told the true one."""
    percentile = 100 * (1 - SPIKES / SAMPLES)
    for transform in (None, "diff"):
        report = vx.extremes(
            series, top=SPIKES, transform=transform, percentile=percentile, block=SAMPLES // SPIKES
        )
        suffix = ", diff" if transform else ""
        yield f"degree{suffix}", report.events["index"].head(SPIKES)
        yield f"whole report{suffix}", report.events["index"]
        samples = report.samples()
        yield from ((rule + suffix, samples.filter(rule)["index"]) for rule in RULES)


random = np.random.default_rng(0)
tallies: dict[str, dict[str, NDArray[np.float64]]] = defaultdict(
    lambda: defaultdict(lambda: np.zeros(2))
)
for _ in range(RUNS):
    planted = random.choice(SAMPLES, SPIKES, replace=False)
    for name, series in backgrounds(random.standard_normal(SAMPLES)).items():
        series[planted] += SIZE
        for method, found in finds(series):
            tallies[method][name] += np.isin(found, planted).sum(), len(found)

print("| Precision / recall |", " | ".join(tallies["degree"]), "|\n|---|---|---|---|---|")
for method, row in tallies.items():
    cells = (
        f"{hits / found:.2f} / {hits / (RUNS * SPIKES):.2f}" if found else "- / 0.00"
        for hits, found in row.values()
    )
    print(f"| {method} |", " | ".join(cells), "|")
