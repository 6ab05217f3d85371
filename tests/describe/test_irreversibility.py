import numpy as np
import polars as pl
import pytest
from scipy.signal import lfilter

import visiplex as vx

ROWS = 1000


def filtered(shocks, *weights):
    return lfilter([1], [1, *(-weight for weight in weights)], shocks, axis=0)[-ROWS:]


def normal(random, count):
    return random.normal(size=(ROWS + 300, count))


def walks(random, count):
    return filtered(normal(random, count), 1)


def streamflow(random, count):
    rain = random.exponential(size=(ROWS + 300, count))
    return filtered(rain * (random.random(rain.shape) < 0.1), 0.9)


def logistic(random, count):
    return vx.models.coupled_maps(ROWS, count, 0, seed=random)


def with_gaps(values, random):
    return np.where(random.random(values.shape) < 0.2, np.nan, values)


REVERSIBLE = {
    "noise": lambda r, n: normal(r, n)[:ROWS],
    "walk": walks,
    "exponential of a walk": lambda r, n: np.exp(walks(r, n) / 30),
    "square of a walk": lambda r, n: walks(r, n) ** 2,
    "walk with heavy tails": lambda r, n: r.standard_t(2, (ROWS, n)).cumsum(axis=0),
    "walk in whole steps": lambda r, n: r.integers(-1, 2, (ROWS, n)).cumsum(axis=0),
    "walk with gaps": lambda r, n: with_gaps(walks(r, n), r),
    "AR(1)": lambda r, n: filtered(normal(r, n), 0.9),
    "negative AR(1)": lambda r, n: filtered(normal(r, n), -0.7),
    "square of AR(1)": lambda r, n: filtered(normal(r, n), 0.9) ** 2,
    "clipped AR(1)": lambda r, n: filtered(normal(r, n), 0.7).clip(min=0.5),
    "AR(2) cycle": lambda r, n: filtered(normal(r, n), 1.8, -0.9),
    "season": lambda r, n: 3 * np.sin(np.arange(ROWS) * np.pi / 6)[:, None] + normal(r, n)[:ROWS],
    "counts": lambda r, n: r.poisson(0.5, (ROWS, n)),
}


def rejected(values, **options):
    return (vx.irreversibility(values, surrogates=39, seed=1, **options)["p_value"] <= 0.05).mean()


@pytest.mark.slow
@pytest.mark.parametrize("process", REVERSIBLE)
def test_reversible_series_are_seldom_rejected(process):
    assert rejected(REVERSIBLE[process](np.random.default_rng(0), 1000)) <= 0.08


@pytest.mark.parametrize("process", [streamflow, logistic])
def test_irreversible_series_are_found(process):
    assert rejected(process(np.random.default_rng(0), 200)) >= 0.95


def test_measured_signals_are_irreversible(data):
    laser = np.load(data / "signals" / "santafe_laser.npy").ravel()
    assert vx.irreversibility(laser, seed=0)["p_value"].item() == 0.005


@pytest.mark.parametrize("kind", ["horizontal", "natural"])
@pytest.mark.parametrize("method", ["reversed", "shuffled", "phases", "iaaft"])
def test_the_columns_follow_from_the_surrogates(method, kind):
    random = np.random.default_rng(0)
    values, times = with_gaps(walks(random, 1), random)[:, 0], random.random(ROWS).cumsum()
    others = vx.models.surrogates(values, 19, method, seed=5)
    own, *theirs = vx.features(np.c_[values, others], time=times, kind=kind)["irreversibility"]
    found = vx.irreversibility(values, kind, 19, 5, method=method, time=times)
    assert found.drop("series").row(0, named=True) == pytest.approx(
        {
            "irreversibility": own,
            "chance": np.mean(theirs),
            "excess": own - np.mean(theirs),
            "p_value": (1 + sum(other >= own for other in theirs)) / 20,
        }
    )


@pytest.mark.parametrize("method", ["reversed", "shuffled"])
def test_a_series_has_one_result_in_any_company_and_units(method):
    steps = np.random.default_rng(0).integers(-3, 4, (ROWS, 3)).cumsum(axis=0)
    alone = vx.irreversibility(steps[:, 2], seed=0, method=method).row(0)[1:]
    long = pl.DataFrame({"site": np.repeat(list("abc"), ROWS), "level": steps.T.ravel()})
    for data, by in (
        (steps, None),
        (steps + 2**60, None),
        (steps / 10 + 0.3, None),
        (long, "site"),
    ):
        assert vx.irreversibility(data, by=by, seed=0, method=method).row(2)[1:] == alone


def test_series_that_can_show_nothing():
    frame = {"flat": np.ones(99), "trend": np.arange(99), "few": np.r_[1:7, [np.nan] * 93]}
    assert vx.irreversibility(frame)["p_value"].to_list() == [1, 1, None]


@pytest.mark.parametrize("option", [{"surrogates": 0}, {"method": "aaft"}, {"kind": "vertical"}])
def test_bad_options(option):
    with pytest.raises(vx.InputError, match=f"{next(iter(option))} must be"):
        vx.irreversibility(np.arange(50), **option)


@pytest.mark.slow
def test_the_commands_mirror_the_keywords(run, tmp_path):
    frame = pl.DataFrame(streamflow(np.random.default_rng(0), 2), ["a", "b"])
    frame.write_parquet(tmp_path / "flow.parquet")
    for command, options in (
        ("irreversibility", {"seed": 3, "surrogates": 19, "method": "iaaft", "every": 500}),
        ("features", {"views": "all", "measures": "hurst"}),
    ):
        arguments = (f"--{name}={given}" for name, given in options.items())
        run(command, "flow.parquet", *arguments, "-o", "out.parquet")
        expected = getattr(vx, command)(frame, **options)
        assert pl.read_parquet(tmp_path / "out.parquet").equals(expected)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["features", "irreversibility"])
def test_a_grid_gives_coordinates_a_note_and_a_map(command, run, tmp_path):
    import xarray

    values = streamflow(np.random.default_rng(0), 6).reshape(ROWS, 2, 3)
    values[:, 0, 0] = np.nan
    axes = {"time": np.datetime64("2000-01-01") + np.arange(ROWS), "lat": [5, 6], "lon": [1, 2, 3]}
    field = xarray.DataArray(values, axes, name="flow")
    found = getattr(vx, command)(field)
    assert found.select("lat", "lon").rows() == [(5, 2), (5, 3), (6, 1), (6, 2), (6, 3)]
    alone = getattr(vx, command)(values[:, 1, 2])
    assert found["irreversibility"][-1] == alone["irreversibility"].item()
    field.to_netcdf(tmp_path / "flow.nc")
    assert "1 of 6" in run(command, "flow.nc", "-o", "map.html", "--map", "irreversibility").stderr
    assert "irreversibility" in (tmp_path / "map.html").read_text("utf-8")
