"""Find the rows of data among the titles, notes and footers of a text."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from visiplex.base.errors import InputError
from visiplex.reader.codes import USUAL
from visiplex.reader.names import heads_times
from visiplex.reader.options import Options
from visiplex.reader.spellings import VALUES, CellKind, as_float, kind_of

_SUMMARY = (
    r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|mean|average|avg|median|std|count|rows|records"
    r"|(min|max)(imum)?|highest|lowest|sources?|notes?)\b"
)


class Row(NamedTuple):
    """The trimmed cells of one record, without the empty ones at its end."""

    line: int
    cells: list[str]
    mended: bool = False  # Polars would not find these cells in the line as it stands

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def has_value(self) -> bool:
        return any(kind_of(cell) in VALUES for cell in self.cells)

    def is_solid(self) -> bool:
        """Whether it looks like data in any table, unlike 'Latitude, 52.5'."""
        kinds = [kind_of(cell) for cell in self.cells]
        values, words = sum(kind in VALUES for kind in kinds), kinds.count(CellKind.WORD)
        if kinds[0] in VALUES:
            return 3 * values >= words
        return values > words or (values > 1 and CellKind.DATE in kinds)


def trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


class Profile:
    """What a typical row of data looks like."""

    def __init__(self, rows: list[Row], marks: frozenset[str]) -> None:
        if not (valued := [row for row in rows if row.has_value()]):
            raise InputError("There are no rows with numbers. Check the file, or pass separator=.")
        spread = valued[:: len(valued) // 20 + 1]
        sample = [row for row in spread if row.is_solid()] or spread
        widths = Counter(len(row.cells) for row in sample)
        self.marks, self.width = marks, max(widths, key=lambda width: (widths[width], width))
        self.is_fractional = all("." in cell for cell in sample[-1].cells)
        self.kinds: dict[int, CellKind] = {}  # of the columns that hold values
        for column in range(self.width):
            seen = Counter(kind_of(row.cell(column), marks) for row in sample)
            if seen[kind := max(VALUES, key=seen.__getitem__)] >= max(1, seen[CellKind.WORD]):
                self.kinds[column] = kind
        dated = [column for column, kind in self.kinds.items() if kind is CellKind.DATE]
        # The key column best tells data from the rest: the dates, or else the first values.
        self.is_dated, self.key = bool(dated), min(dated or self.kinds, default=0)

    def count(self, row: Row) -> tuple[bool, int, int]:
        """Whether the key holds what it should, how many value columns do, and how many a word."""
        found = {column: kind_of(row.cell(column), self.marks) for column in self.kinds}
        fitting = [column for column in found if found[column] is self.kinds[column]]
        return self.key in fitting, len(fitting), list(found.values()).count(CellKind.WORD)

    def is_surely_data(self, row: Row) -> bool:
        keyed, fitting, words = self.count(row)
        return keyed and fitting > words and 2 * len(row.cells) > self.width

    def may_be_data(self, row: Row) -> bool:
        """Whether leaving a row out could lose a value, or hide a stray word."""
        keyed, fitting, words = self.count(row)
        wordless = all(kind_of(cell, self.marks) is not CellKind.WORD for cell in row.cells)
        is_likely = fitting > 0 and (fitting >= words or len(row.cells) == self.width)
        return wordless or is_likely or (keyed and self.is_dated)

    def is_heading(self, row: Row) -> bool:
        """Whether a row names the time, or numbers the columns as pandas does without names."""
        counted = [str(number) for number in range(self.width)]
        is_counted = self.width > 2 and row.cells == counted and self.is_fractional
        is_indexed = self.width > 1 and row.cells == ["", *counted[:-1]]
        return is_counted or is_indexed or any(map(heads_times, row.cells[: self.key + 1]))


def choose_table(rows: list[Row], table: int | None, unit: str) -> list[Row]:
    """Return the rows of the one table that is meant, with the lines around it."""
    rows = rows if table else _without_page_headers(rows)
    wordy = [index for index, row in enumerate(rows) if not row.has_value()]
    breaks = [i for i in wordy if list(map(kind_of, rows[i].cells)).count(CellKind.WORD) > 1]
    starts, ends = [], [0]
    for start, stop in pairwise([-1, *breaks, len(rows)]):
        solid = (index for index in range(stop - 1, start, -1) if rows[index].is_solid())
        if (last := next(solid, None)) is not None and next(solid, None) is not None:
            starts.append(str(rows[start + 1].line))
            ends.append(last + 1)
    if (table or 1) > max(1, len(starts)):
        raise InputError(f"table={table} is past the last table, which is {max(1, len(starts))}.")
    if table is None and len(starts) > 1:
        places = f"whose data start on {unit}s {', '.join(starts[:12])}"
        raise InputError(f"There are {len(starts)} tables, {places}. Choose with table=, from 1.")
    return rows[ends[table - 1] : ends[table]] if table and len(starts) > 1 else rows


def _without_page_headers(rows: list[Row]) -> list[Row]:
    """Drop each repeat of a header across which the times go on rising."""
    header = next((row for row in rows if heads_times(row.cells[0]) and not row.has_value()), None)
    repeats = {
        row.line
        for before, row, after in zip(rows, rows[1:], rows[2:], strict=False)
        if header and row.cells == header.cells and row is not header
        if before.has_value() and after.has_value() and before.cells[0] < after.cells[0]
    }
    return [row for row in rows if row.line not in repeats]


def find_body(rows: list[Row], profile: Profile, options: Options) -> tuple[int, int]:
    """Return the range of rows that hold data. A doubtful row is data, and so gets checked."""
    indices = range(len(rows))
    valued = next(i for i in indices if rows[i].has_value())
    first = next((i for i in indices if profile.is_surely_data(rows[i])), valued)
    last = next((i for i in reversed(indices) if profile.is_surely_data(rows[i])), first)
    start = _start(rows, first, profile) if options.header is None else 0
    end = _end(rows, last, profile) if options.footer is None else len(rows)
    # Dashes under the header are a rule or absent units, unless they mark gaps further down.
    dashes = set(rows[start].cells) if end > start + 1 and (start or options.header) else {""}
    is_rule = all(re.fullmatch("-+", cell) for cell in dashes)
    return start + (is_rule and all(dashes.isdisjoint(r.cells) for r in rows[start + 1 : end])), end


def _start(rows: list[Row], start: int, profile: Profile) -> int:
    if profile.is_heading(rows[start]) and start == 0:
        return 1
    for row in reversed(rows[:start]):
        # NOAA opens a table of a row a year with its first and last years.
        is_range = profile.width > 12 and re.fullmatch(r"\d{4} \d{4}", " ".join(row.cells))
        if is_range or profile.is_heading(row) or not profile.may_be_data(row):
            break
        start -= 1
    return start


def _end(rows: list[Row], last: int, profile: Profile) -> int:
    end = last + 1
    for index, row in enumerate(rows[end:], end):
        lone_code = profile.width > 2 and len(row.cells) == 1 and as_float(row.cells[0]) in USUAL
        if lone_code or re.match(_SUMMARY, next(filter(None, row.cells), "")):
            continue
        # With one column of numbers, a word right below it has the whole shape of a row.
        adjoins = index == end and row.line == rows[index - 1].line + 1
        alone = len(profile.kinds) == 1 and not profile.is_dated and len(row.cells) == profile.width
        if profile.may_be_data(row) or (adjoins and alone):
            end = index + 1
    return end
