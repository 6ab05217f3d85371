"""Name the columns from the rows above the data."""

import re

from visiplex.base.errors import InputError
from visiplex.reader.codes import DECLARATION
from visiplex.reader.layout import Profile
from visiplex.reader.names import heads_times, literal, plain, unnamed, unused
from visiplex.reader.spellings import Kind, kind_of
from visiplex.reader.table import Row, quote

_FIELDS = {"open", "high", "low", "close", "adjclose", "volume"}
_UNIT = re.compile(r"[(\[].*[)\]]|")


def find_header(above: list[Row], comments: list[Row], first: Row, profile: Profile) -> list[Row]:
    """Return the rows that name the columns: none, one, or one for each level."""
    block = above[-1:]
    for row in reversed(above[-4:-1]):
        if row.line != block[0].line - 1:
            break
        block.insert(0, row)
    full = [row for row in block if _names_most(row, profile)]
    if profile.is_dated:  # one name over dates and values is a title
        full = [row for row in full if len(row.cells) > 1 or heads_times(row.cells[0])]
    if not full:
        # NumPy and many data centres write the header as a comment.
        width = max(profile.width, 1 + profile.is_dated)
        fitting = [r for r in comments if r.line < first.line and len(r.cells) == width]
        timed = [row for row in fitting if any(map(heads_times, row.cells))]
        return timed[:1] or [row for row in fitting if row.line == first.line - 1]

    last = block[-1]
    if len(full) > 1 and last is not full[-1] and len(last.cells) == 1:  # pandas names the index
        return [*full, last]
    timed = [row for row in full if any(map(heads_times, row.cells))]
    named = [row for row in full if not _holds_units(row)] or full
    names = timed[0] if timed else max(reversed(named), key=lambda row: sum(map(bool, row.cells)))
    if _repeats(names) or any(_repeats(row) and _count_fields(row) for row in full):
        levels = [row for row in block if any(row.cells[1:]) and not _holds_units(row)]
        return levels or [names]
    if not timed and len(full) > 1 and names is full[-1] and not profile.is_dated:
        _refuse_two_headers(full[-2], names, profile)
    return [names]


def _names_most(row: Row, profile: Profile) -> bool:
    """Whether a row has names for the value columns, as a title has not."""
    if profile.is_heading(row) and len(row.cells) > 1:
        return True
    columns = [column for column in profile.kinds if column or profile.width == 1] or [0]
    named = sum(bool(row.cell(column)) for column in columns)
    return 2 * named > len(columns) and any(kind_of(cell) is not Kind.NUMBER for cell in row.cells)


def _holds_units(row: Row) -> bool:
    return all(map(_UNIT.fullmatch, row.cells[1:] or row.cells))


def _repeats(row: Row) -> bool:
    names = [cell for cell in row.cells if cell]
    return len(set(names)) < len(names)


def _refuse_two_headers(upper: Row, lower: Row, profile: Profile) -> None:
    """With no dates to go by, the lower row may be names, units, or data with a stray word."""
    if len(upper.cells) == len(lower.cells):
        raise InputError(
            f"line {lower.line}: {quote(lower.cell(profile.key))} is not a number. "
            f"If that line names the columns, pass header={lower.line}."
        )


def column_names(header: list[Row], width: int) -> list[str]:
    """Flatten the header rows into one distinct name for each column."""
    cells = _flatten(header, width) if len(header) > 1 else header[0].cells if header else []
    names: dict[str, None] = {}
    for position in range(width):
        name = " ".join(cells[position].split()) if position < len(cells) else ""
        if declaration := DECLARATION.search(name):
            name = name[: declaration.start()].rstrip(" ([,;:") or name
        names[unused(literal(name) or unnamed(position), names)] = None
    return list(names)


def _flatten(header: list[Row], width: int) -> list[str]:
    """Join the levels as '<series> <field>', whichever comes first in the file."""
    levels = sorted((row for row in header if len(row.cells) > 1), key=_count_fields)
    spread = [_spread([row.cell(column) for column in range(1, width)]) for row in levels]
    corner = next((row.cells[0] for row in reversed(header) if row.cells[0]), "")
    return [corner, *(" ".join(filter(None, words)) for words in zip(*spread, strict=True))]


def _count_fields(row: Row) -> int:
    return len(_FIELDS & set(map(plain, row.cells)))


def _spread(cells: list[str]) -> list[str]:
    """A merged cell names the columns up to the next name."""
    name = ""
    return [name := cell or name for cell in cells]
