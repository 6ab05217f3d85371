from ._types import _Floats

def laser(
    n: int, pump: float, detuning: float, injection: float, field: tuple[float, float]
) -> _Floats: ...
def coupled_maps(
    n: int, transient: int, coupling: float, ring: bool, sites: list[float]
) -> _Floats: ...
