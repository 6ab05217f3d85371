"""Turn columns of text into numbers, and tell them from columns of labels."""

import re
from collections.abc import Iterable

import polars as pl

from visiplex.reader.draft import Draft
from visiplex.reader.names import is_label_name, words
from visiplex.reader.spellings import NUMBER, ORNAMENT, CellKind, as_float, kind_of

_OTHER_MARK = {".": ",", ",": "."}
_MAGNITUDES = {"K": "e3", "M": "e6", "B": "e9", "T": "e12"}
_CODE_WORDS = {"code", "cd", "flag", "id", "qc", "quality"}
_VOLUME = r"(?i)\bvol|\bcap\b"  # only there is 1.5M a number, and no tenor or name
_STRAY = "is not a number. Correct it, declare it with missing=, or pass header= or footer=."


def parse_numbers(draft: Draft, sample: pl.DataFrame) -> None:
    """Convert those of the sampled text columns that hold numbers. A stray word is a doubt."""
    shown, untidy = {}, set()
    for column in sample:
        name, cells = column.name, _filled(column.drop_nulls(), draft)
        if not _are_plainly_labels(name, cells):
            # Whatever Polars cannot read as it stands may lie outside the sample.
            odd = draft.unread(pl.col(name), _plain(pl.col(name), pl.Float64), most=100)
            if _are_numbers(name, cells := cells + _filled(odd, draft)):
                shown[name] = _decimal_shown(cells)
                untidy |= {name} if odd else set()
    has_floats = any(dtype.is_float() for dtype in draft.schema.dtypes())
    in_file = {*shown.values(), "." if has_floats else ""} - {""}

    columns = {name: _tidied(pl.col(name)) for name in sample.columns if draft.separator}
    for name, mark in shown.items():
        decimal = draft.options.decimal or mark or _decimal_of_file(draft, name, in_file)
        digits = _digits(draft, name, decimal) if decimal == "," or name in untidy else pl.col(name)
        # Integers stay integers.
        readings = [_plain(digits, dtype) for dtype in (pl.Int64, pl.Int128, pl.Float64)]
        counts = draft.ask(*(numbers.drop_nans().count() for numbers in readings))
        columns[name] = readings[counts.index(counts[-1]) if counts[-1] else -1]
    draft.put(columns)


def _filled(cells: Iterable[str], draft: Draft) -> list[str]:
    trimmed = (" ".join(cell.split()) for cell in cells)
    return [cell for cell in trimmed if kind_of(cell, draft.options.marks) is not CellKind.MISSING]


def _plain(text: pl.Expr, dtype: type[pl.DataType]) -> pl.Expr:
    return text.str.strip_chars().cast(dtype, strict=False)


def _tidied(labels: pl.Expr) -> pl.Expr:
    """Labels that differ only in their kind of space, or in how an accent is stored, are one."""
    spaced = labels.str.strip_chars().str.replace_all("[\xa0\u202f\t]", " ")
    return spaced.str.normalize().replace("", None)


def _are_plainly_labels(name: str, cells: list[str]) -> bool:
    """Spare a long column of names the full examination."""
    telling = r"\.[0-9]" if is_label_name(name) else "[0-9]"
    return bool(cells or is_label_name(name)) and not re.search(telling, " ".join(cells))


def _are_numbers(name: str, cells: list[str]) -> bool:
    if re.search(_VOLUME, name):
        cells = [re.sub("(?<=[0-9])[KMBT]$", "", cell) for cell in cells]
    numbers = [cell for cell in cells if re.match(NUMBER, cell)]
    if words(name) & _CODE_WORDS:  # codes such as 5 and 2,5,8 are no measurements with a fault
        return all(as_float(cell) is not None for cell in cells)
    # One word, such as 'trace', may fill most of a column of measurements.
    return 2 * len(numbers) >= len(cells) or 2 * len(set(numbers)) >= len(set(cells))


def _grammar(decimal: str) -> str:
    group = rf"[{_OTHER_MARK[decimal]}'’\s]"
    # Indian grouping, 12,34,567, has pairs before the last three digits.
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:(?:,[0-9]{{2}})*{group}[0-9]{{3}})+"
    return rf"^[-+]?(?:(?:{whole})(?:[{decimal}][0-9]*)?(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))$"


def _decimal_shown(cells: list[str]) -> str:
    """The decimal mark under which more of the cells can be read, if there is one."""
    bare = [found[0] for cell in cells if (found := re.search(r"[.,]?\d([\d.,'’ ]*\d)?", cell))]
    points, commas = (len(list(filter(re.compile(_grammar(mark)).match, bare))) for mark in ".,")
    return "" if points == commas else "." if points > commas else ","


def _decimal_of_file(draft: Draft, name: str, in_file: set[str]) -> str:
    """The mark of the other columns, for one that shows none."""
    if len(in_file) == 1:
        return min(in_file)
    # Semicolons part the cells mostly where a point groups thousands.
    unsure = "[.,]" if draft.separator == ";" or in_file else ","
    text = _bare(pl.when(pl.col(name).str.contains(unsure)).then(name), name)
    complaint = "may have a decimal mark or a thousands mark. Pass decimal='.' or decimal=','."
    draft.doubt(text.str.contains(_grammar(",")), name, complaint)
    return "."


def _bare(text: pl.Expr, name: str) -> pl.Expr:
    """A column without currency signs, flags and the like. What is no number is null."""
    text = text.str.strip_chars()
    for letter, exponent in _MAGNITUDES.items() if re.search(_VOLUME, name) else ():
        text = text.str.replace(rf"([0-9]){letter}$", "${1}" + exponent)
    bare = pl.when(text.str.contains(NUMBER)).then(text).str.replace_all(ORNAMENT, "")
    # Accountants' brackets, and Fortran's exponent.
    bare = bare.str.replace(r"^\((.*)\)$", "-$1")
    return bare.str.replace_many(["−", "–", "d", "D"], ["-", "-", "e", "e"])


def _digits(draft: Draft, name: str, decimal: str) -> pl.Expr:
    """A column as Polars spells numbers. A cell that breaks the grammar is null, and a doubt."""
    text, bare = pl.col(name), draft.cached(_bare(pl.col(name), name))
    valid = pl.when(bare.str.contains(_grammar(decimal))).then(bare)
    digits = valid.str.replace_all(rf"[{_OTHER_MARK[decimal]}'’\s]", "")
    digits = draft.cached(digits.str.replace(",", ".", literal=True))
    for stray in draft.unread(text, _plain(digits, pl.Float64)):
        draft.doubt(text == stray, name, _STRAY)
    return digits
