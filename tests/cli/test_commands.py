import os
import re
import subprocess
import sys
from contextlib import suppress

import numpy as np
import polars as pl
import pytest

import visiplex as vx

pytestmark = pytest.mark.slow
MARKET = vx.models.market(stocks=3, years=1, bars=1, seed=0).drop("crisis")


@pytest.fixture
def prices(tmp_path):
    MARKET.write_csv(tmp_path / "prices.csv")
    return tmp_path / "prices.csv"


def table(done):
    return pl.read_csv(done.stdout.encode())


def on_terminal(*arguments):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "visiplex", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=theirs, stderr=theirs, env=os.environ | {"COLUMNS": "80"}
    ):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as screen, suppress(OSError):  # Linux ends with EIO
            while more := screen.read(4096):
                shown += more
    return shown.decode()


def test_the_demo_says_that_it_is_simulated_and_writes_both_reports(run, tmp_path):
    shown = run("demo").stdout
    assert "simulated market" in shown
    assert "simulated warming record" in shown
    for name in ("snapshots", "extremes"):
        assert "simulated" in (tmp_path / f"visiplex-demo/{name}.html").read_text("utf-8")[:5000]


def test_help_has_an_example_for_each_command(run):
    assert run("--version").stdout == f"visiplex {vx.__version__}\n"
    for command in ("demo", "snapshots", "extremes", "graph", "features"):
        assert (
            f"Example: visiplex {command}"
            in run(command, "--help", env=os.environ | {"NO_COLOR": "1"}).stdout
        )


def test_a_pipe_gets_the_csv_of_the_python_result(run, prices):
    found = table(
        run(
            "snapshots", "-", "--every", "1mo", "--columns", "SIM01,SIM03", input=prices.read_text()
        )
    )
    expected = vx.snapshots(MARKET, every="1mo", columns=["SIM01", "SIM03"]).summary
    assert found.drop("start", "end").equals(expected.drop("start", "end"))
    found = table(run("extremes", prices, "--value", "SIM02", "--tail", "low", "--top", "3"))
    assert found["index"].equals(
        vx.extremes(MARKET, value="SIM02", tail="low", top=3).events["index"]
    )
    found = table(run("features", prices, "--max-span", "5", "--missing", "-1"))
    assert found.equals(vx.features(MARKET, max_span=5))


def test_graph_gives_edges_degrees_or_their_distribution(run, prices):
    graph = vx.graph(MARKET["SIM01"], MARKET["time"], penetrable=1)
    command = ("graph", prices, "--value", "sim01", "--penetrable", "1", "--show")
    assert np.array_equal(table(run(*command, "edges")).select("source", "target"), graph.edges)
    assert np.array_equal(table(run(*command, "degrees"))["degree"], graph.degrees)
    assert table(run(*command, "distribution")).equals(graph.degree_distribution())


def test_the_real_files_need_no_options(run, data):
    assert table(run("extremes", data / "climate/GLB.Ts+dSST.csv"))["time"][0] == "1990-03-01"
    nino = run("extremes", data / "climate/nino34.long.anom.data")
    assert table(nino)["degree"][0] == 89
    assert "5 values" in nino.stderr
    assert table(run("extremes", data / "exports/nasdaq_AAPL.csv"))["series"][0] == "Close/Last"
    assert table(run("snapshots", data / "exports/yfinance_multiheader.csv"))["layers"].min() == 5
    assert table(run("snapshots", data / "exports/long_djia_2017.csv"))["layers"].min() == 31
    vix = table(run("extremes", data / "markets/vix-daily.csv", "--value", "CLOSE"))
    assert vix["time"][:2].to_list() == ["2020-03-16", "2008-10-27"]


def test_a_terminal_shows_six_decimals(data):
    shown = on_terminal("snapshots", data / "markets/us13_minute_2019_2020.parquet")
    assert re.search(
        r"(?s)0\.040301.*0\.031366.*0\.031436.*0\.020767.*0\.051397.*0\.055660.*0\.039464.*0\.032951",
        shown,
    )


def test_names_stay_text(run, tmp_path):
    MARKET.rename({"SIM01": "=1+1", "SIM02": "[bold]x", "SIM03": "\x1b]0;y"}).write_parquet(
        tmp_path / "odd.parquet"
    )
    run("snapshots", "odd.parquet", "--pairs", "-o", "pairs.csv")
    assert pl.read_csv(tmp_path / "pairs.csv")["b"][0] == "'=1+1"
    run("snapshots", "odd.parquet", "--pairs", "-o", "pairs.parquet")
    assert pl.read_parquet(tmp_path / "pairs.parquet")["b"][0] == "=1+1"
    shown = on_terminal("snapshots", tmp_path / "odd.parquet", "--pairs")
    assert "[bold]x" in shown
    assert "\x1b]0;y" not in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["extremes", "absent.csv"], "absent.csv"),
        (["extremes", "prices.csv"], "Choose with --value."),
        (["snapshots", "prices.csv", "--every", "1d"], "--min-rows 12"),
        (["snapshots", "prices.csv", "--kind", "tall"], "--kind"),
        (["snapshots", "prices.csv", "--colour"], "--colour"),
        (["snapshots", "prices.csv", "-o", "./prices.csv"], "is the input"),
        (["snapshots", "prices.csv", "-o", "result.txt"], "must end in"),
        (["snapshots", "prices.csv", "--every", "1d", "-o", "result.csv"], "no two"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(run, prices, arguments, message):
    done = run(*arguments, status=2)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert list(prices.parent.iterdir()) == [prices]
    assert prices.read_text() == MARKET.write_csv()


def test_a_closed_pipe_ends_quietly(tmp_path):
    np.save(tmp_path / "noise.npy", np.random.default_rng(0).random(100_000))
    command = [sys.executable, "-m", "visiplex", "graph", tmp_path / "noise.npy"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"source,target")
        process.stdout.close()
        assert process.stderr.read().count(b"\n") == 1
    assert process.returncode == 0
