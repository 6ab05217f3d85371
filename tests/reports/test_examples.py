"""The examples of the multiplex paper, at a small size."""

import runpy
from pathlib import Path

import polars as pl
import pytest

import visiplex as vx

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples" / "multiplex"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)

    def run_example(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *arguments])
        variables = runpy.run_path(str(EXAMPLES / f"{name}.py"))
        assert (tmp_path / f"{name}.html").is_file()
        return variables

    return run_example


def test_neighbours_on_the_ring_share_most(run):
    row = run("figure2", "--runs", "1", "--steps", "4000")["ring"].row(10, named=True)
    assert row["coupling"] == 0.1
    assert row["neighbours"] > 1.5 * row["others"]


def test_weak_coupling_gives_a_chain(run):
    summary = run("figure3", "--maps", "20")["summary"]
    assert summary.select("coupling", "K", "L", "C").row(0) == (0.05, 19, 7, 0)


def test_excess_is_set_beside_the_usual_measures(tmp_path, monkeypatch):
    prices = vx.models.market(stocks=6, years=3, bars=10, seed=0)
    prices.drop("crisis").write_parquet(tmp_path / "prices.parquet")
    vix = prices.group_by(date=pl.col("time").dt.date()).agg(close=20 + 20 * pl.mean("crisis"))
    vix.write_csv(tmp_path / "vix.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["comparison", "prices.parquet", "vix.csv", "--every", "1mo"])
    found = runpy.run_path(str(EXAMPLES / "comparison.py"))["table"].rows_by_key(
        "measure", named=True, unique=True
    )
    assert found["excess"]["with the VIX"] > 0.6
    assert (
        found["excess"]["level with bad prints"] > 0.8 > found["Pearson"]["level with bad prints"]
    )


def test_the_crises_of_a_price_file_lead(run, capsys):
    market = vx.models.market(stocks=6, bars=10, seed=0)
    market.drop("crisis").write_parquet("prices.parquet")
    crises = market.filter("crisis").select(pl.col("time").dt.truncate("1q")).to_series()
    assert set(run("figure4", "prices.parquet")["tense"]["start"]) < set(crises)
    with pytest.raises(SystemExit):
        run("figure4", "prices.parquet", "--every", "1y")
    assert "needs 6 windows, and there are 5" in capsys.readouterr().err
