"""Signals, threads, forks, instruction sets and a memory cap."""

import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import visiplex as vx

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and fork")
MARKET = vx.models.market(stocks=4, years=2, seed=0).drop("crisis")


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


BOWL = np.linspace(-1, 1, 2_000_000) ** 2


# Each of these would run for many minutes.
@posix
@pytest.mark.parametrize(
    "call",
    [
        lambda: vx.degrees(BOWL),
        lambda: vx.degrees(BOWL, penetrable=1000),
        lambda: vx.Stream().push(BOWL),
        lambda: vx.features(BOWL[::200]),
        lambda: vx.extremes(BOWL),
        lambda: vx.multiplex(BOWL.reshape(-1, 2), kind="natural"),
        lambda: vx.snapshots(BOWL.reshape(-1, 2), every=10**6, kind="natural"),
    ],
    ids=["degrees", "penetrable", "stream", "features", "extremes", "multiplex", "snapshots"],
)
def test_ctrl_c_stops_a_long_call_and_the_next_one_works(call):
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.4)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert vx.degrees(-BOWL).max() == 2


def test_many_threads_agree():
    expected = [answers(0), answers(1)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(answers, [0, 1] * 4)) == expected * 4


@posix
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_agrees_with_its_parent():
    expected = answers(0)
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply_async(answers, [0]).get(60) == expected
        with pytest.raises(vx.InputError, match="needs two series"):
            children.apply_async(vx.snapshots, [[1, 2]]).get(60)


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
    assert not {"scipy", "plotly", "rustworkx", "jinja2", "rich", "typer", "pandas"} & set(loaded)
