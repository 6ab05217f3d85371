"""Checks the answers, then times each feature beside its peers. Prints Markdown."""

import argparse
import os
from importlib.metadata import version

import numpy as np

from benchmarks import interfaces, pages, series, studies
from visiplex import _core

SUITES = {
    suite.__name__: suite
    for suite in (
        studies.finance,
        studies.scale,
        series.degrees,
        series.dense,
        series.spellings,
        series.threads,
        series.extremes,
        series.edges,
        series.batches,
        interfaces.interfaces,
        interfaces.start,
        pages.reports,
    )
}

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", help=f"some of {', '.join(SUITES)}; by default all")
parser.add_argument("--data", help="a folder with the real series; see benchmarks/shapes.py")
parser.add_argument("--lengths", type=int, nargs="+", default=[100, 10**4, 10**5, 10**6, 10**7])
parser.add_argument("--seed", type=int, default=2027)
options = parser.parse_args()
if unknown := set(options.suites) - set(SUITES):
    parser.error(f"there is no suite {unknown.pop()!r}")

versions = ", ".join(
    f"{name} {version(name)}" for name in ("pyrustygraph", "ts2vg", "numpy", "polars")
)
print(f"{os.cpu_count()} cores, {_core.instruction_set()}; {versions}")
rng = np.random.default_rng(options.seed)
series.check_answers(rng)
for name in options.suites or SUITES:
    SUITES[name](rng, options)
