import os
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
import xarray as xr
from polars.testing import assert_frame_equal

import visiplex as vx
from visiplex.inputs import blocks
from visiplex.inputs.calendars import dates_of

LAT, LON = [-10.0, 0.0, 12.5], [100, 110, 120, 130]


def field(rows=240, times=None):
    """Noise with one spike a cell, later from cell to cell. The second cell has no data."""
    values = np.random.default_rng(0).normal(size=(rows, 12)).astype("f4")
    values[20 + 10 * np.arange(12), np.arange(12)] += 12
    values[:, 1] = np.nan
    times = (np.datetime64("1990-01") + np.arange(rows)).astype("M8[s]") if times is None else times
    coords = {"time": times, "lat": LAT, "lon": LON}
    return xr.DataArray(values.reshape(rows, 3, 4), coords, name="tas")


def leaders(report):
    return report.events.unique("series", keep="first", maintain_order=True)


def test_each_cell_is_a_series_with_its_coordinates():
    report = vx.extremes(field())
    expected = [(LAT[c // 4], LON[c % 4], 20 + 10 * c) for c in range(12) if c != 1]
    assert leaders(report).select("lat", "lon", "index").rows() == expected
    assert report.series[:2] == ("lat -10 lon 100", "lat -10 lon 120")
    assert "Cells with no data are left out: 1 of 12." in report.notes
    measured = vx.features(field())
    assert measured.columns[:3] == ["series", "lat", "lon"]
    alone = vx.features(field().values[:, 2, 3])
    assert measured.row(-1)[3:] == alone.row(0)[1:]


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_any_order_of_dimensions_and_any_container_give_the_same(tmp_path, form):
    turned = field().transpose("lat", "time", "lon").expand_dims(height=[2.0])
    turned.to_netcdf(tmp_path / "tas.nc", format=form)
    expected = vx.features(field())
    for data in (turned, turned.to_dataset(), turned.chunk(time=50), tmp_path / "tas.nc"):
        assert_frame_equal(vx.features(data), expected, check_dtypes=False)


def test_the_studies_of_many_series_take_a_field():
    plain = np.delete(field().values.reshape(-1, 12), 1, axis=1)
    study = vx.snapshots(field(), every="10y")
    expected = vx.snapshots(plain, every=120).summary["information"]
    assert np.allclose(study.summary["information"], expected)
    assert {"lat", "lon"} < set(study.drivers.columns)
    assert np.array_equal(vx.multiplex(field()).degrees, vx.multiplex(plain).degrees)
    assert vx.irreversibility(field(), surrogates=9, seed=0).columns[:3] == ["series", "lat", "lon"]


@pytest.mark.parametrize("calendar", ["360_day", "noleap", "all_leap"])
@pytest.mark.parametrize("step", ["6h", "D", "MS", "ME"])
def test_a_model_calendar_gives_the_graph_of_even_steps(calendar, step):
    times = xr.date_range("1603-12-01", periods=480, freq=step, calendar=calendar, use_cftime=True)
    data = field(480, times)
    assert vx.features(data).row(0)[3:] == vx.features(data.values[:, 0, 0]).row(0)[1:]
    dates = dates_of(times.values)[0]
    assert dates.dt.month().to_list() == times.month.tolist()
    assert dates.dt.day().to_list() == list(map(min, times.day, dates.dt.days_in_month()))


def test_the_days_that_february_lacks_share_its_last_one():
    times = xr.date_range("2001-02-28", periods=4, calendar="360_day", use_cftime=True)
    hours = [datetime(2001, 2, 28, hour) for hour in (0, 8, 16)]
    assert dates_of(times.values)[0].to_list() == [*hours, datetime(2001, 3, 1)]


def test_the_solar_record_needs_no_option(data):
    report = vx.extremes(data / "climate" / "tsi.nc")
    assert report.series == ("TSI",)
    assert report.samples()["time"][0] == date(1610, 7, 1)
    assert report.samples().height == 409


def test_stations_keep_their_names_and_a_curved_grid_its_coordinates():
    values = field().values[:, 2]
    coords = {
        "site": list("abcd"),
        "lat": ("site", [1.0, 5, 2, 9]),
        "lon": ("site", [7.0, 1, 3, 4]),
    }
    measured = vx.features(xr.DataArray(values, coords, ("time", "site")), exclude="c")
    assert measured.select("series", "lat").rows() == [("a", 1), ("b", 5), ("d", 9)]
    assert vx.plot_map(measured, "edges").data[0].marker.color.tolist() == list(measured["edges"])
    curved = field().rename(lat="y", lon="x").drop_vars(["y", "x"])
    curved = curved.assign_coords(lat=(("x", "y"), np.arange(12.0).reshape(4, 3)))
    assert vx.features(curved).select("y", "x", "lat").row(1) == (0, 2, 6.0)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: xr.Dataset({"a": field(), "b": field()}), "Choose one of 'a', 'b' with value="),
        (lambda: xr.DataArray(np.ones((30, 4)), dims=("p", "q")), "any of the dimensions 'p', 'q'"),
        (lambda: field() * np.nan, "no cell of the grid"),
    ],
)
@pytest.mark.parametrize("threads", [False, True])
def test_a_doubt_is_a_question(data, message, threads):
    with pytest.raises(vx.InputError, match=message), ThreadPoolExecutor(2) as executor:
        vx.features(data(), executor=executor if threads else None)


def test_a_cut_file_is_refused(tmp_path):
    field().to_netcdf(path := tmp_path / "tas.nc")
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(vx.InputError, match="cannot be read as NetCDF"):
        vx.extremes(path)


@pytest.mark.parametrize("values_each", [100, 700, 2000])
def test_blocks_change_nothing(tmp_path, monkeypatch, values_each):
    field().to_netcdf(path := tmp_path / "tas.nc")
    options = {"exclude": "lat 0 lon 110", "transform": "diff"}
    whole, measured = vx.extremes(path, **options), vx.features(path, **options)
    monkeypatch.setattr(blocks, "_VALUES_A_BLOCK", values_each)
    report = vx.extremes(path, **options)
    assert_frame_equal(report.events, whole.events)
    assert_frame_equal(report.samples("lat 0 lon 120"), whole.samples("lat 0 lon 120"))
    assert report.notes == whole.notes
    assert_frame_equal(vx.features(path, **options), measured)


def test_a_map_puts_each_value_in_its_cell():
    measured = vx.features(field())
    tiles = vx.plot_map(measured, "max_degree").data[0]
    assert (list(tiles.y), list(tiles.x)) == (LAT, LON)
    assert np.array_equal(np.delete(tiles.z.ravel(), 1), measured["max_degree"])
    assert np.isnan(tiles.z[0, 1])
    with pytest.raises(vx.InputError, match="lat and lon"):
        vx.plot_map(pl.DataFrame({"a": [1]}), "a")


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_a_cluster_that_loses_a_worker_gives_the_same(tmp_path, run):
    from distributed import Client, LocalCluster

    field().to_netcdf(path := tmp_path / "tas.nc")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        executor, (victim, _) = client.get_executor(pure=False), client.run(os.getpid).values()
        submit, submitted = executor.submit, []

        def submit_and_kill(*task):
            submitted.append(submit(*task))
            if len(submitted) == 8:
                assert not all(future.done() for future in submitted)
                os.kill(victim, signal.SIGKILL)
            return submitted[-1]

        executor.submit = submit_and_kill
        assert_frame_equal(vx.extremes(path, executor=executor).events, vx.extremes(path).events)
        assert len(submitted) > 8
        run("features", path, "--scheduler", cluster.scheduler_address, "-o", "cells.parquet")
    assert_frame_equal(pl.read_parquet(tmp_path / "cells.parquet"), vx.features(path))
