"""Many series: the finance study, rolling windows, and very many layers or windows."""

import numpy as np

import visiplex as vx
from benchmarks import peers
from benchmarks.shapes import market
from benchmarks.timing import apart, repeated, row, target, targets

ROWS = 2_000_000


def finance(rng, options):
    frame = market(rng, ROWS)
    summary = vx.snapshots(frame).summary
    columns, ends = frame.drop("time").to_numpy().T.copy(), summary["rows"].cum_sum().to_numpy()
    bounds = np.column_stack([np.r_[0, ends[:-1]], ends])
    quarters = [columns[:, start:end] for start, end in bounds]
    assert np.allclose(peers.numba_information(columns, bounds), summary["information"])
    for peer in (peers.rusty_information, peers.ts2vg_information):
        assert np.isclose(peer(quarters[0]), summary["information"][0])

    targets("The finance study: 35 series of 2,000,000 ticks, in 64 quarters")
    ours = repeated(lambda: vx.snapshots(frame), 5)
    row("`vx.snapshots`, with chance, intervals and p-values", f"{ours:.2f} s", "", "")
    rusty = repeated(lambda: list(map(peers.rusty_information, quarters)), 2)
    target("Against pyrustygraph and `np.bincount`", rusty / ours, "x", 20)
    slow = repeated(lambda: peers.ts2vg_information(quarters[1]), 2) * len(quarters)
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
    wide = market(rng, 25_000, series=500, quarters=1)
    rusty = repeated(lambda: peers.rusty_information(wide.drop("time").to_numpy().T.copy()), 1)
    target(
        "500 series of 25,000 rows, against pyrustygraph",
        rusty / repeated(lambda: vx.snapshots(wide)),
        "x",
        10,
    )


def windows(rng, options):
    targets("Many windows, and many series")
    values = rng.normal(size=(63 + 99, 500)).cumsum(axis=0)
    study = repeated(lambda: vx.snapshots(values, every=1, period=63))
    count = vx.snapshots(values, every=1, period=63).summary["excess"].count()
    pearson = repeated(lambda: [np.corrcoef(values[k : k + 63].T) for k in range(100)]) / 100
    job = "Rolling windows of 63 rows over 500 series, against `np.corrcoef`"
    target(job, study / count / pearson, "x", most=8)
    values = rng.normal(size=(20 * 50_000, 2))
    short, long = (
        repeated(lambda smooth=smooth: vx.snapshots(values, every=20, smooth=smooth), 2)
        for smooth in (4, 50_000)
    )
    target("`smooth=` over all of 50,000 windows, against the default", long / short, "x", most=1.2)
    setup = "values = rng.normal(size=(250, 5000)).cumsum(axis=0)"
    peak = apart(setup, "vx.snapshots(values, every=250)")[2]
    target("Peak memory of the process, 5,000 series of 250 rows", peak / 1e6, " MB", most=400)


SUITES = (finance, windows)
