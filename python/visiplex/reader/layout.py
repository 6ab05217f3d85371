"""Find the table among the titles, notes and footers of a file."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from statistics import multimode

from visiplex.base.errors import InputError
from visiplex.reader.codes import is_usual_code
from visiplex.reader.names import heads_times
from visiplex.reader.options import Options
from visiplex.reader.spellings import VALUES, Kind, kind_of
from visiplex.reader.table import Row

_SUMMARY = re.compile(
    r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|mean|average|avg|median|std|count|rows|records"
    r"|(min|max)(imum)?|highest|lowest|sources?|notes?)\b"
)


class Profile:
    """What a typical row of data looks like."""

    def __init__(self, rows: Sequence[Row], marks: frozenset[str]) -> None:
        self.marks = marks
        spread = rows[:: len(rows) // 40 + 1]
        valued = [row for row in spread if _has_value(row)] or [r for r in rows if _has_value(r)]
        sample = [row for row in valued if _is_solid(row)] or valued
        if not sample:
            raise InputError("There are no rows with numbers. Check the file, or pass separator=.")
        self.width = max(multimode(len(row.cells) for row in sample))
        self.is_fractional = all("." in cell for cell in sample[-1].cells)
        self.kinds: dict[int, Kind] = {}  # of the columns that hold values
        for column in range(self.width):
            seen = Counter(self.kind(row, column) for row in sample)
            kind = max(VALUES, key=seen.__getitem__)
            if seen[kind] >= max(1, seen[Kind.WORD]):
                self.kinds[column] = kind

    @cached_property
    def key(self) -> int:
        """The column that best tells data from the rest: the dates, or else the first values."""
        dated = [column for column, kind in self.kinds.items() if kind is Kind.DATE]
        return min(dated or self.kinds, default=0)

    @property
    def is_dated(self) -> bool:
        return self.kinds.get(self.key) is Kind.DATE

    def kind(self, row: Row, column: int) -> Kind:
        return kind_of(row.cell(column), self.marks)

    def count(self, row: Row) -> tuple[int, int]:
        """How many of the value columns hold what they should, and how many a word."""
        found = [(self.kind(row, column), kind) for column, kind in self.kinds.items()]
        fitting = sum(kind is wanted for kind, wanted in found)
        return fitting, sum(kind is Kind.WORD for kind, _ in found)

    def is_surely_data(self, row: Row) -> bool:
        fitting, words = self.count(row)
        keyed = self.kind(row, self.key) is self.kinds.get(self.key)
        return keyed and fitting > words and 2 * len(row.cells) > self.width

    def may_be_data(self, row: Row) -> bool:
        """Whether leaving a row out could lose a value, or hide a stray word."""
        fitting, words = self.count(row)
        if self.is_dated and self.kind(row, self.key) is Kind.DATE:
            return True
        if not any(self.kind(row, column) is Kind.WORD for column in range(len(row.cells))):
            return True
        return fitting > 0 and (fitting >= words or len(row.cells) == self.width)

    def is_heading(self, row: Row) -> bool:
        """Whether a row names the columns, perhaps by numbers."""
        if any(map(heads_times, row.cells[: self.key + 1])):
            return True
        counted = [str(number) for number in range(self.width)]
        if self.width > 1 and row.cells == ["", *counted[:-1]]:  # a pandas frame without names
            return True
        return self.width > 2 and row.cells == counted and self.is_fractional


def _has_value(row: Row) -> bool:
    return any(kind_of(cell) in VALUES for cell in row.cells)


def _is_solid(row: Row) -> bool:
    """Whether a row looks like data in any table, unlike 'Latitude, 52.5'."""
    kinds = [kind_of(cell) for cell in row.cells]
    values = sum(kind in VALUES for kind in kinds)
    if kinds[0] in VALUES:
        return 3 * values >= kinds.count(Kind.WORD)
    return values > kinds.count(Kind.WORD) or (values > 1 and Kind.DATE in kinds)


def choose_table(rows: list[Row], table: int | None, unit: str) -> list[Row]:
    """Return the rows of the one table that is meant, with the lines around it."""
    wordy = [index for index, row in enumerate(rows) if not _has_value(row)]
    breaks = [i for i in wordy if sum(kind_of(cell) is Kind.WORD for cell in rows[i].cells) > 1]
    ends = []  # of each table
    for start, stop in pairwise([-1, *breaks, len(rows)]):
        solid = (index for index in range(stop - 1, start, -1) if _is_solid(rows[index]))
        if (last := next(solid, None)) is not None and next(solid, None) is not None:
            ends.append((start + 1, last + 1))
    if table is None and len(ends) > 1:
        starts = ", ".join(str(rows[start].line) for start, _ in ends[:12])
        raise InputError(
            f"There are {len(ends)} tables, whose data start on {unit}s {starts}. "
            "Choose one with table=, counting from 1."
        )
    if table is not None and table > max(1, len(ends)):
        raise InputError(f"table={table} is past the last table, which is {max(1, len(ends))}.")
    if table is None or len(ends) < 2:
        return rows
    return rows[ends[table - 2][1] if table > 1 else 0 : ends[table - 1][1]]


def find_body(rows: list[Row], profile: Profile, options: Options) -> tuple[int, int]:
    """Return the range of rows that hold data. A doubtful row is data, and so gets checked."""
    indices = range(len(rows))
    first = next((i for i in indices if profile.is_surely_data(rows[i])), None)
    if first is None:
        first = next(i for i in indices if _has_value(rows[i]))
    last = next((i for i in reversed(indices) if profile.is_surely_data(rows[i])), first)
    start = _first_row(rows, first, profile) if options.header is None else 0
    return start, _end(rows, last, profile) if options.footer is None else len(rows)


def _first_row(rows: list[Row], start: int, profile: Profile) -> int:
    if profile.is_heading(rows[start]) and start == 0:
        return 1
    while start > 0:
        row = rows[start - 1]
        if profile.is_heading(row) or not profile.may_be_data(row) or _is_year_range(row, rows):
            break
        start -= 1
    return start


def _is_year_range(row: Row, rows: list[Row]) -> bool:
    """NOAA opens a table of a row a year with its first and last years."""
    years = len(row.cells) == 2 and all(re.fullmatch("[0-9]{4}", cell) for cell in row.cells)
    return years and any(len(r.cells) > 12 and r.cells[0] == row.cells[0] for r in rows[:20])


def _end(rows: list[Row], last: int, profile: Profile) -> int:
    end = last + 1
    for index in range(end, len(rows)):
        row = rows[index]
        lone_code = profile.width > 2 and len(row.cells) == 1 and is_usual_code(row.cells[0])
        if lone_code or _SUMMARY.match(next(filter(None, row.cells), "")):
            continue
        # With one column of numbers, a word right below it has the whole shape of a row.
        adjoins = index == end and row.line == rows[index - 1].line + 1
        alone = len(profile.kinds) == 1 and not profile.is_dated and len(row.cells) == profile.width
        if profile.may_be_data(row) or (adjoins and alone):
            end = index + 1
    return end
