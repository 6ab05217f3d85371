"""How many planted events each method finds, and how often it finds one where there is none."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.signal import lfilter

import visiplex as vx

Floats = NDArray[np.float64]
SAMPLES, RUNS, SIZE = 2000, 40, 6
t = np.arange(SAMPLES)
u = t / SAMPLES
random = np.random.default_rng(0)

# Each turns unit noise into a background, and gives the size of its local noise.
BACKGROUNDS: dict[str, Callable[[Floats], tuple[Floats, Floats | float]]] = {
    "Noise": lambda e: (e, 1),
    "Straight trend": lambda e: (0.02 * t + e, 1),
    "Parabola": lambda e: (100 * u**2 + e, 1),
    "Exponential growth": lambda e: (5 * np.exp(5 * u) + e, 1),
    "The same, noise in proportion": lambda e: (
        np.exp(5 * u) * (1 + 0.03 * e),
        0.03 * np.exp(5 * u),
    ),
    "Cycle of 200": lambda e: (5 * np.sin(2 * np.pi * t / 200) + e, 1),
    "Cycle of 12": lambda e: (5 * np.sin(2 * np.pi * t / 12) + e, 1),
    "AR(1), 0.7": lambda e: (lfilter([0.51**0.5], [1, -0.7], e), 1),
    "Widening noise": lambda e: ((1 + 3 * u) * e, 1 + 3 * u),
    "Random walk": lambda e: (np.cumsum(e), 1),
    "Eight levels": lambda e: (np.repeat(random.normal(0, 8, 8), SAMPLES // 8) + e, 1),
}


def planted(name: str, count: int, width: int = 0) -> tuple[Floats, NDArray[np.int64]]:
    """A record in each column, and the places of its spikes, or of its bumps of that width."""
    places = np.sort([random.choice(SAMPLES - 25 * count, count, False) for _ in range(RUNS)])
    places += 25 * np.arange(count)
    records = []
    for own in places:
        values, noise = BACKGROUNDS[name](random.standard_normal(SAMPLES))
        distances = t[:, None] - own
        shapes = np.exp(-((distances / width) ** 2) / 2) if width else distances == 0
        records.append(values + SIZE * shapes @ np.broadcast_to(noise, SAMPLES)[own])
    return np.column_stack(records), places


def by_degree(records: Floats, rows: pl.Expr, **options: None) -> list[list[int]]:
    events = vx.extremes(records, **options).events  # type: ignore[arg-type]
    return events.group_by("series", maintain_order=True).agg(rows)["index"].to_list()


def by_score(records: Floats, score: pl.Expr) -> list[list[int]]:
    """The ten highest scores that are each the highest within twelve samples."""
    is_best = score == score.rolling_max(25, min_samples=1, center=True)
    best = pl.when(is_best).then(score).arg_sort(descending=True, nulls_last=True).head(10)
    return [column.to_list() for column in pl.DataFrame(records).select(best)]


def share(found: list[list[int]], places: NDArray[np.int64], leeway: int = 0) -> float:
    pairs = zip(found, places, strict=True)
    return float(np.mean([(abs(np.c_[rows] - own) <= leeway).any(axis=0) for rows, own in pairs]))


def rolling_median(column: pl.Expr) -> pl.Expr:
    return column.rolling_median(61, min_samples=1, center=True)


first_ten, significant = pl.col("index").head(10), pl.col("index").filter(pl.col("p_value") <= 0.05)
residual = pl.all() - rolling_median(pl.all())
METHODS: dict[str, Callable[[Floats], list[list[int]]]] = {
    "Default": lambda records: by_degree(records, first_ten),
    "`baseline=None`": lambda records: by_degree(records, first_ten, baseline=None),
    "Rolling median": lambda records: by_score(records, residual / rolling_median(residual.abs())),
    "Steps": lambda records: by_score(records, pl.all().diff()),
}

print("| Spikes / bumps |", " | ".join(METHODS), "| Stand out | False alarms |")
print("|---" * (len(METHODS) + 3) + "|")
for name in BACKGROUNDS:
    (spiky, spikes), (bumpy, bumps), (few, five) = (
        planted(name, 10),
        planted(name, 10, 4),
        planted(name, 5),
    )
    cells = [
        f"{share(it(spiky), spikes):.2f} / {share(it(bumpy), bumps, 8):.2f}"
        for it in METHODS.values()
    ]
    alarms = [bool(rows) for _ in range(5) for rows in by_degree(planted(name, 0)[0], significant)]
    cells += [f"{share(by_degree(few, significant), five):.2f}", f"{np.mean(alarms):.3f}"]
    print(f"| {name} |", " | ".join(cells), "|")
