from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

import visiplex as vx
from pictures import notes, trace


def test_the_line_holds_every_event_and_breaks_at_a_long_gap():
    values = vx.models.ar1(200_000, seed=0)
    values[50_000:70_000] = values[::1000] = np.nan
    result = vx.extremes(values, tail="both", top=100)
    figure = result.plot()
    line = trace(figure, "series")
    assert len(line.x) < 7000
    assert set(result.events["index"]) <= set(line.x)
    assert np.isnan(line.y).sum() == 1
    for scope in ("global", "local"):
        events, markers = result.events.filter(scope=scope), trace(figure, f"{scope} event")
        assert set(zip(markers.x, markers.y, strict=True)) == set(
            events.select("index", "value").rows()
        )


@pytest.mark.parametrize("peaks", [False, True])
def test_ranks_and_thresholds_are_those_of_the_result(peaks):
    result = vx.extremes(np.random.default_rng(0).exponential(size=20_000).round(1), peaks=peaks)
    figure = result.plot()
    cloud = trace(figure, "samples")
    leaders = result.ranks.filter(pl.min_horizontal("height_rank", "degree_rank") <= 2000)
    assert set(zip(cloud.x, cloud.y, strict=True)) == set(
        leaders.select("height_rank", "degree_rank").rows()
    )
    assert "leading 2,000" in notes(figure)
    assert trace(figure, "mean + 3σ").y[0] == result.thresholds["threshold"][0]


def test_the_baseline_and_each_events_extent_are_drawn():
    result = vx.extremes(np.linspace(0, 9, 1500) ** 2 + vx.models.ar1(1500, 0.5, seed=0))
    figure = result.plot()
    assert list(trace(figure, "baseline").y) == result.samples()["baseline"].to_list()
    bands = trace(figure, "start to end").x
    assert set(zip(bands[::6], bands[2::6], strict=True)) == set(
        result.events["start", "end"].rows()
    )
    with pytest.raises(vx.InputError, match="no return levels: the series has a trend"):
        result.plot_return_levels()


def test_return_levels_are_drawn_with_their_peaks():
    result = vx.extremes(np.random.default_rng(0).gumbel(size=5000))
    figure = result.plot_return_levels()
    curve = trace(figure, "return level")
    assert list(curve.y) == pytest.approx(result.return_levels(curve.x)["level"].to_list())
    assert sorted(trace(figure, "observed peaks").y) == sorted(result.exceedances["value"])


def test_many_series_are_cut_short_or_chosen(walks):
    result = vx.extremes(walks("abcdefgh"), value=list("abcdefgh"))
    assert "first 6 of 8 series" in notes(result.plot())
    assert list(trace(result.plot("h"), "series").y) == walks("abcdefgh")["h"].to_list()
    with pytest.raises(vx.InputError, match="series must be one of"):
        result.plot("z")


@pytest.mark.parametrize(
    ("times", "places"),
    [
        (
            [date(850, 1, 1), date(850, 1, 2), date(850, 1, 5)],
            ["0850-01-01", "0850-01-02", "0850-01-05"],
        ),
        (np.array([0, 1, 4], "datetime64[ns]") + np.timedelta64(10**18), [0, 1e-9, 4e-9]),
        (np.datetime64("12000-01-01") + np.arange(3), [0, 86_400, 172_800]),
        ([timedelta(minutes=m) for m in (0, 1, 4)], [0, 60, 240]),
        ([time(0, 0), time(0, 1), time(0, 4)], [0, 60, 240]),
        (
            # The hour from 01:00 comes twice.
            pl.Series(
                [datetime(2020, 11, 1, 5, 30), datetime(2020, 11, 1, 6), datetime(2020, 11, 1, 7)]
            )
            .dt.replace_time_zone("UTC")
            .dt.convert_time_zone("America/New_York"),
            ["2020-11-01 05:30", "2020-11-01 06:00", "2020-11-01 07:00"],
        ),
    ],
)
def test_any_times_run_forwards(times, places):
    assert list(trace(vx.graph([1, 3, 2], times).plot(), "nodes").x) == places
    assert list(trace(vx.extremes([1, 3, 2], time=times).plot(), "series").x) == places


@pytest.mark.parametrize(
    "values",
    [
        [],
        [5],
        [2, 2, 2],
        [False, True, False],
        [1, 2**62, 3],
        pl.Series(map(Decimal, "132")),
        [1e-300, 3e-300, 0.0],
    ],
)
def test_odd_values_are_drawn(values, tmp_path):
    expected = [float(value) for value in values]
    graph, extremes = vx.graph(values), vx.extremes(values, tail="both", peaks=True)
    assert list(trace(graph.plot(peaks=True), "nodes").y) == expected
    assert list(trace(extremes.plot(), "series").y) == expected
    for result in (graph, extremes):
        result.write_html(tmp_path / "page.html")
