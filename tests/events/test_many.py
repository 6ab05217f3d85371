"""Many series at once: arrays, joint events, executors, grids and the command."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import visiplex as vx

VALUES = np.random.default_rng(0).standard_normal((600, 6))
VALUES[100, :5] += 9
VALUES[400:402, 0] += 14, 10
VALUES[400:402, 1] += 10, 14
VALUES[400:402, 2] += 14, 10
DAYS = np.datetime64("2020-01-01") + np.arange(600)
FRAME = pl.DataFrame(VALUES, list("abcdef")).with_columns(day=DAYS)


def test_an_array_means_all_its_columns():
    report = vx.extremes(VALUES)
    assert len(report.series) == 6
    chosen = vx.extremes(FRAME, columns=["b", "e"])
    assert chosen.series == ("b", "e")
    assert chosen.events["index"].equals(
        report.events.filter(pl.col("series").is_in(["1", "4"]))["index"]
    )


def test_joint_events_come_most_first_and_need_not_peak_together():
    joint = vx.extremes(FRAME, columns=list("abcdef"), top=2).joint
    assert joint.rows() == [
        (100, DAYS[100].item(), 5, list("abcde")),
        (400, DAYS[400].item(), 3, list("abc")),
    ]
    assert joint.columns == ["index", "time", "count", "series"]
    assert vx.extremes(VALUES[:, 0]).joint.is_empty()


def test_a_high_and_a_low_are_not_joint():
    report = vx.extremes({"a": VALUES[:, 3], "b": -VALUES[:, 4]}, columns=["a", "b"], tail="both")
    assert 100 not in report.joint["index"]


def test_a_column_without_values_has_no_events_and_a_note():
    report = vx.extremes(FRAME.with_columns(b=np.nan), columns=list("abc"))
    assert report.events["series"].unique(maintain_order=True).to_list() == ["a", "c"]
    assert "All values of 'b' are missing, so no event is listed." in report.notes
    assert report.return_levels(1)["level"].is_null().to_list() == [False, True, False]
    assert report.samples("b")["degree"].null_count() == 600


def test_a_long_table_whose_series_have_their_own_times():
    parts = {"a": FRAME[:300], "b": FRAME[100:], "c": FRAME[::2]}
    long = pl.concat(part.select("day", x=name, name=pl.lit(name)) for name, part in parts.items())
    options = {"every": "1y", "separation": "5d", "tail": "both"}
    alone = pl.concat(
        vx.extremes(part, value=name, **options).events for name, part in parts.items()
    )
    assert_frame_equal(vx.extremes(long, by="name", **options).events, alone)


def test_an_executor_changes_nothing():
    here = vx.extremes(FRAME, columns=list("abcdef"), tail="both")
    with ThreadPoolExecutor(2) as executor:
        shared = vx.extremes(FRAME, columns=list("abcdef"), tail="both", executor=executor)
    for part in ("events", "joint", "thresholds", "comparison", "baselines", "exceedances"):
        assert_frame_equal(getattr(shared, part), getattr(here, part))
    assert_frame_equal(shared.samples("e", "low"), here.samples("e", "low"))


@pytest.mark.parametrize("values_a_block", [10**6, 1300], ids=["whole", "large"])
def test_a_grid_keeps_its_coordinates_and_gets_a_map(words, monkeypatch, values_a_block):
    monkeypatch.setattr("visiplex.inputs.blocks._VALUES_A_BLOCK", values_a_block)
    xarray = pytest.importorskip("xarray")
    coordinates = {"time": DAYS.astype("M8[ns]"), "lat": [10.0, 20.0], "lon": [0.0, 5.0, 10.0]}
    report = vx.extremes(
        xarray.DataArray(VALUES.reshape(600, 2, 3), coordinates, list(coordinates))
    )
    assert report.events["index"].equals(vx.extremes(VALUES, time=DAYS).events["index"])
    for frame in (report.events, report.return_levels(1), report.thresholds, report.baselines):
        assert frame.columns[:3] == ["series", "lat", "lon"]
    assert report.samples(report.series[4])["value"].to_list() == VALUES[:, 4].tolist()
    assert "leading high When each cell" in words(report)


@pytest.mark.slow
def test_the_command_mirrors_the_keywords_and_tables(run, tmp_path):
    FRAME.write_csv(tmp_path / "in.csv")
    options = ("in.csv", "--columns", "a,b,c", "--baseline", "none", "--separation", "3d")
    report = vx.extremes(FRAME, columns=list("abc"), baseline=None, separation="3d")

    def table(*more):
        done = run("extremes", *options, *more)
        assert done.stderr.startswith("6 events stand out from ordinary fluctuation")
        return pl.read_csv(io.StringIO(done.stdout))

    assert table()["p_value"].to_list() == pytest.approx(report.events["p_value"].to_list())
    assert table("--joint")["count"].equals(report.joint["count"])
    levels = report.return_levels([1, 5])["level"].to_list()
    assert table("--return-levels", "1,5")["level"].to_list() == pytest.approx(levels)
    assert "Choose one" in run("extremes", *options, "--joint", "--ranks", status=2).stderr
