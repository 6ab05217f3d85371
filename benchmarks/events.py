"""The extreme-value study."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import visiplex as vx
from benchmarks.shapes import CONVEX
from benchmarks.timing import apart, number, repeated, row, table, target, targets


def extreme_jobs(rng, options):
    targets("`extremes` with all its columns, against `vx.degrees`")
    steps, t = rng.standard_normal((1200, 1500)), np.arange(200_000)
    long = rng.standard_normal(10**6)
    season = 5 * np.sin(2 * np.pi * np.arange(1200) / 12)[:, None]
    jobs = [
        ("1,500 × 1,200, noise", steps, 10),
        ("1,500 × 1,200, walks", steps.cumsum(axis=0), 10),
        ("1,500 × 1,200, seasons", steps + season, 10),
        ("1,000,000, noise", long, 6),
        ("1,000,000, walk", long.cumsum(), 6),
        ("Damped sine, 200,000", np.exp(-5 * t / len(t)) * np.sin(t / 3), 30),
    ]
    for job, values, most in jobs:
        seconds = repeated(lambda values=values: vx.extremes(values).events)
        target(job, seconds / repeated(partial(vx.degrees, values)), "x", most=most)


def extreme_command(rng, options):
    targets("The command on a monthly record, against importing NumPy and Polars")
    with tempfile.TemporaryDirectory() as folder:
        vx.models.warming(147, seed=0).drop("spike").write_csv(file := Path(folder, "warming.csv"))
        command, imports = (
            repeated(
                partial(subprocess.run, [sys.executable, *words], capture_output=True, check=True),
                5,
            )
            for words in (["-m", "visiplex", "extremes", file], ["-c", "import numpy, polars"])
        )
    target("`visiplex extremes`", command / imports, "x", most=1.8)


def extremes(rng, options):
    table(
        "The default `vx.extremes`",
        "Input",
        "n",
        "Seconds",
        "Against `vx.degrees`",
        "Bytes a sample",
    )
    for shape in ("walk", "ticks", "trend", "60% zeros", "constant", "bowl"):
        length = 50_000 if shape in CONVEX else 10**7
        setup = f"values = SHAPES[{shape!r}](rng, {length}); vx.extremes(values[:9000])"
        seconds, memory, _ = apart(setup, "vx.extremes(values).events")
        ratio = seconds / apart(setup, "vx.degrees(values)")[0]
        row(shape, f"{length:,}", number(seconds), f"{number(ratio)}x", round(memory / length))


SUITES = (extreme_jobs, extreme_command, extremes)
