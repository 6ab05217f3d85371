"""Name the columns from the rows above the data."""

import re

from visiplex.base.errors import InputError
from visiplex.reader.codes import DECLARATION
from visiplex.reader.names import heads_times, is_time_name, literal, plain, unnamed, unused
from visiplex.reader.rows import Profile, Row
from visiplex.reader.spellings import CellKind, kind_of, quote

_FIELDS = {"open", "high", "low", "close", "adjclose", "volume"}
_UNIT = r"[(\[].*[)\]]|-*|[0-9]+[sdn]"  # or a column's width and type, as the USGS gives them


def find_header(above: list[Row], comments: list[Row], first: Row, profile: Profile) -> list[Row]:
    """Return the rows that name the columns: none, one, or one for each level."""
    # Up to four rows, with no empty line between them.
    block = [row for n, row in enumerate(above[:-5:-1]) if row.line == above[-1].line - n][::-1]
    if not (full := [row for row in block if _names_most(row, profile)]):
        return _header_in_comments(comments, first, profile)
    if len(full) > 1 and block[-1] is not full[-1] and len(block[-1].cells) == 1:
        return [*full, block[-1]]  # pandas names the index in a row of its own
    timed = [row for row in full if profile.is_heading(row) or any(map(is_time_name, row.cells))]
    names = _row_of_names(timed, full, profile)
    if _repeats(names) or any(_repeats(row) and _count_fields(row) for row in full):
        return [row for row in block if any(row.cells[1:]) and not _holds_units(row)] or [names]
    # With no dates to go by, the lower row may be names, units, or data with a stray word.
    is_lower = len(full) > 1 and names is full[-1] and len(full[-2].cells) == len(names.cells)
    if is_lower and not timed and not profile.is_dated:
        stray = f"line {names.line}: {quote(names.cell(profile.key))} is not a number."
        raise InputError(f"{stray} If that line names the columns, pass header={names.line}.")
    return [names]


def _names_most(row: Row, profile: Profile) -> bool:
    """Whether a row has names for the value columns, as a title has not."""
    if len(row.cells) > 1 and profile.is_heading(row):
        return True
    if len(row.cells) == 1 and profile.is_dated and not heads_times(row.cells[0]):
        return False
    columns = [column for column in profile.kinds if column or profile.width == 1] or [0]
    named = sum(bool(row.cell(column)) for column in columns)
    return 2 * named > len(columns) and any(kind_of(c) is not CellKind.NUMBER for c in row.cells)


def _header_in_comments(comments: list[Row], first: Row, profile: Profile) -> list[Row]:
    """NumPy and many data centres write the header as a comment. 'rate: 300' is a setting."""
    width = max(profile.width, 1 + profile.is_dated)
    fitting = [row for row in comments if row.line < first.line and len(row.cells) == width]
    fitting = [row for row in fitting if not re.search(r"[:=](\s|[-0-9])", " ".join(row.cells))]
    timed = [row for row in fitting if any(map(heads_times, row.cells))]
    return timed[:1] or [row for row in fitting if row.line == first.line - 1]


def _row_of_names(timed: list[Row], full: list[Row], profile: Profile) -> Row:
    """Tell the names from a title above them, and from units below such as 'yr degC'."""
    if timed:
        named = [r for r in timed if not re.fullmatch("(?i)yr|year|day|yy.*", r.cell(profile.key))]
        return named[-1] if timed[0] in named else timed[0]
    named = [row for row in full if not _holds_units(row)] or full
    return max(reversed(named), key=lambda row: sum(map(bool, row.cells)))


def _holds_units(row: Row) -> bool:
    return all(re.fullmatch(_UNIT, cell) for cell in row.cells[1:] or row.cells)


def _repeats(row: Row) -> bool:
    return len(set(row.cells) - {""}) < sum(map(bool, row.cells))


def _count_fields(row: Row) -> int:
    return len(_FIELDS & set(map(plain, row.cells)))


def column_names(header: list[Row], width: int) -> list[str]:
    """Flatten the header rows into one distinct name for each column."""
    cells = _flatten(header, width) if len(header) > 1 else header[0].cells if header else []
    names: dict[str, None] = {}
    for position in range(width):
        name = " ".join(cells[position].split()) if position < len(cells) else ""
        if declaration := re.search(DECLARATION, name):
            name = name[: declaration.start()].rstrip(" ([,;:") or name
        names[unused(literal(name) or unnamed(position), names)] = None
    return list(names)


def _flatten(header: list[Row], width: int) -> list[str]:
    """Join the levels as '<series> <field>'. A merged cell names the columns up to the next."""
    levels = []
    for row in sorted((row for row in header if len(row.cells) > 1), key=_count_fields):
        name = ""
        levels.append([name := row.cell(column) or name for column in range(1, width)])
    corner = next((row.cells[0] for row in reversed(header) if row.cells[0]), "")
    return [corner, *(" ".join(filter(None, words)) for words in zip(*levels, strict=True))]
