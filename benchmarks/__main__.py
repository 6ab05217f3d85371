"""Checks the answers, then times each feature beside its peers. Prints Markdown."""

import argparse
import importlib
import os
import pkgutil
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks import series
from visiplex import _core

SUITES = {
    suite.__name__: suite
    for module in pkgutil.iter_modules([Path(__file__).parent])
    if module.name != "__main__"
    for suite in getattr(importlib.import_module(f"benchmarks.{module.name}"), "SUITES", ())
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
