"""Data that is read in parts, here or by workers, gives the result of data in memory."""

import multiprocessing
import os
import pickle
import signal
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster

import visiplex as vx
from markets import LONG, WIDE
from visiplex.inputs import parts

OPTIONS = {"every": "1mo", "period": "1q", "kind": "natural", "measures": ["backbone"]}
EXPECTED = vx.snapshots(WIDE, **OPTIONS)


@pytest.fixture
def reads(monkeypatch):
    """Shrinks the batches, and lists how many rows each read."""
    heights, read = [], parts.Query.read

    def counted(query):
        table = read(query)
        heights.append(table.values.height)
        return table

    monkeypatch.setattr(parts, "_SMALL", 0)
    monkeypatch.setattr(parts.Query, "read", counted)
    monkeypatch.setattr(parts, "_VALUES_A_BATCH", 1000)
    return heights


def assert_expected(study):
    assert study.summary.equals(EXPECTED.summary)
    assert study.pairs.equals(EXPECTED.pairs)


@pytest.mark.parametrize(
    "form",
    ["file", "folder", "lazy", "shuffled", "long", "partitioned", "by year", "indexed", "coded"],
)
def test_a_few_windows_are_read_at_a_time(form, reads, tmp_path):
    data = tmp_path / "prices.parquet"
    if form == "folder":
        for number, part in enumerate(WIDE.iter_slices(90)):
            part.write_parquet(tmp_path / f"part{number}.parquet")
        data = tmp_path
    elif form == "partitioned":
        LONG.write_parquet(tmp_path, partition_by="ticker")
        data = tmp_path
    elif form == "by year":
        WIDE.to_pandas().assign(batch=WIDE["time"].dt.year()).to_parquet(
            tmp_path, partition_cols=["batch"]
        )
        data = tmp_path
    elif form == "indexed":
        WIDE.with_columns(year=pl.col("time").dt.year()).to_pandas().sample(
            frac=1, random_state=0
        ).to_parquet(data)
    elif form == "lazy":
        data = WIDE.lazy()
    else:
        shuffled = pl.concat([WIDE, WIDE[:50]]).sample(fraction=1, shuffle=True, seed=0)
        frames = {"file": WIDE, "shuffled": shuffled, "long": LONG, "coded": WIDE.fill_null(-9999)}
        frames[form].write_parquet(data, row_group_size=100)
    assert_expected(vx.snapshots(data, **OPTIONS))
    assert len(reads) > 5
    assert max(reads) <= 201


@pytest.mark.parametrize("frame", [WIDE, LONG], ids=["wide", "long"])
def test_bars_and_steps_are_read_in_parts(frame, reads):
    options = {"resample": "2d", "transform": "log_return", "every": "1q"}
    found, expected = (vx.snapshots(data, **options) for data in (frame.lazy(), frame))
    assert found.summary.equals(expected.summary)
    assert found.missing == expected.missing
    assert len(reads) > 2


def test_windows_of_rows_are_read_in_parts(reads):
    frame = WIDE.drop("time")
    assert vx.snapshots(frame.lazy(), every=70).summary.equals(
        vx.snapshots(frame, every=70).summary
    )
    assert len(reads) > 5


def test_a_row_with_no_time_is_not_lost(reads):
    undated = WIDE.with_columns(pl.when(pl.int_range(pl.len()) != 700).then("time"))
    with pytest.raises(vx.InputError, match="needs a time"):
        vx.snapshots(undated.lazy())


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("pool", ["thread", "fork", "spawn"])
def test_any_executor(pool, tmp_path):
    if pool not in ["thread", *multiprocessing.get_all_start_methods()]:
        pytest.skip("this system cannot fork")
    WIDE.write_parquet(tmp_path / "prices.parquet")
    executor = (
        ThreadPoolExecutor(2)
        if pool == "thread"
        else ProcessPoolExecutor(2, multiprocessing.get_context(pool))
    )
    with executor:
        for data in (WIDE, tmp_path / "prices.parquet"):
            assert_expected(vx.snapshots(data, executor=executor, **OPTIONS))


def test_a_dask_cluster_that_loses_a_worker(tmp_path, run):
    path, marker = tmp_path / "prices.parquet", tmp_path / "killed"
    WIDE.write_parquet(path)

    def die_once(function, *arguments):
        assert b"Query" in pickle.dumps(arguments), "workers read their own windows"
        if not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
        return function(*arguments)

    class Sabotaged(Executor):
        submitted = 0

        def submit(self, function, *arguments):
            self.submitted += 1
            return (
                inner.submit(die_once, function, *arguments)
                if self.submitted == 9
                else inner.submit(function, *arguments)
            )

    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **addresses) as cluster,
        Client(cluster) as client,
    ):
        inner = client.get_executor()
        assert_expected(vx.snapshots(path, executor=Sabotaged(), **OPTIONS))
        assert marker.exists()
        remote = run("snapshots", path, "--scheduler", cluster.scheduler_address)
    assert np.array_equal(
        pl.read_csv(remote.stdout.encode())["excess"], vx.snapshots(WIDE).summary["excess"]
    )
