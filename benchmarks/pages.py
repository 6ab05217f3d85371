"""The size of reports on ten million values, and the time to write them."""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import visiplex as vx
from benchmarks.timing import row, table


def reports(rng, options):
    noise = rng.normal(size=10_000_000)
    gappy = np.where(np.arange(len(noise)) % 100, noise, np.nan)
    minutes = pl.Series(np.datetime64("2000-01-01", "ms") + 60_000 * np.arange(len(noise)))
    minutes = minutes.dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Paris")
    studies = {
        "Extremes": lambda: vx.extremes(noise),
        "Extremes of both tails, with zoned times and gaps": lambda: vx.extremes(
            gappy, time=minutes, tail="both"
        ),
        "Extremes of each day": lambda: vx.extremes(noise, time=minutes, every="1d", top=3),
        "Horizontal graph": lambda: vx.graph(noise, kind="horizontal"),
        "10,000 windows of 10 series": lambda: vx.snapshots(noise.reshape(-1, 10), every=100),
        "80 windows of 500 series": lambda: vx.snapshots(noise.reshape(-1, 500), every=250),
    }

    table("Reports on 10,000,000 values (target under 8 MB and 3 s)", "Report", "MB", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        for name, study in studies.items():
            result, path, start = study(), Path(folder, "report.html"), time.perf_counter()
            result.write_html(path)
            row(name, f"{path.stat().st_size / 1e6:.1f}", f"{time.perf_counter() - start:.1f}")


SUITES = (reports,)
