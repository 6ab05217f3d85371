"""Text as numbered lines, and a sample of them as rows of cells."""

import codecs
import csv
import mmap
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from visiplex.base.errors import InputError
from visiplex.reader.rows import Row, trimmed
from visiplex.reader.spellings import VALUES, CellKind, kind_of

# A table has too few letters to tell one legacy code page from another.
_UTF8 = ("ascii", "utf-8", "utf-8-sig")
_ENCODINGS = (*_UTF8, "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# A spreadsheet's #N/A or #DIV/0! is a cell.
_COMMENT = r"\s*(?:#(?!N/?[AV]\b|[A-Z/0]+[!?]|#{3,}[,;\t])+|%+ |//|```)"
_SEPARATORS = "\t;|, "
Bytes = bytes | mmap.mmap
BLOCK = 1 << 18  # the bytes that NumPy takes at a time, so that they stay in the cache


class Lines:
    """A text in UTF-8, whose lines count from 1."""

    def __init__(self, data: Bytes, encoding: str | None, evidence: int) -> None:
        """Unless the encoding is given, the first `evidence` bytes decide it."""
        head = data[:evidence]
        if encoding is None:
            from chardet import detect

            encoding = detect(head, include_encodings=_ENCODINGS, max_bytes=evidence)["encoding"]
        try:
            is_utf8 = codecs.lookup(encoding or "").name in _UTF8 and codecs.utf_8_decode(head)
            self.data = data if is_utf8 else str(data, encoding or "").encode()
        except (LookupError, ValueError) as error:
            cause = f"is not {encoding}" if encoding else "is in no known format"
            raise InputError(f"The file {cause}. If it is text, pass its encoding=.") from error
        if re.search(rb"\r[^\n]", self.data[:BLOCK]):  # Polars ends a line only at a line feed
            self.data = re.sub(rb"\r+\n|\r", b"\n", self.data)
        # Counting line feeds is far quicker than locating them, which waits until it is needed.
        blocks = np.split(np.frombuffer(self.data, np.uint8), range(BLOCK, len(self.data), BLOCK))
        self._before = [0, *accumulate(int(np.count_nonzero(block == 10)) for block in blocks)]
        self._ends = cache(lambda n: np.flatnonzero(blocks[n] == 10) + (n * BLOCK + 1))
        self.count = self._before[-1] + (self.data[-1:] != b"\n")

    def end(self, number: int) -> int:
        """The offset of the byte after a line."""
        if not 0 < number <= self._before[-1]:
            return len(self.data) if number else 0
        block = bisect_left(self._before, number) - 1
        return int(self._ends(block)[number - 1 - self._before[block]])

    def __getitem__(self, number: int) -> str:
        line = self.data[self.end(number - 1) : self.end(number)].decode("utf-8-sig")
        if "\0" in line:
            raise InputError(f"line {number} holds a zero byte. If this is text, pass encoding=.")
        return line.rstrip("\r\n\x1a")


def choose_separator(lines: list[str], decimal: str | None) -> str:
    """The separator under which the lines fall most cleanly into numbers and dates."""
    lines = ["", *(line[:500] for line in lines if line.strip() and not re.match(_COMMENT, line))]
    # Prose has spaces and commas of its own, so prefer lines that are largely digits.
    shares = [len(re.findall("[0-9]", line)) / (len(line) or 1) for line in lines]
    data = [place for place, share in enumerate(shares) if share >= min(0.25, max(shares) / 2)]
    sample = [lines[place] for place in data[:: len(data) // 12 + 1]]

    def merit(separator: str) -> tuple[int, ...]:
        above, *rows = (_split([line], separator)[0] for line in (lines[data[0] - 1], *sample))
        kinds = [(cell, kind_of(cell)) for row in rows for cell in row]
        digits = sum(len(re.findall("[0-9]", cell)) for cell, kind in kinds if kind in VALUES)
        others = set(_SEPARATORS) - {separator, " "}
        unsplit = sum(kind is CellKind.WORD and not others.isdisjoint(cell) for cell, kind in kinds)
        width, is_rare = max(map(len, rows)), separator not in ", "
        return digits > 0, -unsplit, digits, width > 1, is_rare, len(above) == width, -width

    only_decimal = decimal == "," and not any('"' in line for line in sample)
    return max(_SEPARATORS.replace(",", "") if only_decimal else _SEPARATORS, key=merit)


def _split(lines: Iterable[str], separator: str, strict: bool = False) -> tuple[list[str], int]:
    """The cells of the first record, and how many lines it takes."""
    ended = ((line.replace("\t", " ") if separator == " " else line) + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)
    return trimmed(next(reader, [])), reader.line_num


def well_quoted(separator: str) -> str:
    """The pattern of a line whose quotes Polars understands."""
    between, quoted = rf"\U{ord(separator):08x}", '"(?:[^"]|"")*"'
    if separator == " ":
        return rf'^(?:(?:{quoted}|\s*[^"\s]+)(?:[ \t]|$))*\s*$'
    return rf'^(?:(?:{quoted}|[^"{between}]*)(?:{between}|$))*$'


def split_rows(lines: Lines, sample: set[int], separator: str) -> tuple[list[Row], list[Row]]:
    """The rows and the comments on some lines. Lines that a quoted cell runs into join `sample`."""
    rows, comments, end = [], [], 0
    for number in sorted(sample):
        if number < end:
            continue
        if mark := re.match(_COMMENT, line := lines[number]):
            # Over columns parted by spaces, a comment may part its names in any way.
            between = "[,;]" if re.search("[,;]", line) else r"\s+"
            text = line[mark.end() :].strip().lstrip("#")
            words = re.split(between, text) if separator == " " else text.split(separator)
            comments.append(Row(number, trimmed(words)))
            continue
        try:
            below = range(number, lines.count + 1)
            cells, count = _split(map(lines.__getitem__, below), separator)
            if count > 1:  # a cell may hold line breaks, but a stray quote must not swallow rows
                _split(map(lines.__getitem__, below), separator, strict=True)
        except csv.Error as error:
            cause = "opens a quote that is never closed" if '"' in line else "cannot be split"
            raise InputError(f"line {number} {cause}.") from error
        sample.update(range(number, end := number + count))
        if cells or line.strip() == '""':  # how one column writes a missing value
            is_plain = '"' not in line or (cells and re.match(well_quoted(separator), line))
            rows.append(Row(number, cells or [""], mended=not is_plain))
    return _realigned(rows, lines) if separator == " " else rows, comments


def _realigned(rows: list[Row], lines: Lines) -> list[Row]:
    """In a table of fixed widths, cut a row that seems short where the other rows' cells end."""
    spread = [lines[row.line] for row in rows[:: len(rows) // 40 + 1] if row.has_value()]
    layouts = Counter(tuple(cell.end() for cell in re.finditer(r"\S+", line)) for line in spread)
    edges = next((edges for edges, count in layouts.items() if 2 * count > len(spread)), ())
    for place, row in enumerate(rows if "  " in "".join(spread) else ()):
        if 1 < len(row.cells) < len(edges) and len(line := lines[row.line].rstrip()) <= edges[-1]:
            line = " " + line.ljust(edges[-1])
            pieces = [line[start + 1 : end + 1] for start, end in pairwise((-1, *edges))]
            # Fortran fills a whole field with stars, which then touch its neighbours.
            if all(re.fullmatch(r' +[^ *"]*| *\*+', piece) for piece in pieces):
                rows[place] = Row(row.line, [piece.strip() for piece in pieces], mended=True)
    return rows
