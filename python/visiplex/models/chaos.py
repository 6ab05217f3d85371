"""The deterministic systems of the two papers. The seed picks the starting state."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import check_choice, check_count, check_number
from visiplex.models.arguments import MOST_VALUES, Seed, check_size, generator


def laser(
    n: int,
    pump: float = 2.42,
    *,
    detuning: float = 0.22,
    injection: float = 60.0,
    seed: Seed = None,
) -> NDArray[np.float64]:
    """Return the intensity |E|² of an optically injected laser: `n` samples, 10 ps apart.

    With time in ns, μ = `pump`, Δν = `detuning` in GHz, P = `injection`, κ = 300 and α = 3:

        dE/dt = κ(1 + iα)(N - 1)E + 2πi·Δν·E + √P        dN/dt = μ - N - N|E|²

    The default emits two or three rogue pulses a µs (100,000 samples). At `pump=2.44` it is
    chaotic without them. The first 200 ns are dropped.
    """
    return _core.laser(
        check_count("n", n, most=MOST_VALUES),
        check_number("pump", pump, 0, 5),
        check_number("detuning", detuning, -20, 20),
        check_number("injection", injection, 0, 1000),
        tuple(generator(seed).uniform(0.5, 1, 2)),
    )


def coupled_maps(
    n: int,
    maps: int = 5,
    coupling: float = 0.05,
    *,
    topology: Literal["ring", "global"] = "ring",
    transient: int = 10_000,
    seed: Seed = None,
) -> NDArray[np.float64]:
    """Return `n` steps of coupled logistic maps, as samples × series.

    With f(x) = 4x(1 - x) and ε = `coupling`, each site becomes (1 - ε)·f(itself) plus ε times
    the mean of f over its two neighbours ("ring") or over all sites ("global"). The first
    `transient` steps are dropped.
    """
    check_choice("topology", topology, ("ring", "global"))
    n, maps = check_count("n", n), check_count("maps", maps, 1, 1_000_000)
    check_size(n, maps)
    return _core.coupled_maps(
        n,
        check_count("transient", transient),
        check_number("coupling", coupling, 0, 1),
        topology == "ring",
        generator(seed).random(maps).tolist(),
    ).reshape(n, maps)
