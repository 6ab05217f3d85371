"""Fill codes: numbers such as -9999 that stand for a missing value."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from visiplex.reader.draft import Draft
from visiplex.reader.spellings import as_float

_NINES = [float("9" * whole + "." + "9" * part) for whole in range(2, 10) for part in range(5)]
_HUGE = [1e20, 1e30, 1e32, 1e35, 1e36, 1e37, 1e38, 9.96921e36, 9.969209968386869e36, 3.4028235e38]
_SIZES = [*_NINES, *_HUGE, 3.4028234663852886e38, 32767.0, 2147483647.0]
_SMALL = [-9.9, -9.99, -9.999]
_USUAL = {*_SIZES, 65535.0, *(-code for code in _SIZES), *_SMALL, -999.25, -32768.0, -(2.0**31)}
_Counts = dict[float, int]
_Verdict = tuple[set[float], set[float]]
_ENDS = 1000  # of a column's lowest and highest, against which a code is judged

DECLARATION = (
    r"(?i)(?<![a-z])(missing|_?fill[ _]?value|no[ _-]?data|undef(?:ined)?|fehlwert)"
    r"(?:[\s_:=,;\"']|values?|data|code|flag|is|are|as|by|with|marked|denoted|indicated|set to)*"
    r"(-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?)(?![-/0-9%])"
)


def declared_codes(lines: list[str]) -> set[float]:
    """The codes that the text around a table announces. 'Missing values: 3' is a count."""
    found = [(float(m[2]), m[1]) for line in lines for m in re.finditer(DECLARATION, line)]
    codes = {code for code, term in found if code < 0 or code in _USUAL or "fill" in term.lower()}
    return codes | {float(line) for line in lines if is_usual_code(line)}


def is_usual_code(text: str) -> bool:
    return as_float(text) in _USUAL


def blank_codes(draft: Draft, names: list[str]) -> None:
    """Make fill codes and NaN null, and note how many values each column lacks."""
    codes = _decide(draft, names if draft.codes else _with_extreme_codes(draft, names))
    draft.put({name: pl.when(~_is_any(draft, name, codes[name])).then(name) for name in codes})
    # On disk, the gaps of the other columns would take a pass over the whole file.
    frame = draft.frame.select(names if draft.in_memory else list(codes))
    has_nan = frame.select(pl.selectors.float().is_nan().any()).collect()
    draft.put({column.name: pl.col(column.name).fill_nan(None) for column in has_nan if column[0]})
    for column in draft.frame.select(frame.collect_schema().names()).null_count().collect():
        if (count := column[0]) and column.name not in draft.doubts:
            values, are = ("value", "is") if count == 1 else ("values", "are")
            found = ", ".join(f"{code:.13g}" for code in sorted(codes.get(column.name, ())))
            cause = f" (fill code {found})" if found else ""
            draft.notes.append(f"{count:,} {values} of {column.name!r} {are} missing{cause}.")


def _decide(draft: Draft, names: list[str]) -> dict[str, set[float]]:
    """The codes of each column that has any, decided once for the whole file."""
    suspects = draft.codes | (_USUAL if draft.options.guess_codes else set())
    surveys = {name: _survey(draft, name, suspects) for name in names if suspects}
    verdicts = {name: _judge(*survey, draft.codes) for name, survey in surveys.items()}
    # A code that one column surely uses settles the doubts about it in the others.
    in_file = {code for sure, _ in verdicts.values() for code in sure}
    for name, (sure, unsure) in verdicts.items():
        sure |= unsure & in_file
        for code in sorted(unsure - sure) if surveys[name][1] else ():
            advice = f"Pass missing={code:.13g} to leave it out, or guess_codes=False to keep it."
            draft.doubt(_is_any(draft, name, [code]), name, f"may be a fill code. {advice}")
    return {name: sure for name, (sure, _) in verdicts.items() if sure}


def _stored(codes: Iterable[float], dtype: pl.DataType) -> dict[float, float]:
    """The codes by the number that a column holds for each: -99.99 is another in Float32."""
    if dtype != pl.Float32:
        return {code: code for code in codes}
    return {float(np.float32(code)): code for code in sorted(codes, key=lambda c: -len(repr(c)))}


def _is_any(draft: Draft, name: str, codes: Iterable[float]) -> pl.Expr:
    return pl.col(name).cast(pl.Float64).is_in(list(_stored(codes, draft.schema[name])))


def _with_extreme_codes(draft: Draft, names: list[str]) -> list[str]:
    """The columns whose least or greatest value may be a usual code."""
    if not names or not draft.options.guess_codes:
        return []
    frame = draft.frame.select(names)
    if not draft.in_memory:
        # With this filter, Parquet's statistics spare Polars from reading most of the file.
        frame = frame.filter(pl.any_horizontal(map(_is_far_code, draft.sample(names))))
    lows, highs = pl.collect_all([frame.min(), frame.max()])
    usual = {dtype: _stored(_USUAL, dtype) for dtype in set(lows.dtypes)}
    ends = zip(names, lows.dtypes, lows.row(0), highs.row(0), strict=True)
    return [name for name, dtype, low, high in ends if low in usual[dtype] or high in usual[dtype]]


def _is_far_code(sample: pl.Series) -> pl.Expr:
    """Where a column holds a code that is far enough from a sample of it for `_lies_far`."""
    codes = np.array(list(_stored(_USUAL, sample.dtype)))
    values = sample.cast(pl.Float64).to_numpy()
    if len(real := values[np.isfinite(values) & ~np.isin(values, codes)]):
        low, high = real.min(), real.max()
        codes = codes[(codes < low - abs(low) / 2) | (codes > high + abs(high))]
    typed = pl.Series(codes).cast(sample.dtype, strict=False).drop_nulls()
    return pl.col(sample.name).is_in(typed.implode())


def _survey(draft: Draft, name: str, codes: set[float]) -> tuple[_Counts, list[float]]:
    """How often a column holds each code, and its lowest and highest other values."""
    values, is_code = pl.col(name).cast(pl.Float64).alias("value"), _is_any(draft, name, codes)
    real, code = values.filter(~is_code & values.is_finite()), _stored(codes, draft.schema[name])
    ends = (end.unique().implode() for end in (real.bottom_k(_ENDS), real.top_k(_ENDS)))
    counts, lowest, highest = draft.ask(values.filter(is_code).value_counts().implode(), *ends)
    return {code[c["value"]]: c["count"] for c in counts}, sorted({*lowest, *highest})


def _judge(counts: _Counts, real: list[float], declared: set[float]) -> _Verdict:
    """Of the codes in a column, those that surely mark gaps and those that may."""
    sure, unsure = declared & set(counts), set[float]()
    if not real:
        return sure | {code for code in counts if code < -99 or code >= 9999}, set(counts)
    # From the inside out, since a real 99 brings a 999 nearer.
    for code in sorted(set(counts) - sure, key=lambda code: abs(code - real[0])):
        # One 999 may be the record, and -9.99 a bad day among other losses.
        is_lone = counts[code] == 1 and 0 < code < _HUGE[0]
        if _lies_far(code, counts[code] > 1, real):
            (unsure if is_lone or (code in _SMALL and real[0] < 0) else sure).add(code)
        else:
            real = sorted([*real, code])
    return sure, unsure


def _lies_far(code: float, repeats: bool, real: list[float]) -> bool:
    """Judge a suspect against the distinct real values, which are sorted."""
    low, high = real[0], real[-1]
    if code < min(low, 0):
        gap, tail = low - code, real[min(10, len(real) - 1)] - low
        # Below a quantity that is never negative, such as rain, a smaller gap is proof.
        return 2 * gap > -low and (gap > high - low or gap > (2 if low >= 0 else 5) * tail)
    if code > high:
        # Spikes go upward, and 99 is an everyday number, so one alone must lie much farther.
        factor = 1.5 if repeats else 20 if code < 100 else 5
        is_credible = code > 100 or len(real) > (2 if repeats else 9)
        return is_credible and code - high > factor * max(high - low, abs(high))
    return repeats and 0 < 2 * code < low and low - code > high - low
