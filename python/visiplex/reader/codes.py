"""Fill codes: numbers such as -9999 that stand for a missing value."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from visiplex.reader.options import Options
from visiplex.reader.spellings import as_float
from visiplex.reader.table import Table

_NINES = [float("9" * whole + "." + "9" * part) for whole in range(2, 10) for part in range(5)]
_HUGE = [1e20, 1e30, 1e32, 1e35, 1e36, 1e37, 1e38, 9.96921e36, 9.969209968386869e36, 3.4028235e38]
_MAGNITUDES = [*_NINES, *_HUGE, 3.4028234663852886e38, 32767.0, 2147483647.0]
_USUAL = [*_MAGNITUDES, 65535.0, *(-code for code in _MAGNITUDES), -999.25, -32768.0, -(2.0**31)]

DECLARATION = re.compile(
    r"(?i)(?<![a-z])(?P<term>missing|_?fill[ _]?value|no[ _-]?data|undef(?:ined)?|fehlwert)"
    r"(?:[\s_:=,;\"']|values?|data|code|flag|is|are|as|by|with|marked|denoted|indicated|set to)*"
    r"(?P<code>-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?)(?![-/0-9%])"
)


def declared_codes(lines: Iterable[str]) -> set[float]:
    """The codes that the text around a table announces."""
    codes = set()
    for line in lines:
        for match in DECLARATION.finditer(line):
            # "Missing values: 3" is a count.
            code = float(match["code"])
            if code < 0 or code in _USUAL or "fill" in match["term"].lower():
                codes.add(code)
        if is_usual_code(line):
            codes.add(float(line))
    return codes


def is_usual_code(text: str) -> bool:
    return as_float(text) in _USUAL


def blank_codes(table: Table, time: str | None, options: Options) -> None:
    """Make fill codes and NaN null, and note how many values each column lacks."""
    declared = table.codes | options.codes
    columns = []
    for column in table.frame:
        if column.name == time or not column.dtype.is_numeric():
            continue
        if column.dtype.is_decimal():
            column = column.cast(pl.Float64)
        if column.dtype.is_float() and column.is_nan().any():
            column = column.fill_nan(None)
        column, codes = _blank(column, declared)
        if options.guess_codes:
            column, guessed = _blank(column, _outlying_codes(column))
            codes += guessed
        columns.append(column)
        if count := column.null_count():
            values, are = ("value", "is") if count == 1 else ("values", "are")
            cause = f" (fill code {', '.join(codes)})" if codes else ""
            table.notes.append(f"{count:,} {values} of {column.name!r} {are} missing{cause}.")
    table.frame = table.frame.with_columns(columns)


def _as_stored(codes: Iterable[float], column: pl.Series) -> list[float]:
    """The codes as a column holds them: -99.99 is another number in Float32."""
    return [float(np.float32(code)) if column.dtype == pl.Float32 else code for code in codes]


def _blank(column: pl.Series, codes: Iterable[float]) -> tuple[pl.Series, list[str]]:
    found = []
    for code in _as_stored(sorted(codes), column):
        if (hits := (column.cast(pl.Float64) == code).fill_null(False)).any():
            column = column.set(hits, None)
            found.append(f"{code:.{7 if column.dtype == pl.Float32 else 13}g}")
    return column, found


def _outlying_codes(column: pl.Series) -> list[float]:
    """The usual codes that lie far outside the other values of a column."""
    usual = _as_stored(_USUAL, column)
    if column.min() not in usual and column.max() not in usual:
        return []
    values, counts = np.unique(column.drop_nulls().cast(pl.Float64).to_numpy(), return_counts=True)
    suspect = np.isin(values, usual)
    real = values[~suspect & np.isfinite(values)]
    if not len(real):
        return [code for code in values[suspect] if code < -99 or code >= 9999]
    codes = []
    # From the inside out, since a real 99 brings a 999 nearer.
    for index in sorted(np.flatnonzero(suspect), key=lambda index: abs(values[index] - real[0])):
        if _lies_far(values[index], counts[index] > 1, real):
            codes.append(float(values[index]))
        else:
            real = np.insert(real, np.searchsorted(real, values[index]), values[index])
    return codes


def _lies_far(code: float, repeats: bool, real: np.ndarray) -> bool:
    """Judge a suspect against the distinct real values, which are sorted."""
    low, high = float(real[0]), float(real[-1])
    if code < min(low, 0):
        gap, tail = low - code, float(real[min(10, len(real) - 1)]) - low
        # Below a quantity that is never negative, such as rain, a smaller gap is proof.
        return 2 * gap > -low and (gap > high - low or gap > (2 if low >= 0 else 5) * tail)
    if code > high:
        # Spikes go upward, and 99 is an everyday number, so one alone must lie much farther.
        factor = 1.5 if repeats else 20 if code < 100 else 5
        return code - high > factor * max(high - low, abs(high)) and (
            code > 100 or len(real) > (2 if repeats else 9)
        )
    return repeats and 0 < 2 * code < low and low - code > high - low
