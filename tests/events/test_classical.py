"""The classical rules, against NumPy and SciPy."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.signal import find_peaks

import visiplex as vx

RULES = ["sigma", "abnormality", "percentile", "block_maximum"]
WAVES = np.random.default_rng(0).standard_t(3, 4000)


def caught(report, rule):
    return report.samples().filter(rule)["index"].to_list()


@pytest.mark.parametrize("peaks", [False, True])
@pytest.mark.parametrize(("tail", "sign"), [("high", 1), ("low", -1)])
@pytest.mark.parametrize("scale", [None, 0, 2], ids=["floats", "integers", "decimals"])
def test_thresholds(peaks, tail, sign, scale):
    values = WAVES if scale is None else (WAVES * 100).round() / 10**scale
    column = pl.Series(values).cast({None: pl.Float64, 0: pl.Int16, 2: pl.Decimal(9, 2)}[scale])
    report = vx.extremes(column, tail=tail, peaks=peaks, sigmas=2.5, percentile=97.3)
    heights = sign * values
    crests = find_peaks(heights, plateau_size=1)[1]["left_edges"]
    rows = crests if peaks else np.arange(len(values))
    pool = heights[rows]
    levels = {
        "sigma": pool.mean() + 2.5 * pool.std(),
        "abnormality": 2 * np.sort(heights[crests])[len(crests) * 2 // 3 :].mean(),
        "percentile": np.percentile(pool, 97.3),
    }
    for rule, level in levels.items():
        assert report.thresholds.filter(rule=rule)["threshold"].item() == pytest.approx(
            sign * level
        )
        assert caught(report, rule) == rows[pool > level].tolist()


def test_the_percentile_of_wet_days():
    rain = pl.Series((WAVES.clip(0) ** 2).round(1)).scatter([3, 4], None)
    row = vx.extremes(rain, percentile=95, floor=1).thresholds.filter(rule="percentile")
    assert row["threshold"].item() == pytest.approx(np.percentile(rain.filter(rain > 1), 95))
    assert row["setting"].item() == "percentile 95 of values above 1"


def test_a_rule_that_cannot_apply_is_null():
    report = vx.extremes(WAVES + 100, tail="low", floor=1e6)
    assert report.thresholds["samples"].is_null().to_list() == [False, True, True, False]
    assert report.events["abnormality"].null_count() == report.events.height
    assert report.comparison["only"].is_not_null().any()


@pytest.mark.parametrize(("block", "length"), [(None, "1y"), ("1q", "1q")])
def test_maxima_of_calendar_blocks(block, length):
    days = np.datetime64(date(2000, 3, 5)) + np.arange(len(WAVES))
    frame = pl.DataFrame({"day": days, "x": pl.Series(WAVES).scatter(range(200, 700), None)})
    best = pl.col("index").get(pl.col("x").arg_max())
    maxima = (
        frame.with_row_index().drop_nulls().group_by(pl.col("day").dt.truncate(length)).agg(best)
    )
    assert caught(vx.extremes(frame, block=block), "block_maximum") == sorted(maxima["index"])


def test_the_comparison_shows_what_each_method_alone_finds():
    report = vx.extremes(vx.models.warming(seed=0), block="10y")
    comparison, samples = report.comparison, report.samples()
    assert sorted(report.events["index"]) == comparison.filter("visibility")["index"].to_list()
    for event in comparison.iter_rows(named=True):
        inside = samples.filter(pl.col("time").is_between(event["start"], event["end"]))
        assert [event[rule] for rule in RULES] == [inside[rule].any() for rule in RULES]
        finders = [method for method in ("visibility", *RULES) if event[method]]
        assert event["only"] == (finders[0] if len(finders) == 1 else None)
    assert {"percentile", "block_maximum"} <= set(comparison["only"])
