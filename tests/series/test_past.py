"""The past is final: no later sample changes a past degree, in a batch or in a stream."""

import pickle

import numpy as np
import polars as pl
import pytest

import visiplex as vx

KINDS = ["natural", "horizontal"]
RANDOM = np.random.default_rng(0)
ROWS = np.arange(400)
K = RANDOM.integers(-3, 4, 401).cumsum()
PRICES, NOISE = (10_000 + K[1:]) / 100, RANDOM.normal(size=400)
STEPS, LATE = np.diff((10_000 + K) / 100), ROWS >= 250
MONTHS = (np.datetime64("1990-01") + ROWS).astype("M8[D]")


def z_score(values):
    return (values - values.mean()) / values.std()


# Each changes how it is read as it goes on.
CHANGING = {
    "float32 past 131,072": (((13_107_000 + K[1:] + ROWS) / 100).astype("f4"), None),
    "float32 turns continuous": ((PRICES + LATE * NOISE).astype("f4"), None),
    "steps turn continuous": (STEPS + LATE * NOISE, None),
    "jitter sets in": (z_score(STEPS) + LATE * 1e-7 * NOISE, None),
    "a finer step": (z_score((PRICES + LATE * (ROWS % 3) / 300).astype("f4")), None),
    "a late outlier": (np.where(ROWS == 250, 1e9 * np.pi, z_score(PRICES).astype("f4")), None),
    "a flat start": (np.where(LATE, STEPS, 0.01), None),
    "gaps": (np.where(NOISE > 0.5, np.nan, z_score(STEPS)), None),
    "ever smaller steps": (1 - np.exp(-ROWS / 12) * np.cos(ROWS / 5), None),
    "nearly straight": (ROWS + 3e-10 * NOISE - LATE * (ROWS - 249) * (1 - 1e-4), None),
    "a date in mid-month": (PRICES, MONTHS + 14 * (ROWS == 250)),
    "integers, and a date in mid-month": (K[1:], MONTHS + 14 * (ROWS == 250)),
    "years that skip a month": (PRICES, (1850 + (ROWS + LATE) / 12).round(3)),
    "years that turn uneven": (PRICES, (1850 + (ROWS + LATE * NOISE / 9) / 12).round(3)),
    "seconds that turn uneven": (K[1:], 1.7e9 + (ROWS + ROWS // 7 + LATE * NOISE / 9) / 1e3),
    "whole times, then fractions": (PRICES, ROWS + ROWS // 5 + LATE * NOISE / 9),
}


def pushed(stream, values, times, cuts):
    parts = np.split(np.arange(len(values)), cuts)
    return np.concatenate(
        [stream.push(values[p], None if times is None else times[p]) for p in parts]
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", CHANGING)
def test_a_past_degree_is_that_of_the_series_cut_off_there(name, kind):
    values, times = CHANGING[name]
    expected = [
        vx.degrees(values[:end], None if times is None else times[:end], kind=kind)[-1]
        for end in ROWS + 1
    ]
    assert vx.degrees(values, times, kind=kind, direction="past").tolist() == expected
    for cuts in ([], ROWS[1:], [1, 2, 249], [250], [3, 251], np.sort(RANDOM.integers(0, 400, 9))):
        assert pushed(vx.Stream(kind), values, times, cuts).tolist() == expected


@pytest.mark.parametrize("name", CHANGING)
def test_a_saved_stream_goes_on_as_before(name):
    values, times = CHANGING[name]
    stream, found = vx.Stream(penetrable=1), []
    for part in np.split(ROWS, [0, 1, 2, 100, 251]):
        found += stream.push(values[part], None if times is None else times[part]).tolist()
        stream = pickle.loads(pickle.dumps(stream))
    assert found == vx.degrees(values, times, penetrable=1, direction="past").tolist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("odd_row", [50, 9000, None])
@pytest.mark.parametrize("scale", [1, 0.37])
def test_dropped_rows_still_count_in_how_a_stream_is_read(scale, odd_row, kind):
    rng, rows = np.random.default_rng(1), np.arange(14_000)
    values = np.diff(((10_000 + rng.integers(-3, 4, 14_001).cumsum()) / 100).astype("f4")) * scale
    values = np.where(rows == odd_row, np.pi / 1000, values)
    times = 1.7e9 + (rows + rows // 9 + (rows == odd_row) / np.pi) / 360
    stream, found = vx.Stream(kind, max_span=0.1), []
    for part in np.array_split(rows, 25):
        found += stream.push(values[part], times[part]).tolist()
        stream = pickle.loads(pickle.dumps(stream)) if part[0] % 3 else stream
    assert found == vx.degrees(values, times, kind=kind, max_span=0.1, direction="past").tolist()
    assert stream._core.held < 6000


@pytest.mark.parametrize("name", ["float32 turns continuous", "a date in mid-month"])
def test_the_past_is_final_in_expressions(name):
    values, times = CHANGING[name]
    frame = pl.DataFrame({"value": values, "time": ROWS if times is None else times})
    stacked = pl.concat([frame.with_columns(group=0), frame[:250].with_columns(group=1)])
    degree = pl.col("value").vx.degree("time", direction="past").over("group")
    expected = vx.degrees(values, times, direction="past").tolist()
    assert stacked.select(degree).to_series().to_list() == expected + expected[:250]
