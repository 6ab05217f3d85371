"""Times a call, measures its memory, and prints rows of Markdown."""

import os
import subprocess
import sys
import textwrap
import time

BUDGET = 0.4  # seconds for the repeats of one measurement


def best(call, inputs, least=2):
    """The shortest time of `call` over the inputs. No input comes twice unless they run out."""
    times, inputs = [], list(inputs)
    while len(times) < least or (sum(times) < BUDGET and len(times) < len(inputs)):
        given = inputs[len(times) % len(inputs)]
        start = time.perf_counter()
        call(given)
        times.append(time.perf_counter() - start)
    return min(times)


def repeated(call, times=3):
    return best(lambda _: call(), [None], times)


def capped(call, inputs):
    """A peer's seconds a sample, and whether it got through whole inputs.

    A slow peer is timed on the longest start of the input that takes it about a second. Its time
    a sample only grows with the length, so the ratio is then a lower bound.
    """
    length, size = len(inputs[0]), min(len(inputs[0]), 3000)
    while size < length:
        spent = best(call, [inputs[0][:size].copy()], least=1)
        if spent > 0.5:
            return spent / size, False
        size = min(3 * size, length)
    return best(call, inputs, least=1 + (length <= 100_000)) / length, True


def apart(setup, call, **environment):
    """The seconds of a call in a fresh process, the bytes it adds at its peak, and that peak."""
    script = f"""
import re, time, numpy as np, polars as pl, visiplex as vx
from pathlib import Path
from benchmarks.shapes import SHAPES, market
def resident(field):
    return 1024 * int(re.search(field + r":\\s+(\\d+)", Path("/proc/self/status").read_text())[1])
rng = np.random.default_rng(7)
{textwrap.dedent(setup)}
Path("/proc/self/clear_refs").write_text("5")
before, start = resident("VmRSS"), time.perf_counter()
{call}
print(time.perf_counter() - start, resident("VmHWM") - before, resident("VmHWM"))
"""
    shown = subprocess.check_output([sys.executable, "-c", script], env=os.environ | environment)
    return tuple(map(float, shown.split()))


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def target(job, found, unit, least=None, most=None):
    """A row that sets a figure beside its target."""
    met = found >= least if most is None else found <= most
    wanted = f"≥ {least:,}" if most is None else f"≤ {most:,}"
    row(job, number(found) + unit, wanted + unit, "met" if met else "**missed**")


def targets(title):
    table(title, "Job", "Measured", "Target", "")
