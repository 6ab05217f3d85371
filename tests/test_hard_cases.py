"""Signals, threads, forks, instruction sets and a memory cap."""

import multiprocessing
import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

import visiplex as vx

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and fork")
MARKET = vx.models.market(stocks=4, years=2, seed=0).drop("crisis")
SCANNABLE = MARKET.rechunk().lazy()
CHUNKED = pl.concat(list(MARKET.iter_slices(997)), rechunk=False)


def python(script, **environment):
    script = "import numpy as np, visiplex as vx\n" + textwrap.dedent(script)
    done = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        env=os.environ | environment,
        timeout=60,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def answers(seed):
    values = np.random.default_rng(seed).normal(size=60_000).cumsum().round(1)
    return [
        vx.degrees(values).tolist(),
        vx.graph(values, kind="horizontal").edges.tolist(),
        vx.multiplex(values.reshape(-1, 4)).mean_information(),
        vx.features(values.reshape(-1, 20)).rows(),
        vx.snapshots(MARKET).summary.rows(),
        vx.extremes(values).events.rows(),
    ]


# Each of these would run for many minutes.
ENDLESS = {
    "degrees": "vx.degrees(bowl, penetrable=1000)",
    "stream": "vx.Stream(penetrable=1).push(bowl)",
    "features": "vx.features(bowl[::200], penetrable=1)",
    "extremes": "vx.extremes(bowl, baseline=None)",
    "multiplex": "vx.multiplex(bowl.reshape(-1, 2), kind='natural')",
    "snapshots": "vx.snapshots(bowl.reshape(-1, 2), every=10**6, kind='natural')",
    "over": "groups.select(degree.over('group'))",
    "streaming": "groups.lazy().select(degree).collect(engine='streaming')",
    "centrality": "vx.extremes(noise, rank_by='betweenness')",
}


@posix
@pytest.mark.slow
@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS)
def test_ctrl_c_stops_a_long_call_within_a_second_and_the_next_one_works(call):
    shown = python(f"""
        import os, signal, threading, time, polars as pl
        bowl, noise = np.linspace(-1, 1, 2_000_000) ** 2, np.random.default_rng(0).random(50_000)
        groups = pl.DataFrame({{"group": np.arange(len(bowl)) % 4, "value": bowl}})
        degree = pl.col("value").vx.degree(penetrable=1)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # as a notebook does
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        pressed = time.monotonic() + 0.5
        try:
            {call}
        except KeyboardInterrupt:
            print(time.monotonic() - pressed, vx.degrees(-bowl).max())
    """)
    delay, degree = map(float, shown.split())
    assert delay < 1
    assert degree == 2


@pytest.mark.slow
def test_many_threads_agree():
    expected = [answers(0), answers(1)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(answers, [0, 1] * 4)) == expected * 4


def assert_works_in_a_forked_child(function, *arguments):
    expected = function(*arguments)
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply_async(function, arguments).get(60) == expected


def parts_of_results(folder):
    study, report = vx.snapshots(MARKET), vx.extremes(MARKET, value="SIM01")
    graph = vx.graph(MARKET["SIM01"].to_numpy()[:50])
    report.write_html(folder / "report.html")
    return [
        study.pairs.rows(),
        report.ranks.rows(),
        list(graph.to_networkx().edges),
        [repr(study), repr(report), repr(graph)],
        (folder / "report.html").read_text("utf-8"),
    ]


def large_frames(folder):
    """Polars hands only larger jobs to its threads."""
    return [
        vx.snapshots(CHUNKED).summary.rows(),
        vx.features(SCANNABLE).rows(),
        vx.read(folder / "market.csv").shape,
    ]


def dated_arrays():
    values, days = MARKET["SIM01"].to_numpy()[:500], np.datetime64("2020-01-01") + np.arange(500)
    return [
        vx.degrees(values, times, max_span=span).tolist()
        for times in (days, days.astype("M8[s]"), np.datetime64("2020-01") + np.arange(500))
        for span in (None, "3d")
    ]


@posix
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_agrees_with_its_parent(tmp_path):
    MARKET.write_csv(tmp_path / "market.csv")
    assert_works_in_a_forked_child(answers, 0)
    assert_works_in_a_forked_child(parts_of_results, tmp_path)
    assert_works_in_a_forked_child(large_frames, tmp_path)
    assert_works_in_a_forked_child(dated_arrays)
    with multiprocessing.get_context("fork").Pool(1) as children:
        (frame,) = children.map_async(vx.read, [tmp_path / "market.csv"]).get(60)
        assert frame.shape == MARKET.shape
        with pytest.raises(vx.InputError, match="needs two series"):
            children.apply_async(vx.snapshots, [[1, 2]]).get(60)


@posix
@pytest.mark.slow
@pytest.mark.parametrize(
    "call",
    [
        "vx.degrees(values, days.astype(str).tolist())",
        "vx.degrees(values, pd.DatetimeIndex(days).tz_localize('Europe/Berlin'), max_span='3d')",
        "vx.graph(values, pl.Series(days), max_span='1mo').nodes",
        "vx.Stream().push(values, pl.Series(days))",
        "vx.degrees(frame)",
        "vx.features(chunked.lazy())",
        "vx.models.market(stocks=2, years=1), vx.models.warming()",
        "vx.irreversibility(values)",
        "vx.plot_map(frame.rename({'a': 'lat', 'b': 'lon'}), 'lat')",
    ],
)
def test_in_a_forked_child_anything_else_works_or_names_spawn(call):
    shown = python(f"""
        import os, signal, pandas as pd, polars as pl
        values, days = np.random.default_rng(0).random(9000), np.arange(9000).astype("M8[D]")
        frame = pl.DataFrame({{"a": values, "b": np.arange(9000)}}).sort("a")
        chunked = pl.concat([frame, frame], rechunk=False)
        if os.fork():
            raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
        signal.alarm(20)
        try:
            {call}
            print("works", flush=True)
        except RuntimeError as error:
            print(error, flush=True)
        os._exit(0)
    """)
    assert shown == "works\n" or '"spawn"' in shown


@posix
@pytest.mark.slow
def test_a_child_may_import_the_package_after_the_fork():
    script = """
        import os, signal, numpy as np, polars as pl
        frame = pl.DataFrame({"a": np.random.default_rng(0).random(100_000)}).sort("a")
        if os.fork():
            raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
        signal.alarm(20)
        import visiplex as vx
        os._exit(vx.extremes(frame).ranks.height != frame.height)
    """
    assert subprocess.run([sys.executable, "-c", textwrap.dedent(script)]).returncode == 0


@pytest.mark.slow
def test_every_thread_count_and_instruction_set_agrees():
    script = """
        import hashlib, pickle
        values = np.random.default_rng(0).normal(size=200_000).cumsum()
        kinds = ("natural", "horizontal")
        found = [vx.degrees(v, kind=k) for v in (values, values.round(1)) for k in kinds]
        found.append(vx.multiplex(values.reshape(-1, 40)).mutual_information())
        print(hashlib.sha256(pickle.dumps(found)).hexdigest())
    """
    setups = [("1", "sse2"), ("2", "sse4.2"), ("3", "avx2"), ("5", "")]
    assert len({python(script, RAYON_NUM_THREADS=n, VISIPLEX_SIMD=simd) for n, simd in setups}) == 1


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_past_a_limit_the_answer_is_a_refusal_under_a_memory_cap():
    shown = python("""
        import resource
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
        endless, bowl = np.broadcast_to(0.0, 3 * 10**9), np.linspace(-1, 1, 10**6) ** 2
        years = np.array(["2000", "2020"], "M8[ms]")
        for call in (
            lambda: vx.degrees(endless),
            lambda: vx.extremes(endless),
            lambda: vx.graph(bowl),
            lambda: vx.features(bowl),
            lambda: vx.multiplex(np.zeros((30, 100_000))),
            lambda: vx.snapshots(np.zeros((2, 2)), time=years, every="1s"),
            lambda: vx.extremes(bowl, rank_by="betweenness"),
            lambda: vx.degrees(bowl, penetrable=10**6),
            lambda: vx.degrees(endless[: 10**9]),
            lambda: vx.degrees(endless[: 3 * 10**8]),
        ):
            try:
                call()
            except (vx.InputError, MemoryError) as error:
                print("InputError" if isinstance(error, vx.InputError) else "MemoryError")
    """)
    assert shown.split() == ["InputError"] * 8 + ["MemoryError"] * 2


def test_importing_loads_no_heavy_library():
    loaded = python("import sys; print(*sys.modules)").split()
    assert not {"scipy", "plotly", "rustworkx", "jinja2", "rich", "click", "pandas"} & set(loaded)
