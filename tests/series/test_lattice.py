"""Ordinary arithmetic changes no graph, and noise is not taken for rounding."""

import numpy as np
import pytest

import oracles
import visiplex as vx

KINDS = ["natural", "horizontal"]
K = np.random.default_rng(0).integers(-3, 4, 20_000).cumsum()
P = (10_000 + K) / 100
P32 = P.astype("f4")
OFFSET = (1_510_000_000 + K) / 1e7 - 151
TENTHS = np.random.default_rng(1).integers(-150, 350, 20_000)


def z_score(values):
    return (values - values.mean()) / values.std()


def wrong(values, steps, times=None, whole_times=None, **options):
    return (vx.degrees(values, times, **options) != vx.degrees(steps, whole_times, **options)).sum()


ARITHMETIC = {
    "diff": (np.diff(P), np.diff(K)),
    "second diff": (np.diff(P, 2), np.diff(K, 2)),
    "z-scored diff": (z_score(np.diff(P)), np.diff(K)),
    "diff of z-scores": (np.diff(z_score(P)), np.diff(K)),
    "offset": (OFFSET, K),
    "z-scored offset": (z_score(OFFSET), K),
    "diff of offset": (np.diff(OFFSET), np.diff(K)),
    "float32": (P32, K),
    "widened": (P32.astype("f8"), K),
    "z-scored widened": (z_score(P32.astype("f8")), K),
    "z-scored in float32": (z_score(P32), K),
    "narrowed z-score": (z_score(P).astype("f4"), K),
    "diff of widened": (np.diff(P32.astype("f8")), np.diff(K)),
    "diff in float32": (np.diff(P32), np.diff(K)),
    "z-scored diff in float32": (z_score(np.diff(P32)), np.diff(K)),
    "kelvin in float32": ((TENTHS / 10).astype("f4") + np.float32(273.15), TENTHS),
    "widened kelvin": ((TENTHS / 10).astype("f4").astype("f8") + 273.15, TENTHS),
    "fahrenheit": ((TENTHS / 10).astype("f4").astype("f8") * 1.8 + 32, TENTHS),
    "running sum": (100 + np.cumsum(np.diff(K) * 0.01), K[1:]),
    "float32 that barely holds cents": (((7_000_000 + K) / 100).astype("f4"), K),
    "at 1e12": (1e12 + K, K),
    "at 4e15": (4e15 + K, K),
    "thirds at 1e12": (1e12 + K / 3, K),
    "large float32": ((P * np.pi * 1e6).astype("f4"), K),
    "z-scored float32 that trends": (
        z_score((np.abs(np.diff(K)).cumsum() / 100).astype("f4").astype("f8")),
        np.abs(np.diff(K)).cumsum(),
    ),
    "128ths": (100 + K / 128, K),
    "16-bit audio": ((K / 32768).astype("f4"), K),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ARITHMETIC)
def test_arithmetic_changes_no_graph(name, kind):
    values, steps = ARITHMETIC[name]
    assert wrong(values, steps, kind=kind) == 0
    gaps = np.random.default_rng(2).random(len(steps)) < 0.2
    for missing in (np.where(gaps, np.nan, values), np.ma.array(values, mask=gaps)):
        assert wrong(missing, np.ma.array(steps, mask=gaps), kind=kind) == 0


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "name", ["diff", "offset", "widened", "diff in float32", "kelvin in float32"]
)
def test_short_windows_and_first_samples(name, kind):
    values, steps = ARITHMETIC[name]
    for rows in (6, 20, 63):
        windows = [each[: rows * 300].reshape(-1, rows).T for each in (values, steps)]
        assert wrong(*windows, kind=kind) == 0
    assert wrong(values, steps, kind=kind, direction="past") == 0


def random_chain(rng):
    """Whole steps, and floats that some arithmetic made of them."""
    steps = rng.integers(-3, 4, 2000)
    steps = [steps.cumsum(), steps, rng.integers(0, 200, 2000), steps.cumsum() // 5][
        rng.integers(4)
    ]
    step = rng.choice([0.01, 0.1, 0.25, 1 / 3, 1e-4, 5.0])
    values, names = (steps + rng.integers(0, 10_000)) * step, []
    for name in rng.choice(["scale", "shift", "centre", "z", "diff", "float32", "negate"], 4):
        if name == "scale":
            factor = float(10 ** rng.uniform(-6, 6))
            values, step = values * factor, step * factor
        elif name == "shift":
            values = values + float(rng.uniform(-3000, 3000) * step)
        elif name == "centre":
            values = values - values.mean()
        elif name == "z":
            values, step = z_score(values), step / values.std()
        elif name == "diff" and "diff" not in names:
            values, steps = np.diff(values), np.diff(steps)
        elif name == "float32":
            values = values.astype("f4").astype("f8")
        elif name == "negate":
            values, steps = -values, -steps
        names.append(str(name))
    return values, steps, names


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_random_chains_of_arithmetic(kind):
    right = []
    for seed in range(300):
        values, steps, names = random_chain(np.random.default_rng(seed))
        exact = wrong(values, steps, kind=kind) == 0
        # Differences of 32-bit floats can be just what two scales of real steps would give.
        if "float32" in names and "diff" in names[names.index("float32") :]:
            right.append(exact)
        else:
            assert exact, (seed, names)
    assert sum(right) >= 0.9 * len(right) > 20


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("row", [0, 1, 700])
@pytest.mark.parametrize("outlier", [10**6, 10**9, -(10**12)])
def test_one_far_outlier(outlier, row, kind):
    steps = K[:1500].copy()
    steps[row] = outlier
    prices = (10_000 + steps) / 100
    assert wrong(prices, steps, kind=kind) == 0
    assert wrong(np.diff(prices), np.diff(steps), kind=kind) == 0
    assert wrong(z_score(prices), steps, kind=kind) == 0
    few = np.where(steps == outlier, steps, steps % 3)
    assert wrong(few * 0.37, few, kind=kind) == 0


def test_subnormal_steps_overflow_nothing():
    steps = np.array([0, 0, 98, 0, 0, 0, 0, 983, 0])
    assert wrong(steps * 1e-310, steps, direction="past", penetrable=1) == 0


NOISE = np.random.default_rng(3).normal(size=120)
ROWS = np.arange(120)
UNTOUCHED = {
    "noise": NOISE,
    "float32 walk": NOISE.cumsum().astype("f4"),
    "jitter of 1e-6": P[:120] + 1e-6 * NOISE,
    "jitter of 1e-10": K[:120] + 1e-10 * NOISE,
    "jitter on wet days": np.where(K[:120] % 4, K[:120] % 4 + 1e-9 * NOISE, 0),
    "noise on a steep line": 1000 * ROWS + NOISE,
    "held noise on a steep line": np.repeat(1000 * ROWS[:40] + NOISE[:40], 3),
    "counts on a steep line": 1e6 * ROWS + (NOISE > 0),
    "cents on a staircase": (1000 * K[:120] + (NOISE > 0)) / 100,
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", UNTOUCHED)
@pytest.mark.parametrize("rows", [20, 63, 120])
def test_noise_is_not_rounding(rows, name, kind):
    values = UNTOUCHED[name][:rows]
    exact = np.rint(values * 100).astype(int) if "cents" in name else values
    assert vx.degrees(values, kind=kind).tolist() == oracles.degrees(exact, kind=kind)


def test_returns_and_powers_of_prices_are_no_lattice():
    returns = np.log(P[1:] / P[:-1])[:12_600].reshape(-1, 63).T
    ranks = np.unique(returns, return_inverse=True)[1].reshape(returns.shape)
    assert wrong(returns, ranks, kind="horizontal") == 0
    cents = 10_000 + K[:6300].reshape(-1, 63).T
    assert wrong(np.pi * cents**2, cents**2) == 0


@pytest.mark.parametrize("pattern", [[2, 2, 3], [3, 4], [20, 30], [30, 31], [365, 365, 365, 366]])
def test_uneven_times_are_not_taken_for_even(pattern):
    days = np.cumsum(np.resize(pattern, 150))
    for times in (days, days.astype(float), days / 7, np.datetime64("1900-01-01") + days):
        assert len(vx.graph(days, times, spacing="time").edges) == 149


@pytest.mark.parametrize("dropped", [[1], [9000], [500, 501, 502, 7000], range(3, 20_000, 5)])
def test_times_with_holes_are_whole_steps(dropped):
    rows = np.delete(np.arange(20_000), list(dropped))
    for times in (1.7e9 + rows / 1e4, 1.7e9 + rows / 360, 1850 + rows / 12, 1.7e9 + rows / 1e6):
        assert wrong(P[rows], K[rows], times, rows) == 0
        assert wrong(K[rows], K[rows], times, rows) == 0


def test_a_rounded_grid_may_have_holes():
    rows = np.delete(np.arange(3000), [700, 2000, 2001])
    for times in ((1850 + rows / 12).round(3), np.rint(rows * 1e9 / 360).astype(int)):
        assert wrong(P[rows], K[rows], times, rows) == 0


def test_times_within_rounding_of_each_other_stay_apart():
    values, times = [0, 1, 0, 9, 0, 1], np.array([0, 1, 2, 2 + 2**-11, 3, 5])
    assert vx.degrees(values, times).tolist() == oracles.degrees(values, times)
