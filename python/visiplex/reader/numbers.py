"""Turn columns of text into numbers, and tell them from columns of labels."""

import re
from collections.abc import Collection

import polars as pl

from visiplex.reader.names import is_label_name
from visiplex.reader.options import Options
from visiplex.reader.spellings import MISSING, NUMBER, ORNAMENT
from visiplex.reader.table import Table

_OTHER_MARK = {".": ",", ",": "."}
_MAGNITUDES = {"K": "e3", "M": "e6", "B": "e9", "T": "e12"}


def parse_numbers(table: Table, options: Options, skip: Collection[str]) -> None:
    """Convert each text column that holds numbers. A stray word among them is an error."""
    bare: dict[str, pl.Series] = {}
    for column in table.frame.select(pl.col(pl.String)):
        if column.name not in skip and not _is_plainly_labels(column, options.marks):
            text = _expand_magnitudes(without_marks(column, options.marks))
            if _holds_numbers(text):
                bare[column.name] = _strip_ornaments(text)
    shown = {name: _decimal_shown(text) for name, text in bare.items()}
    in_file = {mark for mark in shown.values() if mark}
    if any(dtype.is_float() for dtype in table.frame.dtypes):
        in_file.add(".")
    for name, text in bare.items():
        column = table.frame[name]
        decimal = options.decimal or shown[name] or (min(in_file) if len(in_file) == 1 else None)
        if decimal is None:
            # Semicolons part the cells mostly where a point groups thousands.
            unsure = "[.,]" if table.separator == ";" or in_file else ","
            table.places.refuse(
                text.str.contains(unsure) & text.str.contains(_grammar(",")),
                column,
                "may have a decimal mark or a thousands mark. Pass decimal='.' or decimal=','.",
            )
        values = _to_numbers(text, decimal or ".")
        table.places.refuse(
            values.is_null() & text.is_not_null(),
            column,
            "is not a number. Correct it, or declare it with missing=. "
            "If the line is no data, mark the table with header= or footer=.",
        )
        table.frame = table.frame.with_columns(values)


def without_marks(column: pl.Series, marks: frozenset[str] = frozenset()) -> pl.Series:
    """Trim text, and make null what marks a missing value."""
    text = column.str.strip_chars()
    missing = text.str.contains(MISSING)
    if marks:
        missing |= text.str.to_lowercase().is_in(list(marks))
    return text.set(missing.fill_null(False), None)


def _is_plainly_labels(column: pl.Series, marks: frozenset[str]) -> bool:
    """Spare a long column of names the full examination."""
    sample = without_marks(column.gather_every(len(column) // 5000 + 1), marks)
    wordy = sample.count() > 0 and not sample.str.contains("[0-9]").any()
    return wordy or (is_label_name(column.name) and not sample.str.contains(r"\.[0-9]").any())


def _holds_numbers(text: pl.Series) -> bool:
    numeric = text.str.contains(NUMBER)
    if 2 * numeric.sum() >= text.count():
        return True
    # One word, such as 'trace', may fill most of a column of measurements.
    return numeric.any() and text.filter(numeric).n_unique() >= text.filter(~numeric).n_unique()


def _expand_magnitudes(text: pl.Series) -> pl.Series:
    """Spell out 1.5M in a column of volumes. Elsewhere it may be a tenor or a name."""
    if re.search(r"(?i)\bvol|\bcap\b", text.name):
        for letter, exponent in _MAGNITUDES.items():
            text = text.str.replace(rf"([0-9]){letter}$", "${1}" + exponent)
    return text


def _strip_ornaments(text: pl.Series) -> pl.Series:
    if not text.str.contains(r"[^-+.,0-9e]").any():
        return text
    bare = (
        text.str.replace_all(ORNAMENT, "")
        .str.replace(r"^[−–]", "-")
        .str.replace(r"^\((.*)\)$", "-$1")
        .str.replace(r"[dD]", "e")  # Fortran's exponent
    )
    return bare.zip_with(text.str.contains(NUMBER).fill_null(False), text)


def _grammar(decimal: str) -> str:
    group = rf"[{_OTHER_MARK[decimal]}'’\s]"
    # Indian grouping, 12,34,567, has pairs before the last three digits.
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:(?:,[0-9]{{2}})*{group}[0-9]{{3}})+"
    return rf"^[-+]?(?:(?:{whole})(?:[{decimal}][0-9]*)?(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))$"


def _decimal_shown(text: pl.Series) -> str | None:
    """The decimal mark under which more of a column can be read, if there is one."""
    points, commas = (text.str.contains(_grammar(mark)).sum() for mark in ".,")
    return None if points == commas else "." if points > commas else ","


def _to_numbers(text: pl.Series, decimal: str) -> pl.Series:
    """Parse bare numbers, giving null for any that break the grammar."""
    digits = text.set(~text.str.contains(_grammar(decimal)).fill_null(True), None)
    digits = digits.str.replace_all(rf"[{_OTHER_MARK[decimal]}'’\s]", "")
    if decimal == ",":
        digits = digits.str.replace(",", ".", literal=True)
    if digits.count() and not digits.str.contains("[.eEiI]").any():
        for dtype in (pl.Int64, pl.Int128):
            if (whole := digits.cast(dtype, strict=False)).count() == digits.count():
                return whole
    return digits.cast(pl.Float64, strict=False)
