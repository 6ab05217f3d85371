"""What the commands write, and what happens when they cannot."""

import csv
import os
import shutil
import subprocess
import sys
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import visiplex as vx
from visiplex.cli.output import deliver


@pytest.fixture
def noise(tmp_path):
    np.save(tmp_path / "noise.npy", np.random.default_rng(0).random(20_000))
    return tmp_path / "noise.npy"


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs a cap on the size of files")
@pytest.mark.parametrize(
    ("output", "unbuffered"), [(None, "1"), (None, ""), ("x.csv", ""), ("x.parquet", "")]
)
def test_a_disk_that_fills_up_is_one_line_and_status_2(noise, output, unbuffered):
    import resource

    with (noise.parent / "shown.csv").open("wb") as shown:
        done = subprocess.run(
            [sys.executable, "-m", "visiplex", "extremes", noise, "--ranks"]
            + (["-o", output] if output else []),
            cwd=noise.parent,
            stdout=shown,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        )
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("visiplex: error: cannot write")
    assert "Traceback" not in done.stderr
    assert {path.name for path in noise.parent.iterdir()} == {"noise.npy", "shown.csv"}


def test_a_read_only_file_is_not_replaced(tmp_path):
    (kept := tmp_path / "kept.csv").write_text("kept")
    kept.chmod(0o444)
    with pytest.raises(vx.InputError, match="read-only"):
        deliver(pl.DataFrame({"a": [1]}), kept)
    assert kept.read_text() == "kept"


@pytest.mark.parametrize("lazy", [False, True])
def test_durations_are_written_as_seconds_and_lists_as_text(tmp_path, lazy):
    frame = pl.DataFrame({"time": [timedelta(minutes=1, milliseconds=5)], "series": [["a", "b"]]})
    deliver(frame.lazy() if lazy else frame, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == 'time,series\n60.005,"a, b"\n'


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_a_formula_however_a_spreadsheet_parts_the_columns(tmp_path, separator):
    names = ["=1+1", " =2+2", "a;=1+1", 'a;"=1+1"', "a\t@b", "a\n-1+1", "\t+1", "a,=1", "^=a$"]
    deliver(pl.DataFrame({"x": "x", "=a;=b": names}), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip(' \t"').startswith(tuple("=+-@"))]
    written = pl.read_csv(tmp_path / "out.csv").to_series(1)
    assert written.str.replace_all("'", "").to_list() == names


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<svg"), ("a.pdf", b"%PDF")]
)
def test_a_figure_is_written_as_an_image(run, noise, name, start):
    run("extremes", noise, "-o", name)
    assert (noise.parent / name).read_bytes().startswith(start)
