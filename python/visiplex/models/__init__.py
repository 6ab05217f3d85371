"""Simulated series. The same `seed` gives the same series, and no seed gives a fresh one."""

from visiplex.models.chaos import coupled_maps, laser
from visiplex.models.noise import ar1, fractional_brownian, fractional_noise, random_walk
from visiplex.models.nulls import surrogates
from visiplex.models.records import market, warming

__all__ = [
    "ar1",
    "coupled_maps",
    "fractional_brownian",
    "fractional_noise",
    "laser",
    "market",
    "random_walk",
    "surrogates",
    "warming",
]
