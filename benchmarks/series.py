"""One series: degrees, edges, streams and extremes."""

from functools import partial

import numpy as np
import polars as pl

import visiplex as vx
from benchmarks import peers
from benchmarks.shapes import CONVEX, LONG, SHAPES, USUAL, real_series
from benchmarks.timing import apart, best, capped, number, repeated, row, table, target, targets

KINDS = ("natural", "horizontal")
PEER_LENGTH = 1_000_000


def fresh(rng, shape, length):
    return [SHAPES[shape](rng, length) for _ in range(min(max(500_000 // length, 1), 100))]


def check_answers(rng):
    """pyrustygraph is right on continuous values, and ts2vg on small integers."""
    for kind in KINDS:
        for shape in ("noise", "walk", "trend", "sine", "rough bowl"):
            values = SHAPES[shape](rng, 3000)
            assert (vx.degrees(values, kind=kind) == peers.rusty_degrees(values, kind)).all(), shape
        ticks = SHAPES["ticks"](rng, 3000)
        cents = peers.ts2vg_degrees(np.rint(ticks * 100), kind)
        assert (vx.degrees(ticks, kind=kind) == cents).all()


def compare(inputs, kind):
    """Our nanoseconds a sample, the ratio to the faster peer, and whether it is a lower bound."""
    call, rusty = partial(vx.degrees, kind=kind), partial(peers.rusty_degrees, kind=kind)
    # In turns, since a shared machine has slow spells.
    turns = range(2 if len(inputs[0]) <= 100_000 else 1)
    # A peer takes longer for each sample of a longer series, so its start gives a lower bound.
    starts = [values[:PEER_LENGTH] for values in inputs[:2]]
    ours, theirs = zip(*((best(call, inputs), capped(rusty, starts)) for _ in turns), strict=True)
    ours, (theirs, whole) = min(ours) / len(inputs[0]), min(theirs)
    # ts2vg is timed in full only where its start shows that it may be the faster.
    sample = [values[:3000].copy() for values in inputs[:3]]
    if best(partial(peers.ts2vg_degrees, kind=kind), sample) / len(sample[0]) < theirs:
        theirs, whole = min(
            (theirs, whole), capped(partial(peers.ts2vg_degrees, kind=kind), starts)
        )
    return ours * 1e9, theirs / ours, not whole or len(inputs[0]) > PEER_LENGTH


def cell(nanoseconds, ratio, bounded):
    return f"{number(nanoseconds)} ({'≥' * bounded}{number(ratio)}x)"


def degrees(rng, options):
    found, lengths = {}, options.lengths
    for kind in KINDS:
        table(
            f"{kind.capitalize()} degrees: ns a sample (times the faster peer)",
            "Input",
            *(f"n = {n:,}" for n in lengths),
        )
        for shape in SHAPES:
            for length in lengths:
                if length <= 1_000_000 or shape in LONG:
                    found[kind, shape, length] = compare(fresh(rng, shape, length), kind)
            row(
                shape,
                *(cell(*found[key]) if (key := (kind, shape, n)) in found else "" for n in lengths),
            )
        row(
            "one `np.sum`, the floor",
            *(number(best(np.sum, fresh(rng, "noise", n)) / n * 1e9) for n in lengths),
        )
    table("Real series: ns a sample (times the faster peer)", "Input", "n", *KINDS)
    for name, values in real_series(options.data):
        found |= {(kind, name, len(values)): compare([values] * 3, kind) for kind in KINDS}
        row(name, f"{len(values):,}", *(cell(*found[kind, name, len(values)]) for kind in KINDS))

    def worst(job, least, kinds=KINDS, shapes=None, sizes=range(10_000, 10**9)):
        chosen = [
            k
            for k in found
            if k[0] in kinds and (shapes is None or k[1] in shapes) and k[2] in sizes
        ]
        if not chosen:
            return
        kind, shape, length = min(chosen, key=lambda key: found[key][1])
        target(
            f"{job}: worst is {kind} {shape}, n = {length:,}",
            found[kind, shape, length][1],
            "x",
            least,
        )

    targets("Degrees")
    long = [length for length in lengths if 100_000 <= length <= 1_000_000]
    worst("Natural, each of the five", 10, ["natural"], USUAL, long)
    worst("Horizontal, each of the five", 6, ["horizontal"], USUAL, long)
    worst("Any natural graph", 4, ["natural"])
    worst("Any horizontal graph", 4, ["horizontal"])
    worst("One short call", 1, sizes=[100])
    growth = {
        (kind, shape, length): 10 * found[kind, shape, length][0] / found[shorter][0]
        for kind, shape, length in found
        if (shorter := (kind, shape, length // 10)) in found
        and not (kind == "natural" and shape in CONVEX)
    }
    if growth:
        kind, shape, length = max(growth, key=growth.get)
        job = f"Ten times the input: worst is {kind} {shape}, up to n = {length:,}"
        target(job, growth[kind, shape, length], "x", most=15)


def dense(rng, options):
    """The peers run to the end here, as a start of the bowl says little about the whole."""
    targets("Dense natural graphs")
    for length in (10_000, 20_000):
        values = SHAPES["bowl"](rng, length)
        calls = (
            partial(peer, values, "natural") for peer in (peers.rusty_degrees, peers.ts2vg_degrees)
        )
        theirs = min(repeated(call, 1) for call in calls)
        ratio = theirs / repeated(partial(vx.degrees, values), 20)
        each = vx.degrees(values).mean() / 2
        target(f"Bowl, n = {length:,}, {each:,.0f} edges a sample", ratio, "x", 100)


def spellings(rng, options):
    cases = [(kind, shape) for kind in KINDS for shape in ("ticks", "noise")]
    title = "Other inputs: time against plain float64, n = 1,000,000 (target ≤ 1.5x)"
    table(title, "Input", *map(" ".join, cases))
    ratios = {}
    for kind, shape in cases:
        values = SHAPES[shape](rng, 1_000_000)
        for name, arguments in spelled(rng, values).items():
            calls = [partial(vx.degrees, *given, kind=kind) for given in (arguments, [values])]
            other, plain = np.min([[repeated(call) for call in calls] for _ in range(3)], axis=0)
            ratios.setdefault(name, []).append(f"{other / plain:.2f}x")
    for name, cells in ratios.items():
        row(name, *cells)


def spelled(rng, values):
    """Much the same series in other forms, as arguments of `vx.degrees`."""
    length = len(values)
    cents, steps = np.rint(values * 100).astype(int), rng.integers(1, 4, length).cumsum()
    dates, nanoseconds = (steps * 10**9).astype("M8[ns]"), rng.integers(1, 10**10, length).cumsum()
    gappy = {share: np.where(rng.random(length) < share, np.nan, values) for share in (0.01, 0.3)}
    return {
        "float32": [values.astype("f4")],
        "int64": [cents],
        "int32": [cents.astype("i4")],
        "1% gaps": [gappy[0.01]],
        "30% gaps": [gappy[0.3]],
        "even times": [values, np.arange(length) * 60],
        "uneven whole times": [values, steps],
        "uneven float times": [values, 1850 + steps / 365],
        "uneven datetimes": [values, dates],
        "int64 at uneven seconds": [cents, dates],
        "int64 at uneven nanoseconds": [cents, nanoseconds],
        "ten columns, Fortran order": [values.reshape(10, -1).T],
        "ten columns, C order": [values.reshape(10, -1).T.copy()],
        "Polars column": [pl.Series(values)],
        "Polars column, 1% nulls": [pl.Series(gappy[0.01], nan_to_null=True)],
    }


def threads(rng, options):
    table("Threads and instruction sets: ns a sample, walk of 10,000,000", "Setup", *KINDS)
    walk, times = 'values = SHAPES["walk"](rng, 10**7); vx.degrees(values[:10**5])', {}
    for name, environment in {
        "two threads": {"RAYON_NUM_THREADS": "2"},
        "one thread": {"RAYON_NUM_THREADS": "1"},
        "one thread, AVX2": {"RAYON_NUM_THREADS": "1", "VISIPLEX_SIMD": "avx2"},
        "one thread, SSE2": {"RAYON_NUM_THREADS": "1", "VISIPLEX_SIMD": "sse2"},
    }.items():
        times[name] = [
            min(apart(walk, f"vx.degrees(values, kind={k!r})", **environment) for _ in range(2))
            for k in KINDS
        ]
        row(name, *(number(seconds * 100) for seconds, _, _ in times[name]))
    targets("A series of 10,000,000")
    for kind, two, one in zip(KINDS, times["two threads"], times["one thread"], strict=True):
        target(f"Two threads against one, {kind}", one[0] / two[0], "x", 1.6)
        target(f"Bytes a sample, {kind}", two[1] / 1e7, "", most=40)
    for shape in ("heavy tails", "one outlier"):
        memory = apart(f"values = SHAPES[{shape!r}](rng, 10**7)", "vx.degrees(values)")[1]
        target(f"Bytes a sample, natural {shape}", memory / 1e7, "", most=40)


def edges(rng, options):
    targets("Edges")
    for kind in KINDS:
        ratios = {}
        for shape in USUAL:
            inputs = fresh(rng, shape, 100_000)
            ratios[shape] = best(peers.RUSTY[kind], inputs) / best(
                partial(vx.graph, kind=kind), inputs
            )
        shape = min(ratios, key=ratios.get)
        target(
            f"Edges against pyrustygraph, {kind}: worst of five is {shape}", ratios[shape], "x", 2
        )
        inputs = fresh(rng, "noise", 100_000)
        theirs = best(
            peers.TS2VG[kind](directed="top_to_bottom", weighted="distance").build, inputs
        )
        ours = best(
            partial(vx.graph, kind=kind, directed="top_to_bottom", weight="distance"), inputs
        )
        target(f"Weighted and directed against ts2vg, {kind}", theirs / ours, "x", 10)
        times = {}
        for length in (10_000, 100_000):
            inputs = fresh(rng, "noise", length)
            times[length] = best(partial(vx.degrees, kind=kind, penetrable=2), inputs)
            theirs, whole = capped(
                partial(peers.ts2vg_degrees, kind=kind, penetrable_limit=2), inputs[:1]
            )
            job = f"`penetrable=2` against ts2vg, {kind}, n = {length:,}" + ", a lower bound" * (
                not whole
            )
            target(job, theirs * length / times[length], "x", 50)
        target(
            f"The same, {kind}: ten times the input", times[100_000] / times[10_000], "x", most=15
        )


def batches(rng, options):
    targets("Many short series, and streams")
    block = rng.normal(size=(100_000, 200))
    frame = pl.DataFrame({"group": np.arange(10**6) // 100, "value": block[:5000].ravel()})
    for kind in KINDS:
        loop = repeated(partial(peers.rusty_loop, block[:20_000], kind), 2) * 5
        ours = repeated(partial(vx.degrees, block.T, kind=kind))
        target(f"100,000 series of 200 against a pyrustygraph loop, {kind}", loop / ours, "x", 10)
        groups = block[:5000].reshape(-1, 100)
        loop = repeated(partial(peers.rusty_loop, groups, kind))
        over = partial(frame.select, pl.col("value").vx.degree(kind=kind).over("group"))
        target(
            f"`.over` with 10,000 groups of 100 against the same, {kind}",
            loop / repeated(over),
            "x",
            1,
        )
    samples = rng.normal(size=200_000).tolist()
    single = repeated(lambda: list(map(vx.Stream().push, samples)), 2)
    target("`Stream.push` of one sample", single / len(samples) * 1e6, " µs", most=3)
    setup = "values = rng.normal(size=(200, 10_000)); vx.degrees(values[0])"
    calls = ("list(map(vx.Stream().push, values))", "vx.degrees(values.ravel())")
    streamed, whole = (apart(setup, call, RAYON_NUM_THREADS="1")[0] for call in calls)
    target("Pushes of 10,000 against `vx.degrees`, one thread", streamed / whole, "x", most=2)


SUITES = (degrees, dense, spellings, threads, edges, batches)
