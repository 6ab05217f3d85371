"""Fill codes: numbers such as -9999 that stand for a missing value."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from visiplex.reader.draft import Draft
from visiplex.reader.spellings import as_float

_NINES = [float("9" * whole + "." + "9" * part) for whole in range(2, 10) for part in range(5)]
_HUGE = [1e20, 1e30, 1e32, 1e35, 1e36, 1e37, 1e38, 9.96921e36, 9.969209968386869e36, 3.4028235e38]
_SIZES = [*_NINES, *_HUGE, 3.4028234663852886e38, 32767.0, 2147483647.0]
_SMALL = [-9.9, -9.99, -9.999]
USUAL = {*_SIZES, 65535.0, *(-code for code in _SIZES), *_SMALL, -999.25, -32768.0, -(2.0**31)}
# How often a column holds each code, and its lowest and highest other values.
_Survey = tuple[dict[float, int], list[float]]
_ENDS = 1000  # of a column's lowest and highest, against which a code is judged

DECLARATION = (
    r"(?i)(?<![a-z])(missing|_?fill[ _]?value|no[ _-]?data|undef(?:ined)?|fehlwert)"
    r"(?:[\s_:=,;\"']|values?|data|code|flag|is|are|as|by|with|marked|denoted|indicated|set to)*"
    r"(-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?)(?![-/0-9%])"
)


def declared_codes(lines: list[str]) -> set[float]:
    """The codes that the text around a table announces. 'Missing values: 3' is a count."""
    found = [(float(m[2]), m[1]) for line in lines for m in re.finditer(DECLARATION, line)]
    codes = {code for code, term in found if code < 0 or code in USUAL or "fill" in term.lower()}
    return codes | {float(line) for line in lines if as_float(line) in USUAL}


def blank_codes(draft: Draft, names: list[str]) -> None:
    """Make fill codes and NaN null, and note how many values each column lacks."""
    suspects = draft.codes | (USUAL if draft.options.guess_codes else set())
    codes = _decide(draft, _with_codes(draft, names), suspects) if names and suspects else {}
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


def _decide(draft: Draft, names: list[str], suspects: set[float]) -> dict[str, set[float]]:
    """The codes of each column that has any, decided once for the whole file."""
    surveys = dict(zip(names, _surveys(draft, names, suspects), strict=True))
    verdicts = {name: _judge(survey, draft.codes) for name, survey in surveys.items()}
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


def _with_codes(draft: Draft, names: list[str]) -> list[str]:
    """The columns that hold a declared code, or whose least or greatest value is a usual one."""
    frame = draft.frame.select(names)
    # Parquet's statistics answer this filter for most rows, unless it has too many terms.
    if not draft.in_memory and len(names) < 1000:
        sample = frame.head(300).collect()
        frame = frame.filter(pl.any_horizontal(_may_be_code(c, draft.codes) for c in sample))
    declared = [*draft.codes, *_stored(draft.codes, pl.Float32())]
    numbers = (frame if declared else frame.clear()).cast(pl.Float64)
    hits = numbers.select(pl.all().is_in(declared).any())
    lows, highs, held = pl.collect_all([frame.min(), frame.max(), hits])
    usual = {*USUAL, *_stored(USUAL, pl.Float32())}
    found = zip(names, lows.row(0), highs.row(0), held.row(0), strict=True)
    return [name for name, low, high, hit in found if low in usual or high in usual or hit]


def _may_be_code(sample: pl.Series, declared: set[float]) -> pl.Expr:
    """Where a column holds a declared code, or a usual one that is far from a sample of it."""
    codes, values = np.array(list(_stored(USUAL, sample.dtype))), sample.cast(float).to_numpy()
    if len(real := values[np.isfinite(values) & ~np.isin(values, [*codes, *declared])]):
        low, high = real.min(), real.max()
        codes = codes[(codes < low - abs(low) / 2) | (codes > high + abs(high))]
    typed = pl.Series([*codes, *declared], dtype=pl.Float64).cast(sample.dtype, strict=False)
    return pl.col(sample.name).is_in(typed.drop_nulls().implode())


def _surveys(draft: Draft, names: list[str], codes: set[float]) -> Iterator[_Survey]:
    questions = []
    for name in names:
        values, is_code = pl.col(name).cast(pl.Float64).alias("value"), _is_any(draft, name, codes)
        real = values.filter(~is_code & values.is_finite())
        ends = real.bottom_k(_ENDS), real.top_k(_ENDS)
        questions += [values.filter(is_code).value_counts(), *ends]
    answers = iter(draft.ask(*(question.implode() for question in questions)))
    for name, counts, lowest, highest in zip(names, answers, answers, answers, strict=True):
        code = _stored(codes, draft.schema[name])
        yield {code[c["value"]]: c["count"] for c in counts}, sorted({*lowest, *highest})


def _judge(survey: _Survey, declared: set[float]) -> tuple[set[float], set[float]]:
    """Of the codes in a column, those that surely mark gaps and those that may."""
    counts, real = survey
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
