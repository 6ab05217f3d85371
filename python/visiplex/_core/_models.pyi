import numpy as np
from numpy.typing import NDArray

from ._types import _Floats

def laser(
    n: int, pump: float, detuning: float, injection: float, field: tuple[float, float]
) -> _Floats: ...
def coupled_maps(
    n: int, transient: int, coupling: float, ring: bool, sites: list[float]
) -> _Floats: ...
def reverse_excursions(values: _Floats, seeds: NDArray[np.uint64], out: _Floats) -> None: ...
