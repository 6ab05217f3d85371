"""Return periods and levels, against SciPy, pyextremes and the truth."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import visiplex as vx
from events.backgrounds import HARDER, USUAL, records

LAWS = {
    "Gaussian": stats.norm(),
    "exponential": stats.expon(),
    "heavy": stats.genpareto(0.25),
    "bounded": stats.beta(2, 4),
}


@pytest.mark.parametrize("name", LAWS)
def test_the_fit_is_scipys(name):
    report = vx.extremes(LAWS[name].rvs(20_000, random_state=0))
    peaks = report.exceedances
    threshold, rate = peaks["threshold"][0], peaks.height / 20_000
    law = stats.genpareto(*stats.genpareto.fit(peaks["value"].to_numpy(), floc=threshold))
    periods = np.array([500, 20_000, 100_000])
    assert report.return_levels(periods)["level"].to_numpy() == pytest.approx(
        law.isf(1 / (rate * periods)), rel=1e-3
    )
    high = report.events.filter(pl.col("value") > threshold)
    assert high["return_period"].to_numpy() == pytest.approx(
        1 / (rate * law.sf(high["value"])), rel=0.02
    )


@pytest.mark.slow
@pytest.mark.parametrize("length", [1500, 6000])
@pytest.mark.parametrize("name", LAWS)
def test_the_interval_covers_the_truth(name, length):
    values = LAWS[name].rvs((length, 500), random_state=1)
    levels = vx.extremes(values, top=1).return_levels([length / 4, 2 * length])
    truth = pl.Series(LAWS[name].isf(1 / levels["period"].to_numpy()))
    covered = levels.with_columns(
        covers=truth.is_between(levels["low"], levels["high"]).fill_null(False)
    )
    assert covered.group_by("period").agg(pl.mean("covers"))["covers"].min() >= 0.9


@pytest.mark.slow
def test_sydneys_rain_agrees_with_pyextremes(data):
    from pyextremes import EVA

    file, value = data / "climate" / "rain_sydney.csv", "Rainfall amount (millimetres)"
    report = vx.extremes(file, value=value, separation="24h")
    rain = report.samples().drop_nulls("value").to_pandas().set_index("time")["value"]
    theirs = EVA(rain)
    theirs.get_extremes("POT", threshold=report.exceedances["threshold"][0], r="24h")
    theirs.fit_model(distribution="genpareto")
    assert report.exceedances["value"].to_list() == theirs.extremes.tolist()
    wanted = theirs.get_return_value([10, 50, 100])[0]
    for ours in (report, vx.extremes(file, value=value)):
        assert ours.return_levels([10, 50, 100])["level"].to_numpy() == pytest.approx(
            wanted, rel=0.01
        )


def test_periods_are_in_years_with_dates_and_the_low_tail_is_the_mirror():
    values = np.random.default_rng(0).gumbel(size=7305)
    in_samples = vx.extremes(values).return_levels(3652.425)
    days = np.datetime64("2000-01-01") + np.arange(len(values))
    in_years = vx.extremes(-values, time=days, tail="low").return_levels(10)
    assert in_years.columns[:6] == ["series", "tail", "period", "level", "low", "high"]
    mirrored = [-level for level in in_years.select("level", "high", "low").row(0)]
    assert mirrored == pytest.approx(in_samples.select("level", "low", "high").row(0))


def test_a_common_height_comes_back_as_often_as_the_series_rises_to_it():
    values = np.random.default_rng(0).standard_normal(5000)
    common = vx.extremes(values, top=400).events.filter(pl.col("value") < 2)
    assert common.height
    for height, period in common.select("value", "return_period").iter_rows():
        assert period == pytest.approx(
            5000 / np.sum((values[:-1] < height) & (values[1:] >= height))
        )


@pytest.mark.parametrize(
    ("values", "period", "reason"),
    [
        (np.random.default_rng(0).random(40), 10, "too short"),
        (records(USUAL["line"], 1)[0].ravel(), 1000, "trend"),
        (records(USUAL["widening"], 1)[0].ravel(), 1000, "changing spread"),
        (records(HARDER["walk"], 1)[0].ravel(), 1000, "random walk"),
        (np.random.default_rng(0).integers(0, 3, 2000), 1000, "all the same"),
        (records(USUAL["noise"], 1)[0].ravel(), 2, "shorter than"),
        (records(USUAL["noise"], 1)[0].ravel(), 10**6, "too short"),
    ],
)
def test_a_level_that_would_mislead_is_null_with_the_reason(values, period, reason):
    row = vx.extremes(values).return_levels([period]).row(0, named=True)
    assert (row["level"], row["low"], row["high"]) == (None, None, None)
    assert reason in row["reason"]


@pytest.mark.parametrize("periods", [[0], [np.nan], "10y", [None]])
def test_bad_periods(periods):
    with pytest.raises(vx.InputError, match="periods must be numbers above zero"):
        vx.extremes([0, 1, 0]).return_levels(periods)
