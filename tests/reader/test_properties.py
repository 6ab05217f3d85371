import csv
import gzip
import io
from datetime import date, datetime, time

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from visiplex.base.errors import InputError

pytestmark = pytest.mark.slow

SPELLINGS = ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d %H:%M"]
# Magnitudes far from each fill code, in hundredths.
CENTS = st.integers(-9000, 9000) | st.integers(110_000, 900_000)


@st.composite
def saved_tables(draw):
    """The bytes of a table in some dialect, and the rows that they stand for."""
    days = draw(st.sets(st.dates(date(1850, 1, 1), date(2040, 1, 1)), min_size=2, max_size=12))
    days = sorted({*days, date(2020, 1, 25)})  # which shows where the day stands
    width = draw(st.integers(1, 4))
    cents = [[draw(CENTS | st.none()) for _ in range(width)] for _ in days]
    cents[0] = [draw(CENTS) for _ in range(width)]
    separator, spelling = draw(st.sampled_from(",;\t| ")), draw(st.sampled_from(SPELLINGS))
    marks = str.maketrans(".,", draw(st.sampled_from([".,", ",."])))
    number = draw(st.sampled_from(["{:.2f}", "{:,.2f}", "${:,.2f}"]))
    missing = draw(st.sampled_from(["NA", "***", "null"] + ([] if separator == " " else [""])))

    def spell(value):
        return missing if value is None else number.format(value / 100).translate(marks)

    lines = [[d.strftime(spelling), *map(spell, row)] for d, row in zip(days, cents, strict=True)]
    text = io.StringIO()
    text.write(draw(st.sampled_from(["", "Température\n\n", "# a comment\n"])))
    writer = csv.writer(
        text,
        delimiter=separator,
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    if draw(st.booleans()):
        writer.writerow(["Date", *"abcd"[:width]])
    writer.writerows(draw(st.permutations(lines)))
    text.write(draw(st.sampled_from(["", "\n\n", "\nAll rights reserved\n"])))
    raw = text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    times = [datetime.combine(day, time()) for day in days] if "%H" in spelling else days
    values = [[None if value is None else value / 100 for value in row] for row in cents]
    return raw, [(when, *row) for when, row in zip(times, values, strict=True)]


@pytest.mark.slow
@settings(max_examples=300)
@given(saved_tables())
def test_any_dialect_reads_back(load_text, table):
    raw, rows = table
    assert load_text(raw).frame.rows() == rows


@given(st.lists(st.floats(-90, 90), min_size=1), st.sampled_from(["{!r}", "{:.17e}"]))
def test_floats_read_back_exactly(columns, values, spelling):
    assert columns("v\n" + "\n".join(map(spelling.format, values)), guess_codes=False) == {
        "v": values
    }


def binary_files():
    frame = pl.DataFrame({"day": ["2020-01-01", "2020-01-02"], "v": [1.5, 2.5]})
    for write in (frame.write_parquet, frame.write_ipc, lambda to: np.save(to, np.arange(4.0))):
        write(stream := io.BytesIO())
        yield stream.getvalue()
    yield gzip.compress(frame.write_csv().encode(), mtime=0)


@st.composite
def mutated_files(draw):
    texts = saved_tables().map(lambda table: table[0])
    raw = bytearray(draw(texts | st.sampled_from(list(binary_files()))))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(raw)))
        raw[at : at + draw(st.integers(0, 3))] = draw(st.binary(max_size=3))
    return bytes(raw)


WORDS = [
    *("date", "time", "year", "month", "day", "hour", "Jan", "^a.*$", "*", "NA", "#", '"', ""),
    *("1", "2020", "-99.99", "1,5", "1e999", "9" * 50, "2020-01-02", "1/2/03", "9:30", "20200102"),
]
JUMBLES = st.builds(
    lambda rows, separator: "\n".join(map(separator.join, rows)),
    st.lists(st.lists(st.sampled_from(WORDS), max_size=4), max_size=6),
    st.sampled_from(",; "),
)


@pytest.mark.slow
@settings(max_examples=500)
@given(st.binary() | mutated_files() | JUMBLES)
def test_any_bytes_give_a_frame_or_a_one_line_error(load_text, content):
    try:
        outcome = load_text(content).frame
    except InputError as error:
        outcome = str(error)
    assert isinstance(outcome, pl.DataFrame) or "\n" not in outcome


@pytest.mark.parametrize("title", ["Heat\n\n", "# Heat\n"])
def test_a_title_over_a_column_that_is_mostly_empty(load_text, title):
    frame = load_text(title + "2000-01-01,0.5\n2000-01-02,\n2020-01-25,\n").frame
    assert frame.to_series(1).to_list() == [0.5, None, None]


def test_the_spaces_in_dates_are_no_separator(load_text):
    frame = load_text("17 Jul 1900\t8.5\n25 Oct 2000\t***\n06 Jun 2018\t***\n").frame
    assert frame.row(0) == (date(1900, 7, 17), 8.5)
    frame = load_text("July 17, 1900;8.5\nMay 25, 2000;***\nJune 06, 2018;***\n").frame
    assert frame.row(0) == (date(1900, 7, 17), 8.5)


def test_missing_marks_among_spaced_decimal_commas(load_text):
    frame = load_text("Date a b\n13.07.1868 -6,77 null\n25.01.2020 16,87 2,5\n").frame
    assert frame.row(1) == (date(2020, 1, 25), 16.87, 2.5)
