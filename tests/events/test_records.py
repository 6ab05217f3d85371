"""Real records, and the simulated ones whose answer is known."""

import polars as pl
import pytest

import visiplex as vx


def dates(frame):
    return frame["time"].dt.strftime("%Y-%m-%d").to_list()


@pytest.mark.parametrize(
    ("file", "leaders"),
    [
        (
            "nino34.long.anom.csv",
            {
                "1972-12": 89,
                "1888-11": 82,
                "1983-01": 76,
                "1930-11": 76,
                "1958-01": 70,
                "1878-02": 69,
            },
        ),
        (
            "GLB.Ts+dSST.csv",
            {"1990-03": 79, "1939-12": 63, "1958-01": 61, "2007-01": 58, "1889-02": 57},
        ),
        ("rain_sydney.csv", {"1942-03-28": 467, "1986-08-06": 394}),
    ],
)
def test_leading_degrees(data, file, leaders):
    value = "Rainfall amount (millimetres)" if "rain" in file else None
    report = vx.extremes(data / "climate" / file, value=value, baseline=None)
    ranks = report.ranks.head(len(leaders))
    assert [day[: len(when)] for day, when in zip(dates(ranks), leaders, strict=True)] == list(
        leaders
    )
    assert ranks["degree"].to_list() == list(leaders.values())
    assert report.events["degree"][: len(leaders)].to_list() == list(leaders.values())


@pytest.mark.parametrize("file", ["nino34.long.anom.csv", "rain_sydney.csv", None])
def test_the_baseline_leaves_steady_records_alone(data, file):
    source = data / "climate" / file if file else vx.models.laser(200_000, seed=0)
    value = "Rainfall amount (millimetres)" if file and "rain" in file else None
    auto, plain = (vx.extremes(source, value=value, baseline=it).events for it in ("auto", None))
    assert auto.head(10).equals(plain.head(10))


@pytest.mark.parametrize("kind", ["natural", "horizontal"])
def test_each_storm_at_sea_is_listed_once(data, kind):
    report = vx.extremes(
        data / "climate/waves_hourly.txt", value="significant wave height (m)", kind=kind
    )
    leaders = report.events.head(10)
    assert leaders["value"].min() > 2.5  # The mean is under 1.
    assert leaders["time"].sort().diff().dt.total_hours().min() > 48
    assert list(report.missing.values()) == [4867]


def test_each_great_el_nino_is_listed_once(data):
    report = vx.extremes(data / "climate" / "nino34.long.anom.csv")
    for year in (1877, 1972, 1982, 1997, 2015):
        season = pl.col("time").is_between(pl.date(year, 5, 1), pl.date(year + 1, 6, 1))
        assert report.events.filter(season).height == 1
    record = report.events.filter(height_rank=1)
    assert (dates(record), record["degree_rank"].item()) == (["2015-11-01"], 23)
    assert report.spacing == "months"


def test_warm_months_are_found_under_the_warming(data):
    events = vx.extremes(data / "climate" / "GLB.Ts+dSST.csv").events
    assert "1990-03-01" in dates(events)[:2]
    scopes = dict(zip(dates(events), events["scope"], strict=True))
    assert [scopes[day] for day in ("1990-03-01", "1939-12-01", "2023-09-01")] == [
        "local",
        "local",
        "global",
    ]


@pytest.mark.parametrize(
    ("file", "tail", "crashes"),
    [
        ("markets/vix-daily.csv", "high", "2020-03-16 2008-10-27 2024-08-05 2025-04-08 2018-02-05"),
        ("exports/yahoo_GSPC.csv", "low", "2020-03-23 2018-12-24 2016-02-11 2015-08-25 2011-08-08"),
    ],
)
def test_crashes(data, file, tail, crashes):
    assert dates(vx.extremes(data / file, tail=tail).events.head(5)) == crashes.split()


def test_rogue_pulses_lead_the_graph_of_peaks():
    report = vx.extremes(vx.models.laser(500_000, seed=0), peaks=True, sigmas=8)
    rogues = report.samples().filter("sigma")["index"]
    assert len(rogues) >= 5
    assert (report.ranks_of(rogues)["degree_rank"] <= 20).mean() >= 0.95


def test_planted_spikes_lead_a_warming_record():
    record = vx.models.warming(seed=0)
    events, planted = vx.extremes(record).events, set(record.filter("spike")["time"])
    assert (
        set(events["time"][:8]) == set(events.filter(pl.col("p_value") <= 0.05)["time"]) == planted
    )
