"""The examples of features score what the manual says, and coupled maps give their known values."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import visiplex as vx

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[1] / "examples" / "features"


@pytest.mark.parametrize(("name", "accuracy"), [("phases", 0.89), ("chaos_or_noise", 0.89)])
def test_the_score_of_a_classifier(name, accuracy, capsys):
    found = runpy.run_path(str(EXAMPLES / f"{name}.py"))["accuracy"]
    # Chaotic orbits follow the platform's rounding, so another one may draw other records.
    assert found == pytest.approx(accuracy, abs=0.06)
    assert f"Accuracy {found:.2f}" in capsys.readouterr().out


# From a separate, naive implementation. On periodic orbits, rounding decides the ties.
@pytest.mark.parametrize(
    ("coupling", "information", "overlap", "periodic"),
    [
        (0.0, 0.0145, 0.4225, False),
        (0.02, 0.0158, 0.4419, False),
        (0.05, 0.0224, 0.45, False),
        (0.1, 0.0319, 0.4591, False),
        (0.15, 0.07, 0.48, False),
        (0.17, 0.81, 0.49, True),
        (0.2, 0.061, 0.499, False),
        (0.25, 0.131, 0.544, False),
        (0.3, 0.58, 0.64, False),
        (0.37, 0.95, 0.586, False),
        (0.5, 0.69, 0.73, False),
    ],
)
def test_five_maps_on_a_ring(coupling, information, overlap, periodic):
    runs = [vx.multiplex(vx.models.coupled_maps(2**14, 5, coupling, seed=s)) for s in range(10)]
    found = np.mean([(run.mean_information(), run.edge_overlap()) for run in runs], axis=0)
    assert found[0] == pytest.approx(information, rel=0.1 if periodic else 0.05)
    assert found[1] == pytest.approx(overlap, abs=0.03 if periodic else 0.01)
