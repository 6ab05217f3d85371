"""A lack of memory is an error, and Ctrl-C is heard."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")]


def python(script):
    opening = "import numpy as np, visiplex as vx\nrandom = np.random.default_rng(0)\n"
    command = [sys.executable, "-c", opening + textwrap.dedent(script)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout


@pytest.mark.parametrize(
    ("setup", "call"),
    [
        ("layers = vx.multiplex(random.random((2_000_000, 2)))", "layers.edge_overlap()"),
        ("values = random.random((300_000, 8))", "vx.snapshots(values, every=1, period=20)"),
    ],
)
def test_a_cap_on_memory_gives_an_error(setup, call):
    shown = python(f"""
        import re, resource
        vx.snapshots(random.random((50_000, 8)), every=500)  # starts the threads
        {setup}
        used = 1024 * int(re.search(r"VmData:\\s+(\\d+)", open("/proc/self/status").read())[1])
        resource.setrlimit(resource.RLIMIT_DATA, (used + 40_000_000,) * 2)
        try:
            {call}
        except MemoryError:
            print("refused")
    """)
    assert shown == "refused\n"


def test_ctrl_c_stops_a_spanning_tree():
    shown = python("""
        import os, signal, threading, time
        graph = vx.multiplex(random.random((30, 2000))).layer_graph()
        sent = []
        stop = lambda: (sent.append(time.process_time()), os.kill(os.getpid(), signal.SIGINT))
        threading.Timer(0.05, stop).start()
        try:
            while True:
                graph.spanning_tree()
        except KeyboardInterrupt:
            print(time.process_time() - sent[0] < 1)
    """)
    assert shown == "True\n"
