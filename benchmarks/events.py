"""The extreme-value study."""

from benchmarks.shapes import CONVEX
from benchmarks.timing import apart, number, row, table


def extremes(rng, options):
    title = "The default `vx.extremes` (target on the walk: ≤ 3x the degrees, ≤ 100 bytes)"
    table(title, "Input", "n", "Seconds", "Against `vx.degrees`", "Bytes a sample")
    for shape in ("walk", "ticks", "trend", "60% zeros", "constant", "bowl"):
        length = 50_000 if shape in CONVEX else 10**7
        setup = f"values = SHAPES[{shape!r}](rng, {length}); vx.extremes(values[:9000])"
        seconds, memory, _ = apart(setup, "vx.extremes(values).events")
        ratio = seconds / apart(setup, "vx.degrees(values)")[0]
        row(shape, f"{length:,}", number(seconds), f"{number(ratio)}x", round(memory / length))


SUITES = (extremes,)
