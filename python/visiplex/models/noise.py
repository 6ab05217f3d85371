"""Gaussian processes, from no memory to long memory."""

import numpy as np
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import check_count, check_number
from visiplex.models.arguments import MOST_FOURIER, MOST_VALUES, Seed, generator

PART = 2**16


def random_walk(n: int, *, seed: Seed = None) -> NDArray[np.float64]:
    """Return `n` samples of x(t+1) = x(t) + ξ, where ξ is standard Gaussian noise."""
    return _recursion(n, 1.0, seed)


def ar1(n: int, phi: float = 0.8, *, seed: Seed = None) -> NDArray[np.float64]:
    """Return `n` samples of x(t+1) = phi·x(t) + ξ, stationary from the first."""
    return _recursion(n, check_number("phi", phi, -1, 1, strict=True), seed)


def _recursion(n: int, phi: float, seed: Seed) -> NDArray[np.float64]:
    random, series = generator(seed), np.empty(check_count("n", n, most=MOST_VALUES))
    # A part at a time, so that Ctrl-C is heard.
    for start in range(0, n, PART):
        random.standard_normal(out=series[start : start + PART])
    if phi < 1:
        series[:1] /= np.sqrt(1 - phi**2)
    _core.autoregress(series, phi)
    return series


def fractional_noise(n: int, hurst: float = 0.7, *, seed: Seed = None) -> NDArray[np.float64]:
    """Return `n` samples of fractional Gaussian noise of unit variance.

    The covariance at lag k is exactly (|k+1|^2H - 2|k|^2H + |k-1|^2H) / 2, with H = `hurst`:
    white noise is filtered by the root of that covariance's spectrum, laid on a circle.
    """
    from scipy.fft import next_fast_len

    n = check_count("n", n, most=MOST_FOURIER)
    power = 2 * check_number("hurst", hurst, 0, 1, strict=True)
    lags = np.arange(2.0, next_fast_len(n + 1, real=True) + 1)
    # Written plainly, the three powers would cancel to rounding noise at long lags.
    bend = np.expm1(power * np.log1p(1 / lags)) + np.expm1(power * np.log1p(-1 / lags))
    covariance = np.concatenate([[1, 2 ** (power - 1) - 1], lags**power * bend / 2])
    circle = 2 * (len(covariance) - 1)
    gain = np.sqrt(np.fft.hfft(covariance)[: len(covariance)].clip(min=0))
    return np.fft.irfft(gain * np.fft.rfft(generator(seed).standard_normal(circle)))[:n].copy()


def fractional_brownian(n: int, hurst: float = 0.7, *, seed: Seed = None) -> NDArray[np.float64]:
    """Return the running sum of `fractional_noise`, whose spread grows as t^hurst."""
    return np.cumsum(fractional_noise(n, hurst, seed=seed))
