"""Surrogates: series like a given one, in which a null hypothesis holds."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from visiplex import _core
from visiplex.base.errors import InputError, check_choice, check_count
from visiplex.inputs.values import as_column, as_values
from visiplex.models.arguments import MOST_FOURIER, Seed, check_size, seeds_of

Method: TypeAlias = Literal["iaaft", "phases", "shuffled", "reversed"]
METHODS = get_args(Method)
Floats: TypeAlias = NDArray[np.float64]

# Values that a thread makes at a time: few enough for its cache.
_BATCH = 2**16
# IAAFT ends once a round takes less than this share off the error of the spectrum.
_LEAST_GAIN = 0.01
_MOST_ROUNDS = 200


def surrogates(values: Any, count: int, method: Method = "iaaft", seed: Seed = None) -> Floats:
    """Return `count` surrogates of one series, as samples × count.

    method: what is kept, and so which hypothesis the surrogates stand for.
        "shuffled": the values. Independent noise.
        "phases": the periodogram (Theiler et al., 1992). A linear Gaussian process.
        "iaaft": the values, and nearly the periodogram (Schreiber and Schmitz, 1996). Such a
            process, seen through a monotone function.
        "reversed": the values and nearly every step. Stretches that begin and end at one level are
            turned round at random. Any reversible process.

    A missing value keeps its row, as NaN. The others count as consecutive.
    """
    check_choice("method", method, METHODS)
    series = _as_floats(values)
    check_size(max(len(series), 1), count := check_count("count", count, 1))
    lines, start = np.empty((count, len(series))), 0
    for batch in batches_of_surrogates(series, seeds_of(seed, count), method):
        lines[start : start + len(batch)] = batch
        start += len(batch)
    return lines.T


def batches_of_surrogates(
    values: Any, seeds: NDArray[np.uint64], method: Method
) -> Iterator[Floats]:
    """A line for each seed, a few lines at a time."""
    series = _as_floats(values)
    present = ~np.isnan(series)
    known = series[present]
    if method in ("iaaft", "phases") and len(known) > MOST_FOURIER:
        raise InputError(f"method={method!r} takes {MOST_FOURIER:,} values, not {len(known):,}.")
    if method == "reversed":
        # One call finds the excursions once, and has threads of its own.
        batches = iter([_reversed(known, seeds)])
    else:
        batches = _on_threads(known, seeds, method)
    for lines in batches:
        if len(known) == len(series):
            yield lines
        else:
            spread = np.full((len(lines), len(series)), np.nan)
            spread[:, present] = lines
            yield spread


def _as_floats(values: Any) -> Floats:
    # A Decimal column would otherwise come as its digits, with no point.
    if (column := as_column(values)) is not None and column.dtype.is_numeric():
        values = column.cast(float)
    array, mask = as_values(values)
    if array.ndim != 1:
        raise InputError(f"surrogates are of one series, but values has the shape {array.shape}.")
    floats = np.asarray(array if mask is None else np.where(mask, np.nan, array), np.float64)
    if (infinite := np.isinf(floats)).any():
        raise InputError(f"values must be finite, but row {infinite.argmax()} is not.")
    return floats


def _reversed(values: Floats, seeds: NDArray[np.uint64]) -> Floats:
    lines = np.empty((len(seeds), len(values)))
    _core.reverse_excursions(values, seeds, lines)
    return lines


def _on_threads(values: Floats, seeds: NDArray[np.uint64], method: Method) -> Iterator[Floats]:
    """NumPy sorts, and SciPy transforms, without the GIL."""
    size, threads, stop = max(_BATCH // max(len(values), 1), 1), os.cpu_count() or 1, Event()
    batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    make = partial(_batch, values, method, stop)
    pool = ThreadPoolExecutor(threads)
    try:
        # A few batches at a time, so that a slow consumer does not leave them all in memory.
        for start in range(0, len(batches), 4 * threads):
            yield from pool.map(make, batches[start : start + 4 * threads])
    finally:
        stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _batch(values: Floats, method: Method, stop: Event, seeds: NDArray[np.uint64]) -> Floats:
    random, lines = np.random.default_rng(seeds[0]), np.tile(values, (len(seeds), 1))
    if not len(values) or values.min() == values.max():
        return lines
    if method == "phases":
        return _random_phases(values, len(seeds), random)
    random.permuted(lines, axis=1, out=lines)
    return lines if method == "shuffled" else _iaaft(values, lines, stop)


def _random_phases(values: Floats, count: int, random: np.random.Generator) -> Floats:
    from scipy import fft

    spectrum = fft.rfft(values)
    turns = np.exp(2j * np.pi * random.random((count, len(spectrum))))
    # The mean stays, and the term at half the sampling rate is real, so only its sign can change.
    turns[:, 0] = 1
    if len(values) % 2 == 0:
        turns[:, -1] = np.copysign(1, turns[:, -1].real)
    lines: Floats = fft.irfft(spectrum * turns, len(values))
    return lines


def _iaaft(values: Floats, shuffled: Floats, stop: Event) -> Floats:
    """Impose the amplitudes of the spectrum and the values in turn."""
    from scipy import fft

    # Only the order of each round's result is used, for which single precision is enough.
    def scaled(some: Floats) -> NDArray[np.float32]:
        return np.asarray((some - centre) / spread, np.float32)

    ordered = np.sort(values)
    centre, spread = ordered[len(values) // 2], ordered[-1] - ordered[0]
    levels, lines, amplitudes = scaled(ordered), scaled(shuffled), np.abs(fft.rfft(scaled(values)))
    starts, last_error = len(values) * np.arange(len(lines))[:, None], np.inf
    for _ in range(_MOST_ROUNDS):
        spectra = fft.rfft(lines)
        found = np.abs(spectra).clip(min=1e-20)
        spectra *= amplitudes / found
        places = _argsort(fft.irfft(spectra, len(values))) + starts
        lines.ravel()[places] = levels
        error = np.square(found - amplitudes).sum() ** 0.5
        if error >= (1 - _LEAST_GAIN) * last_error or stop.is_set():
            break
        last_error = error
    shuffled.ravel()[places] = ordered
    return shuffled


def _argsort(lines: NDArray[np.float32]) -> NDArray[np.int64]:
    """Sorting floats with their places in the spare low bits is several times quicker."""
    keys = lines.astype(np.float64)
    bits = keys.view(np.int64)
    bits |= np.arange(lines.shape[1])
    keys.sort()
    bits &= 2**29 - 1
    return bits
