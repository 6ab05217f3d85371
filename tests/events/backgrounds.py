"""Series with no events, and a way to plant some. Each gives its values and its local noise."""

import numpy as np
from scipy.signal import lfilter

SAMPLES = 2000
T = np.arange(SAMPLES)
U = T / SAMPLES


def ar1(noise, phi):
    """With unit variance."""
    return lfilter([np.sqrt(1 - phi**2)], [1, -phi], noise, zi=[phi * noise[-1]])[0]


USUAL = {
    "noise": lambda e, rng: (e, 1),
    "line": lambda e, rng: (0.02 * T + e, 1),
    "parabola": lambda e, rng: (100 * U**2 + e, 1),
    "growth": lambda e, rng: (5 * np.exp(5 * U) + e, 1),
    "growth in proportion": lambda e, rng: (np.exp(5 * U) * (1 + 0.03 * e), 0.03 * np.exp(5 * U)),
    "slow cycle": lambda e, rng: (5 * np.sin(2 * np.pi * T / 200) + e, 1),
    "fast cycle": lambda e, rng: (5 * np.sin(2 * np.pi * T / 12) + e, 1),
    "AR(1)": lambda e, rng: (ar1(e, 0.7), 1),
    "widening": lambda e, rng: ((1 + 3 * U) * e, 1 + 3 * U),
}
# No constant of the library was chosen with these in view.
HELD_OUT = {
    "S-curve": lambda e, rng: (40 / (1 + np.exp(10 - 20 * U)) + e, 1),
    "two cycles": lambda e, rng: (4 * np.sin(T / 3.7) + 6 * np.cos(T / 41) + e, 1),
    "decay with memory": lambda e, rng: (30 * np.exp(-3 * U) + ar1(e, 0.5), 1),
    "narrowing root": lambda e, rng: (20 * np.sqrt(U + 0.02) + (3 - 2 * U) * e, 3 - 2 * U),
    "pulses on a line": lambda e, rng: (np.exp(2 * np.cos(2 * np.pi * T / 97)) - 0.01 * T + e, 1),
}
HARDER = {
    "walk": lambda e, rng: (np.cumsum(e), 1),
    "eight levels": lambda e, rng: (np.repeat(rng.normal(0, 8, 8), SAMPLES // 8) + e, 1),
}


def records(background, count, events=0, width=0, size=6, seed=0):
    """A record in each column, and the places of its events: spikes, or bumps of that width."""
    rng = np.random.default_rng(seed)
    columns, places = [], []
    for _ in range(count):
        values, noise = background(rng.standard_normal(SAMPLES), rng)
        # Two events never fall so close together that they would be one.
        at = np.sort(rng.choice(SAMPLES - 25 * events, events, replace=False)) + 25 * np.arange(
            events
        )
        distances = T[:, None] - at
        shapes = np.exp(-((distances / width) ** 2) / 2) if width else distances == 0
        columns.append(values + size * shapes @ np.broadcast_to(noise, SAMPLES)[at])
        places.append(at)
    return np.column_stack(columns), places


def share_found(peaks, places, leeway=0):
    """`peaks` has the rows that were reported for each record."""
    pairs = zip(peaks, places, strict=True)
    return np.mean(
        [(abs(np.array(rows)[:, None] - at) <= leeway).any(axis=0) for rows, at in pairs]
    )
