from datetime import UTC, date, datetime

import polars as pl
import pytest

from visiplex.base.errors import InputError
from visiplex.reader import find_column, find_time_column, parse_times


def parsed(*texts, dates=None):
    return parse_times(pl.Series("when", texts), dates)


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-31", "2024/3/31", "2024.03.31", "20240331", "31/03/2024", "3/31/2024"),
        *("31.03.2024", "31 Mar 2024", "31-MAR-24", "31Mar2024", "March 31st, 2024", "3/31/24"),
        *("Sun, 31 March 2024", "31. März 2024", "2024-Mar-31", "2024年3月31日", " 2024-03-31 "),
    ],
)
def test_spellings_of_a_day(text):
    assert parsed(text).to_list() == [date(2024, 3, 31)]


@pytest.mark.parametrize(
    "text",
    ["2024-04", "2024M04", "04/2024", "Apr 2024", "Apr-24", "2024Q2", "Q2 2024", "2024-W14"],
)
def test_a_period_is_its_first_day(text):
    assert parsed(text).to_list() == [date(2024, 4, 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-31T13:05", datetime(2024, 3, 31, 13, 5)),
        ("2024-03-31 13:05:07.250", datetime(2024, 3, 31, 13, 5, 7, 250_000)),
        ("2024-03-31 13:05:07,25", datetime(2024, 3, 31, 13, 5, 7, 250_000)),
        ("3/31/2024 1:05 PM", datetime(2024, 3, 31, 13, 5)),
        ("3/31/2024 12:05 AM", datetime(2024, 3, 31, 0, 5)),
        ("2024-03-31-13", datetime(2024, 3, 31, 13)),
        ("2024-03-31 24:00", datetime(2024, 4, 1)),
        ("20240331 130507", datetime(2024, 3, 31, 13, 5, 7)),
        ("1650-03-31 13:05", datetime(1650, 3, 31, 13, 5)),
        ("2024-03-31T13:05:00Z", datetime(2024, 3, 31, 13, 5, tzinfo=UTC)),
        ("2024-03-31T13:05:00-03:30", datetime(2024, 3, 31, 16, 35, tzinfo=UTC)),
        ("2024-03-31 13:05 EDT", datetime(2024, 3, 31, 17, 5, tzinfo=UTC)),
    ],
)
def test_spellings_of_a_moment(text, expected):
    assert parsed(text).to_list() == [expected]


def test_nanoseconds_are_kept():
    assert parsed("1970-01-01 00:00:01.000000007").dt.epoch("ns").to_list() == [10**9 + 7]


def test_offsets_keep_the_local_calendar():
    times = parsed("2020-01-01 00:00+01:00", "2020-07-01 00:00+02:00")
    assert times.dt.date().to_list() == [date(2020, 1, 1), date(2020, 7, 1)]
    assert times[1] == datetime(2020, 6, 30, 22, tzinfo=UTC)


def test_day_or_month_first_is_never_guessed():
    with pytest.raises(InputError, match=r"row 2: '01/02/2020'.*dates='day-first'"):
        parsed("01/01/2020", "01/02/2020")
    assert parsed("01/02/2020", dates="day-first")[0] == date(2020, 2, 1)
    assert parsed("01/02/2020", dates="month-first")[0] == date(2020, 1, 2)
    assert parsed("01/02/2020", "13/02/2020")[0] == date(2020, 2, 1)
    assert parsed("01|02|2020", dates="%d|%m|%Y")[0] == date(2020, 2, 1)


def test_short_years_stay_together():
    years = [1945, 1970, 1995, 2015]
    assert parsed(*(f"12/31/{year % 100}" for year in years)).dt.year().to_list() == years
    assert parsed("30/03/25", "31/03/25", "01/04/25")[2] == date(2025, 4, 1)


@pytest.mark.parametrize(
    "text", ["2020-02-30", "2020-01-01 25:00", "soon", "2020-01-01 10:00Z", "02/13/2020"]
)
def test_a_bad_date_is_an_error(text):
    with pytest.raises(InputError, match="row"):
        parsed("13/02/2020 10:00", "14/02/2020 10:00", text)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Year,Month,Day,v\n2020,2,29,7", {}, date(2020, 2, 29)),
        ("Year,Month,Day,v\n2020,2,29,7", {"time": "year"}, date(2020, 2, 29)),
        ("v,month,year\n7,Feb,2020", {}, date(2020, 2, 1)),
        ("year,doy,v\n2020,60,7", {}, date(2020, 2, 29)),
        ("year,quarter,v\n2020,Q3,7", {}, date(2020, 7, 1)),
        ("#YY MM DD hh mm v\n98 02 03 04 50 7", {}, datetime(1998, 2, 3, 4, 50)),
        ("Date,Time,v\n2020-02-29,9:30,7", {}, datetime(2020, 2, 29, 9, 30)),
        ("DATE,TIME,v\n20200229,093000,7\n20200229,093100,7", {}, datetime(2020, 2, 29, 9, 30)),
        ("date,v\n20200229,7", {}, date(2020, 2, 29)),
        ("date,v\n202002,7", {}, date(2020, 2, 1)),
        ("date,v\n1871.1,7\n1871.11,7", {}, date(1871, 10, 1)),
        ("Datum;v\n02.2020;7\n03.2020;7", {}, date(2020, 2, 1)),
        ("date,v\n200229,7", {"dates": "%y%m%d"}, date(2020, 2, 29)),
        ("date,v\n43890,7", {"dates": "excel"}, date(2020, 2, 29)),
        ("date,v\n43890,7", {"time": "date"}, 43890),
        ("time,v\n86400,7", {"dates": "unix"}, datetime(1970, 1, 2, tzinfo=UTC)),
        ("time,v\n86400000000,7", {"dates": "unix-us"}, datetime(1970, 1, 2, tzinfo=UTC)),
        ("v,MESS_DATUM\n7,20200229", {}, date(2020, 2, 29)),
        ("date,v\n2020022824,7", {}, datetime(2020, 2, 29)),
        ("season,year,v\nJFM,2020,7", {}, date(2020, 2, 1)),
        ("v,open_time\n7,3", {}, 3),
        ("v,Year\n7,1850.083", {}, 1850.083),
        ("v,Time (s)\n7,3", {}, 3),
        ("v,depth\n7,3", {"time": "DEPTH"}, 3),
        ("time,v\n0:01:30,7", {}, 90),
    ],
)
def test_the_time_comes_first(load_text, text, options, expected):
    loaded = load_text(text, **options)
    assert loaded.frame.row(0) == (expected, 7)
    assert loaded.frame.columns == [loaded.time, "v"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Year,Month,Day,v\n2021,2,28,1\n2021,2,29,1\n", "line 3: '2021-2-29'"),
        ("date,v\n43890,7\n", "dates='excel'"),
        ("start,end,v\n2020-01-01,2020-01-02,1\n", "'start', 'end'.*time="),
        ("time,v\n23:59,1\n00:00,2\n", "line 3.*next day"),
    ],
)
def test_doubtful_times_are_errors(columns, text, message):
    with pytest.raises(InputError, match=message):
        columns(text)


def test_sorting_is_stable_and_needs_a_time(columns):
    assert columns("t,v\n2,1\n1,2\n2,3\n1,4\n") == {"t": [1, 1, 2, 2], "v": [2, 4, 1, 3]}
    assert columns("T,v\n2,1\n1,2\n") == {"T": [2, 1], "v": [1, 2]}


def test_finding_columns():
    schema = pl.Schema({"year": pl.Int64, "when": pl.Date, "a": pl.Int64, "A": pl.Int64})
    assert find_time_column(schema, None) == "when"
    assert find_time_column(schema, "YEAR") == "year"
    assert find_time_column(pl.Schema({"v": pl.Int64}), None) is None
    assert find_column(schema, "A", "value") == "A"
    with pytest.raises(InputError, match=r"value='b'.*'year', 'when'"):
        find_column(schema, "b", "value")


def test_a_year_and_a_month_need_no_header(columns):
    found = columns("1999 11 1.5\n1999 12 2.5\n2000 1 3.5\n")
    assert found["time"] == [date(1999, 11, 1), date(1999, 12, 1), date(2000, 1, 1)]
    assert columns("1999 11 1.5\n2000 12 2.5\n")["column_2"] == [11, 12]


def test_a_column_may_change_its_format():
    texts = ("2020-01-02", "2020-01-02 10:00", "20-01-02 11:00:00.500", "0850-01-01", "NA")
    assert parsed(*texts, dates="year-first").to_list() == [
        *(datetime(2020, 1, 2), datetime(2020, 1, 2, 10), datetime(2020, 1, 2, 11, 0, 0, 500_000)),
        *(datetime(850, 1, 1), None),
    ]
