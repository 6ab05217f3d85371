import datetime as dt
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import visiplex as vx

RANDOM = np.random.default_rng(0)


def walks(times, series=4, gaps=0.0):
    values = (100 + RANDOM.normal(size=(len(times), series)).cumsum(axis=0)).round(2)
    values[RANDOM.random(values.shape) < gaps] = np.nan
    return pl.DataFrame(
        {"time": times} | {f"s{n}": v for n, v in enumerate(values.T)}, nan_to_null=True
    )


WIDE = walks(np.datetime64("2020-01-15") + np.arange(400), gaps=0.05)
LONG = WIDE.unpivot(index="time", variable_name="ticker", value_name="close").drop_nulls()


def test_the_minute_prices_give_the_reference_values(data):
    path = data / "markets/us13_minute_2019_2020.parquet"
    quarters = [0.040301, 0.031366, 0.031436, 0.020767, 0.051397, 0.055660, 0.039464, 0.032951]
    assert vx.snapshots(path).summary["information"].round(6).to_list() == quarters
    top = vx.snapshots(path, every="1mo").summary.sort("information").row(-1, named=True)
    assert (top["start"], round(top["information"], 6), top["hub_degree"]) == (
        dt.datetime(2020, 3, 1),
        0.108448,
        9,
    )


def test_the_dow_gives_the_reference_values_with_or_without_filled_weekends(data):
    dow = vx.read(data / "markets/dow30_daily_1998_2013.csv")
    plain = vx.snapshots(dow).summary
    leaders = plain.top_k(3, by="excess").sort("start")
    assert plain.height == 64
    assert leaders["start"].cast(pl.String).to_list() == ["2008-10-01", "2011-07-01", "2011-10-01"]
    assert leaders["information"].round(6)[[0, 2]].to_list() == [0.504549, 0.546682]
    filled = dow.upsample("Date", every="1d").fill_null(strategy="forward")
    again = vx.snapshots(filled).summary
    assert_frame_equal(again.drop("stale"), plain.drop("stale"), check_exact=True)
    assert again["stale"].sum() == filled.height - dow.height
    assert vx.snapshots(filled, keep_stale=True).summary["rows"].sum() == filled.height


@pytest.mark.parametrize(
    "options", [{"kind": "natural"}, {"transform": "log_return"}, {"transform": "diff"}]
)
def test_filled_weekends_change_nothing(options):
    weekdays = walks(WIDE["time"]).filter(pl.col("time").dt.weekday() < 6)
    filled = weekdays.upsample("time", every="1d").fill_null(strategy="forward")
    ours, theirs = (
        vx.snapshots(f, every="1mo", min_rows=10, **options).summary for f in (weekdays, filled)
    )
    assert_frame_equal(ours.drop("stale"), theirs.drop("stale"), check_exact=True)


@pytest.mark.parametrize("kind", ["horizontal", "natural"])
def test_each_window_is_the_multiplex_of_its_rows(kind):
    study = vx.snapshots(
        WIDE, kind=kind, smooth=2, measures=["edge_overlap", "symbolic", "backbone"]
    )
    for row in study.summary.iter_rows(named=True):
        layers = vx.multiplex(
            WIDE.filter(pl.col("time").is_between(row["start"], row["end"], "left")), kind=kind
        )
        expected = layers.layer_graph().summary().row(0, named=True) | {
            "rows": len(layers.degrees),
            "layers": 4,
            "information": layers.mean_information(),
            "chance": layers.chance(),
            "excess": layers.excess(),
            "edge_overlap": layers.edge_overlap(),
            "symbolic": layers.layer_graph("symbolic").edges["weight"].mean(),
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected)
        edges = layers.layer_graph().edges
        assert study.layer_graph(row["end"] - dt.timedelta(1)).edges.equals(edges)
        pairs = study.pairs.filter(start=row["start"]).select("a", "b", weight="information")
        assert pairs.equals(edges.sort("a", "b"))
    excess = study.summary["excess"]
    assert study.summary["smoothed"].to_list() == pytest.approx(
        excess.rolling_mean(2, min_samples=1).to_list()
    )


def test_every_form_of_the_data_gives_one_result(tmp_path):
    for name in WIDE.columns[1:]:
        WIDE.select("time", Close=name).drop_nulls().write_csv(tmp_path / f"{name}.csv")
    shuffled = WIDE.sample(fraction=1, shuffle=True, seed=0)
    expected = vx.snapshots(WIDE).summary
    for data, options in [
        (pl.concat([shuffled, shuffled[:9]]), {}),
        (WIDE.select(reversed(WIDE.columns)), {}),
        (pl.concat(WIDE.iter_slices(7), rechunk=False), {}),
        (pl.concat([shuffled, WIDE, shuffled], rechunk=True)[400:800], {}),
        (
            WIDE.with_columns(
                pl.col("s0").cast(pl.Decimal(9, 2)), (pl.col("s1") * 100).round().cast(pl.UInt32)
            ),
            {},
        ),
        (
            WIDE.with_columns(
                pl.col("time").cast(pl.String), pl.col("s2").cast(pl.Float32), junk=1
            ),
            {"exclude": "JUNK"},
        ),
        (WIDE.lazy(), {}),
        (WIDE.to_arrow(), {}),
        (WIDE.to_pandas().set_index("time"), {}),
        (WIDE.to_dict(), {}),
        (LONG, {}),
        (pl.concat([LONG, LONG[:3]]).reverse(), {"by": "ticker", "value": "close"}),
        (LONG.to_pandas().set_index(["time", "ticker"]), {}),
        (sorted(tmp_path.glob("*.csv")), {}),
    ]:
        assert_frame_equal(vx.snapshots(data, **options).summary, expected, check_dtypes=False)
    masked = np.ma.masked_invalid(WIDE.drop("time").to_numpy())
    found = vx.snapshots(masked.T, time=WIDE["time"].to_numpy(), axis=1).summary
    assert_frame_equal(found.drop("hub"), expected.drop("hub"))


def test_a_pandas_index_keeps_its_zone():
    index = pd.date_range("2021-01-01", periods=96, freq="h", tz="Asia/Tokyo")
    summary = vx.snapshots(pd.DataFrame(RANDOM.random((96, 2)), index), every="1d").summary
    assert summary["rows"].to_list() == [24] * 4


def test_daily_dates_over_seven_centuries():
    days = np.arange("1300-01-01", "2001-01-01", dtype="M8[D]")
    summary = vx.snapshots(RANDOM.random((len(days), 2)), time=days, every="10y").summary
    assert summary["start"].dt.year().to_list() == list(range(1300, 2001, 10))
    assert summary["rows"].sum() == len(days)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("rows", [30, 63, 250, 2500, 25_000])
def test_independent_walks_have_no_excess(rows, gaps):
    frame = walks(np.arange(max(25_000, 2 * rows)), series=10, gaps=gaps)
    late = frame.with_columns(pl.when(pl.col("time") % rows > rows // 4).then(pl.col("s1", "s7")))
    for data in (frame, late):
        assert abs(vx.snapshots(data, every=rows).summary["excess"].mean()) < 0.01


def test_a_window_with_no_pair_keeps_its_row():
    frame = WIDE.with_columns(
        pl.when(pl.col("time").dt.quarter() != 2).then(pl.exclude("time", "s0"))
    )
    study = vx.snapshots(frame)
    row = study.summary.row(1, named=True)
    assert (row["layers"], row["information"], row["excess"], row["hub"]) == (1, None, None, None)
    assert study.pairs["information"].null_count() == 6
    with pytest.raises(vx.InputError, match="no two series share"):
        study.layer_graph("2020-05")


def test_pairs_that_were_not_kept_are_found_again(monkeypatch):
    kept = vx.snapshots(WIDE)
    monkeypatch.setattr("visiplex.layers.snapshots._PAIRS_KEPT", 0)
    again = pickle.loads(pickle.dumps(vx.snapshots(WIDE)))
    assert again.pairs.equals(kept.pairs)
    assert again.layer_graph("2020-07-01").edges.equals(
        kept.layer_graph(dt.date(2020, 9, 30)).edges
    )
    assert "5 windows, every 1q, over 4 series" in repr(again)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (WIDE.select("time", "s0"), {}, "has only 's0'"),
        (WIDE, {"every": "1w"}, "min_rows=12 .* 58 windows .* longest has 7 rows"),
        (WIDE.clear(), {}, "0 windows"),
        (WIDE, {"columns": ["s0", "zz"]}, "'zz' names no column"),
        (WIDE, {"every": "monthly"}, "every must be"),
        (WIDE, {"every": "0d"}, "every must be"),
        (WIDE, {"every": "1h"}, "whole days"),
        (WIDE, {"every": 50, "period": "1q"}, "both be rows"),
        (WIDE.cast({"time": pl.Datetime}), {"every": "1ms"}, "limit is 5,000,000"),
        (WIDE, {"measures": ["entropy"]}, "measures must be"),
        (WIDE, {"executor": 4}, "executor must be"),
        (WIDE.drop("time"), {}, "every=500"),
        (
            WIDE.with_columns(s1=pl.col("s1").fill_null(np.inf)),
            {},
            r"'s1' is inf at row \d+ \(2020-",
        ),
        (
            WIDE.with_columns(pl.col("s1").cast(pl.String).fill_null("oops")),
            {},
            "'s1' .* is 'oops'",
        ),
        (
            pl.concat([WIDE, WIDE[:1].with_columns(s0=0.5)]),
            {},
            "2020-01-15 is repeated.*by=.*spacing='rows'",
        ),
        (
            pl.concat([LONG, LONG[:1].with_columns(close=0.5)]),
            {"by": "ticker"},
            "repeated for 's0'",
        ),
        (np.zeros((4, 300)), {"every": 50}, "axis=1"),
    ],
)
def test_bad_input_says_what_was_found(data, options, message):
    with pytest.raises(vx.InputError, match=message):
        vx.snapshots(data, **options)


def test_measures_are_named():
    with pytest.raises(vx.InputError, match="measures must be one of 'edge_overlap'"):
        vx.snapshots(WIDE, measures=True)


def test_one_row_is_too_few():
    with pytest.raises(vx.InputError, match=r"The longest has 1 row\."):
        vx.snapshots(WIDE.head(1))


def test_too_few_rows_says_if_stale_ones_were_left_out():
    with pytest.raises(vx.InputError, match="99 in all; keep_stale=True keeps them"):
        vx.snapshots(np.ones((100, 2)), every=50)
