from datetime import date, datetime

import pytest

from visiplex.base.errors import InputError

ROWS = "2020-01-01,1.5\n2020-01-02,2.5\n2020-01-03,3.5\n"
DAYS = [date(2020, 1, day) for day in (1, 2, 3)]
CLEAN = {"Date": DAYS, "Level": [1.5, 2.5, 3.5]}


@pytest.mark.parametrize(
    "text",
    [
        "River levels\n\nDate,Level\n" + ROWS,
        'A 5" gauge\nDate,Level\n' + ROWS,
        "Source,Agency\nDate,Level\n" + ROWS,
        "Exported,2024-01-31\nStation,1234\nDate,Level\n" + ROWS,
        "2024-01-31\nDate,Level\n" + ROWS,
        "lat,lon,height\n52.5,13.4,38\n\nDate,Level\n" + ROWS,
        "# made by a logger\n# Date,Level\n" + ROWS,
        "Date,Level\n,m\n" + ROWS,
        "Date,Level\n-,-\n" + ROWS,
        "Date,Level\n(UTC),(m)\n" + ROWS,
        ",Gauge\nDate,Level\n" + ROWS,
        "Date,Level\n" + ROWS + "Total,7.5\n",
        "Date,Level\n" + ROWS + "\nAll rights reserved\nSource: Agency, 2020\n",
        "Date,Level\n" + ROWS + ",\n,\n",
        "Date,Level\n" + ROWS.replace("\n", "\n  \n# checked\n"),
        "Date,Level,\n" + ROWS.replace("\n", ",\n"),
        "sep=;\nDate;Level\n" + ROWS.replace(",", ";"),
        "Date Level\n" + ROWS.replace(",", "   ").replace(".", ","),
        ("Date,Level\n" + ROWS).replace("\n", "\r"),
        ",Date,Level\n0,2020-01-01,1.5\n1,2020-01-02,2.5\n2,2020-01-03,3.5\n",
        "Weather by day\nDate Level\n" + ROWS.replace(",", " "),
        "Time series\nDate Level\n" + ROWS.replace(",", " "),
        "% Date, Level\n" + ROWS.replace(",", " "),
        "Date,Level\n10d,8s\n" + ROWS,
        "Date,Level\n" + ROWS.replace("2020-01-03", "Date,Level\n2020-01-03"),
        "Date Level\n" + ROWS.replace(",", " ").replace("3.5", "3.5 Provisional"),
        "Level,Date\n3.5,2020-01-03\n2.5,2020-01-02\n1.5,2020-01-01",
    ],
)
def test_surroundings_change_nothing(columns, text):
    assert list(columns(text).items()) == list(CLEAN.items())


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("v\noops\n1\n2\n", 2),
        ("v\n1\n2\noops\n", 4),
        ("oops,2\n3,4\n5,6\n", 1),
        ("1,oops\n3,4\n5,6\n", 1),
        ("a,b\noops,2\n3,4\n5,6\n", 2),
        ("a,b\n1,2\n3,4\noops,6\n", 4),
        ("name,v\nA,1\nB,oops\n", 3),
        ("oops,1.5\n" + ROWS, 1),
        ("2019-01-01,oops\n" + ROWS, 1),
        ("Title\n\nd,v\n# note\n2019-01-01,oops\n" + ROWS, 5),
        ("d,v\n" + ROWS + "2021-01-01,oops\n", 5),
        ("d,v\n" + ROWS + "oops,1\n", 5),
        ("d,v\n2020-01-01,1\noops,oops\n2020-01-02,2\n", 3),
        ('"two\nlines",v\n1,2\n3,oops\n', 4),
    ],
)
def test_a_stray_word_is_an_error_with_its_line(columns, text, line):
    with pytest.raises(InputError, match=rf"series\.csv, line {line}: 'oops'"):
        columns(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("Date,Level\n", "no rows"),
        ('a,v\n"x,2\ny,3\nz,4\n', "line 2 opens a quote"),
        ("date,v\n2020-01-01,1,5\n2020-01-02,2,5\n", "line 2 has 3 cells.*separator="),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", "line 3.* has 2 cells"),
        ("v\n1,5\n2,25\n", "line 2: '1,5'.*decimal="),
        ("v\n1,234.5\n2,345.5\n", "line 2: '1,234.5'.*decimal="),
        ("d,v\n" + ROWS + ",4.5\n", "line 5.*without a time"),
    ],
)
def test_broken_tables_name_the_cause(columns, text, message):
    with pytest.raises(InputError, match=message):
        columns(text)


def test_stacked_tables_need_a_choice(columns):
    text = "North\nDate,Level\n" + ROWS + "\nSouth\nyear,a,b\n2001,1,2\n2002,3,4\n"
    with pytest.raises(InputError, match=r"2 tables.* lines 3, 9.*table="):
        columns(text)
    assert columns(text, table=1) == CLEAN
    assert columns(text, table=2) == {"year": [2001, 2002], "a": [1, 3], "b": [2, 4]}
    with pytest.raises(InputError, match="table=3"):
        columns(text, table=3)


def test_header_and_footer_mark_the_table(columns):
    assert columns("Title\nv\n1\n2\nend\n", header=2, footer=5) == {"v": [1, 2]}
    assert columns("10,20\n1,2\n3,4\n", header=1) == {"10": [1, 3], "20": [2, 4]}
    assert columns("v\n1,5\n2,25\n", decimal=",") == {"v": [1.5, 2.25]}


def test_rows_that_look_like_something_else_are_kept(columns):
    assert columns("0,1,2\n1,2,3\n")["column_1"] == [0, 1]
    assert columns("a,b\nNA,NA\n1,2\n3,4\nNA,NA\n")["a"] == [None, 1, 3, None]
    assert columns('v\n1\n""\n3\n') == {"v": [1, None, 3]}
    assert columns("pump,v\nNA,1\n#2,3\nB,2\n") == {"pump": ["NA", "#2", "B"], "v": [1, 3, 2]}


def test_numbers_may_be_names(columns):
    assert list(columns("Date,7203,6758\n2020-01-01,1,2\n")) == ["Date", "7203", "6758"]


@pytest.mark.parametrize(
    "header",
    [
        "Ticker,A,A,B,B\nPrice,Open,Close,Open,Close\nDate,,,,\n",
        "Price,Open,Close,Open,Close\nTicker,A,A,B,B\nDate,,,,\n",
        ",A,,B,\nDate,Open,Close,Open,Close\n",
    ],
)
def test_header_rows_are_flattened(columns, header):
    names = list(columns(header + "2020-01-01,1,2,3,4\n2020-01-02,5,6,7,8\n"))
    assert names == ["Date", "A Open", "A Close", "B Open", "B Close"]


def test_one_ticker_keeps_its_name(columns):
    text = "Price,Close,Open\nTicker,A,A\nDate,,\n2020-01-01,1,2\n"
    assert list(columns(text)) == ["Date", "A Close", "A Open"]


def test_a_space_may_part_date_and_clock(columns):
    text = "date v\n2020-01-01 10:00 1.5\n2020-01-01 11:00 2.5\n"
    assert columns(text) == {"date": [datetime(2020, 1, 1, h) for h in (10, 11)], "v": [1.5, 2.5]}


def test_bars_are_named_only_when_their_values_prove_it(columns):
    bars = "2020-01-01,2,4,1,3,9\n2020-01-02,3,5,2,2,9\n2020-01-03,2,3,2,3,9\n"
    assert list(columns(bars))[1:] == ["Open", "High", "Low", "Close", "Volume"]
    assert list(columns(bars.replace("2,4,1", "2,2,1")))[1] == "column_2"


def test_a_row_a_year_becomes_a_row_a_month(load_text):
    months = "JAN,FEB,MAR,APR,MAY,JUN,JUL,AUG,SEP,OCT,NOV,DEC"
    rows = [",".join(map(str, [2000 + y, *range(12 * y, 12 * y + 12), 50])) for y in (1, 0)]
    loaded = load_text("\n".join([f"YEAR,{months},Annual", *rows]))
    assert loaded.frame.rows() == [(date(2000 + n // 12, n % 12 + 1, 1), n) for n in range(24)]
    assert loaded.notes == ("Columns that are not months were left out: 'Annual'.",)


def test_the_year_may_follow_its_months(columns):
    text = "Dec,Nov,Oct,Sep,Aug,Jul,Jun,May,Apr,Mar,Feb,Jan,Year\n12,11,10,9,8,7,6,5,4,3,2,1,2000\n"
    assert columns(text)["value"] == list(range(1, 13))


def test_a_name_may_start_like_compressed_data(columns):
    assert columns("x^2,y\n1,2\n") == {"x^2": [1], "y": [2]}


def test_a_title_of_two_words_is_no_header_over_tabs(columns):
    assert list(columns("My data\n" + ROWS.replace(",", "\t"))) == ["column_1", "column_2"]


def test_dashes_under_the_header(columns):
    assert columns("a b\n--- ---\n1 2\n3 4\n") == {"a": [1, 3], "b": [2, 4]}
    assert columns("a,b\n-,-\n1,-\n3,4\n") == {"a": [None, 1, 3], "b": [None, None, 4]}


def test_spaces_within_numbers_are_no_separator(columns):
    found = columns("Date;Débit\n13/01/2019;1 480,45\n14/01/2019;1 481,5\n")
    assert found["Débit"] == [1480.45, 1481.5]


def test_a_title_about_days_is_no_header(columns):
    text = "Weather by day\ndate tmax rain\n2020-01-01 1.5 0\n2020-01-02 2.5 3\n"
    assert list(columns(text)) == ["date", "tmax", "rain"]


def test_a_setting_in_a_comment_is_no_name(columns):
    assert list(columns("# cut off (Hz): 300\n1.5\n2.5\n")) == ["column_1"]
    assert list(columns("# voltage (mV)\n1.5\n2.5\n")) == ["voltage (mV)"]


def test_fixed_widths_show_which_cell_is_blank(columns):
    text = "  a   b   c\n  1   2   3\n  4       6\n  7****   9\n" + " 10  11  12\n" * 3
    assert columns(text)["b"] == [2, None, None, 11, 11, 11]


def test_a_header_that_starts_the_times_again_opens_another_table(columns):
    with pytest.raises(InputError, match="2 tables"):
        columns(("Date,Level\n" + ROWS) * 2)


def test_any_character_may_be_the_separator(columns):
    for separator in "^¦":
        assert (
            columns(("Date,Level\n" + ROWS).replace(",", separator), separator=separator) == CLEAN
        )
