"""Series long enough for many blocks, threads and joins. The Rust tests hold shorter ones to the
definition; here one kernel is held to another, and one spelling to another."""

import numpy as np
import polars as pl
import pytest

import visiplex as vx

ROWS = 50_000
PLACES = np.arange(ROWS)
SHAPES = {
    "walk": lambda rng: rng.integers(-3, 4, ROWS).cumsum() / 100,
    "heavy tails": lambda rng: rng.pareto(0.5, ROWS),
    "outliers": lambda rng: rng.normal(size=ROWS) + 1e9 * np.isin(PLACES, [9_000, 41_000]),
    "rare spikes": lambda rng: (rng.random(ROWS) < 0.001) * 0.3,
    "square wave": lambda rng: PLACES // 50 % 2 * 0.1,
    "rough bowl": lambda rng: (PLACES / ROWS - 0.4) ** 2 + 2e-4 * rng.normal(size=ROWS),
    "dome": lambda rng: -((PLACES - 20_000.0) ** 2),
    "valleys": lambda rng: np.sin(PLACES / 40),
}


@pytest.mark.parametrize("kind", ["natural", "horizontal"])
@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_kernels_agree(shape, gaps, kind):
    rng = np.random.default_rng(1)
    values = np.where(rng.random(ROWS) < gaps, np.nan, SHAPES[shape](rng))
    edges = vx.graph(values, kind=kind, max_span=ROWS).edges
    assert np.array_equal(vx.graph(values, kind=kind).edges, edges)
    assert np.array_equal(vx.degrees(values, kind=kind), np.bincount(edges.ravel(), minlength=ROWS))
    pushes = map(vx.Stream(kind=kind).push, np.split(values, [3, 20_001, 20_002, 22_000]))
    assert np.array_equal(np.concatenate(list(pushes)), np.bincount(edges[:, 1], minlength=ROWS))


def test_a_smooth_bowl_is_a_complete_graph():
    assert (vx.degrees(np.arange(-300_000, 200_000) ** 2.0) == 499_999).all()


@pytest.mark.parametrize("gaps", [0, 0.0001, 0.3])
def test_the_unit_of_uneven_times_changes_nothing(gaps):
    rng = np.random.default_rng(2)
    days = rng.integers(1, 4, ROWS).cumsum() // 2 + PLACES
    cents = np.ma.array(rng.integers(-2, 3, ROWS).cumsum(), mask=rng.random(ROWS) < gaps)
    expected = vx.degrees(cents, days, direction="past", max_span=ROWS)
    for values, times in [(cents / 100, 1850 + days / 365), (cents, days * 86_400 * 10**9)]:
        assert np.array_equal(vx.degrees(values, times, direction="past"), expected)
        stream, cuts = vx.Stream(), [slice(0, 17_000), slice(17_000, 17_001), slice(17_001, None)]
        pushed = np.concatenate([stream.push(values[cut], times[cut]) for cut in cuts])
        assert np.array_equal(pushed, expected)


@pytest.mark.parametrize("row", [300, 16_384, ROWS - 1])
@pytest.mark.parametrize("unit", [10**9, 0.1])
def test_one_long_step_makes_times_uneven(row, unit):
    times = (PLACES + (row <= PLACES)) * unit
    # A ramp in row order bends at the long step, where those before it look over to those after.
    assert vx.degrees(-PLACES, times)[row] > 2
    assert vx.degrees(-PLACES, PLACES * unit).max() == 2


def test_a_time_off_the_grid_is_not_rounded_onto_it():
    values = PLACES + PLACES // 3
    times = values * 10**9
    assert vx.degrees(values, times).max() == 2
    times[40_000] += 10**6
    assert vx.degrees(values, times)[39_999:40_002].tolist() == [3, 2, 3]


@pytest.mark.parametrize("step", [1, 10**9 + 7, -(2**44)])
def test_a_steep_ramp_under_integers_changes_nothing(step):
    rng = np.random.default_rng(4)
    small = np.ma.array(rng.integers(3, size=300_000), mask=rng.random(300_000) < 0.01)
    assert np.array_equal(vx.degrees(small + step * np.arange(300_000)), vx.degrees(small))


@pytest.mark.parametrize("row", [1, 16_384, 16_385, ROWS - 1])
def test_a_time_out_of_order_is_named(row):
    times = PLACES / 7
    times[row] = times[row - 1]
    with pytest.raises(vx.InputError, match=f"row {row} .* repeats row {row - 1}"):
        vx.degrees(PLACES, times)


@pytest.mark.parametrize("dtype", [pl.Float64, pl.Float32, pl.Int64, pl.Int32])
def test_nulls_in_a_column_of_several_chunks(dtype):
    rng = np.random.default_rng(3)
    values = np.where(rng.random(ROWS) < 0.05, np.nan, rng.integers(99, size=ROWS))
    whole = pl.Series(values, nan_to_null=True).cast(dtype)
    column = pl.concat([whole[:20_003], whole[20_003:]], rechunk=False)[5:]
    assert column.n_chunks() == 2
    assert np.array_equal(vx.degrees(column), vx.degrees(values[5:]))
