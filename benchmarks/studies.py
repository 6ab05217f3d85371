"""Many series: the finance study, at its usual size and at ten times that."""

import tempfile

import numpy as np
import polars as pl

import visiplex as vx
from benchmarks import peers
from benchmarks.shapes import market
from benchmarks.timing import apart, number, repeated, row, target, targets

ROWS = 2_000_000


def finance(rng, options):
    frame = market(rng, ROWS)
    summary = vx.snapshots(frame).summary
    columns, ends = frame.drop("time").to_numpy().T.copy(), summary["rows"].cum_sum().to_numpy()
    bounds = np.column_stack([np.r_[0, ends[:-1]], ends])
    windows = [columns[:, start:end] for start, end in bounds]
    assert np.allclose(peers.numba_information(columns, bounds), summary["information"])
    for peer in (peers.rusty_information, peers.ts2vg_information):
        assert np.isclose(peer(windows[0]), summary["information"][0])

    targets("The finance study: 35 series of 2,000,000 ticks, in 64 quarters")
    ours = repeated(lambda: vx.snapshots(frame), 5)
    row("`vx.snapshots`, chance included", f"{ours:.2f} s", "", "")
    rusty = repeated(lambda: list(map(peers.rusty_information, windows)), 2)
    target("Against pyrustygraph and `np.bincount`", rusty / ours, "x", 10)
    slow = repeated(lambda: peers.ts2vg_information(windows[1]), 2) * len(windows)
    target("Against ts2vg and scikit-learn, timed on one quarter", slow / ours, "x", 300)
    target(
        "Against parallel numba",
        repeated(lambda: peers.numba_information(columns, bounds)) / ours,
        "x",
        3,
    )
    memory = apart(f"frame = market(rng, {ROWS})", "vx.snapshots(frame)")[1]
    target("Memory beyond the frame", memory / 1e6, " MB", most=200)
    gappy = market(rng, ROWS, missing=0.01)
    target(
        "With 1% of bars missing", repeated(lambda: vx.snapshots(gappy), 5) / ours, "x", most=1.5
    )
    long = frame.unpivot(index="time", variable_name="ticker", value_name="close")
    pivot = repeated(lambda: long.pivot("ticker", index="time", values="close"), 1)
    whole = repeated(lambda: vx.snapshots(long, by="ticker", value="close"), 1)
    target(
        "As a long table, against Polars' pivot and the wide run",
        whole / (pivot + ours),
        "x",
        most=1.3,
    )
    wide = market(rng, 25_000, series=500, quarters=1)
    rusty = repeated(lambda: peers.rusty_information(wide.drop("time").to_numpy().T.copy()), 1)
    target(
        "500 series of 25,000 rows, against pyrustygraph",
        rusty / repeated(lambda: vx.snapshots(wide)),
        "x",
        10,
    )


def scale(rng, options):
    targets("The finance study from Parquet")
    with tempfile.TemporaryDirectory() as folder:
        frame = market(rng, ROWS)
        for part in range(10):
            later = pl.col("time").dt.offset_by(f"{part * 5844}d")
            frame.with_columns(later).write_parquet(f"{folder}/{part}.parquet")
        tenth = apart("", f"vx.snapshots({folder + '/0.parquet'!r})")
        whole = apart("", f"vx.snapshots({folder!r})")
    row(
        "35 × 2,000,000, and 35 × 20,000,000", f"{number(tenth[0])} s, {number(whole[0])} s", "", ""
    )
    target("Ten times the rows", whole[0] / tenth[0], "x", most=12)
    target("Peak memory of the whole process", whole[2] / 1e6, " MB", most=1500)


SUITES = (finance, scale)
