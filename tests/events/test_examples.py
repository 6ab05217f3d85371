"""The examples that take the user's file."""

import runpy
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples" / "extremes"


@pytest.mark.parametrize(
    ("name", "file", "event"),
    [("nino", "nino34.long.anom.data", "1972-12"), ("gistemp", "GLB.Ts+dSST.csv", "1990-03")],
)
def test_a_climate_example(data, name, file, event, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [name, str(data / "climate" / file)])
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert event in capsys.readouterr().out
    assert event in (tmp_path / f"{name}.html").read_text(encoding="utf-8")
