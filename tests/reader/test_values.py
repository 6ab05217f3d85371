import numpy as np
import polars as pl
import pytest

from visiplex.base.errors import InputError
from visiplex.reader import load


@pytest.fixture
def values(columns):
    def read_cells(cells, title="", **options):
        rows = "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells))
        return columns(f"{title}t\tv\n{rows}", **options)["v"]

    return read_cells


@pytest.mark.parametrize(
    "cell",
    [
        *("-1234.5", "-1,234.5", "-1234,5", "-1.234,5", "-1 234,5", "-1\xa0234,5", "-1'234.5"),
        *("-$1,234.50", "$-1234.5", "($1,234.50)", "-1.234,50 €", "−1234.5", "-1234.5%"),
        *("-1.2345e3", "-1.2345D+03"),
    ],
)
def test_spellings_of_a_number(values, cell):
    assert values([cell, "7"]) == [-1234.5, 7]


def test_integers_stay_exact(load_text):
    frame = load_text(f'a,b,c\n{2**53 + 1},{2**70},"1,234,567"\nNA,1,1\n').frame
    assert frame.row(0) == (2**53 + 1, 2**70, 1_234_567)
    assert frame.dtypes == [pl.Int64, pl.Int128, pl.Int64]


def test_thousands_or_decimals(values, columns):
    with pytest.raises(InputError, match=r"line 2: '1,234'.*decimal="):
        values(["1,234", "2,345"])
    assert values(["1,234"], decimal=".") == [1234]
    assert values(["1,234"], decimal=",") == [1.234]
    assert columns("a;b\n1.234;0,5\n")["a"] == [1234]
    with pytest.raises(InputError, match="decimal="):
        columns("a;b\n1.234;5\n")
    with pytest.raises(InputError, match="line 4: '3,5'"):
        values(["1.5", "2.5", "3,5"])


def test_volumes_and_labels(columns):
    found = columns("Ticker,tenor,Vol.\n0005,3M,1.5K\n0700,6M,2M\n1,1M,5\n")
    assert found["Ticker"] == ["0005", "0700", "1"]
    assert found["tenor"] == ["3M", "6M", "1M"]
    assert found["Vol."] == [1500, 2e6, 5]


@pytest.mark.parametrize("mark", ["", "***", ".", "NA", "n/a", "null", "NaN", "-", "#N/A"])
def test_missing_marks(values, mark):
    assert values([mark, 1, mark]) == [None, 1, None]


def test_a_common_word_does_not_turn_numbers_into_labels(values):
    cells = ["trace"] * 5 + [0.5, 2.5]
    with pytest.raises(InputError, match=r"'trace'.*missing="):
        values(cells)
    assert values(cells, missing="Trace") == [None] * 5 + [0.5, 2.5]


def spread(low, high):
    return np.random.default_rng(0).uniform(low, high, 200).round(2).tolist()


RAIN = [0] * 100 + np.random.default_rng(0).exponential(4, 100).round(1).tolist()


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        (spread(-2, 2), [-99.99]),
        (spread(-2, 2), [-99.99, -9999, 9999, 9999]),
        (spread(-40, 110), [-99]),
        (spread(0, 50_000), [-9999]),
        ([*RAIN, 300], [-99.9]),
        (spread(0, 8), [99, 99]),
        (spread(0, 360), [999, 999]),
        (spread(950, 1050), [9999, 9999]),
        (spread(0.2, 0.6), [-9.99]),
        (spread(-2, 2), [9.96921e36]),
        ([0, 0, 0], [-9999]),
        ([], [-9999, -9999]),
    ],
)
def test_codes_far_from_the_values_are_missing(values, real, codes):
    assert values(real + codes) == real + [None] * len(codes)


@pytest.mark.parametrize(
    "real",
    [
        [*spread(1000, 1010), 999],
        [*spread(990, 991), 999, 999],
        [*spread(-95, 95), -99],
        [*spread(-200, 200), -99, 99, 99.99],
        [*RAIN, 99.9],
        [*spread(4000, 4500), 715_897, 86.7],
        [1, 2, 3, 99],
        [99, 99, 99],
    ],
)
def test_real_values_are_not_codes(values, real):
    assert values(real) == real


def test_declared_codes(values):
    assert values([-120, -99, 5], title="Missing value: -99\n") == [-120, None, 5]
    assert values([1, 2, 3], title="Missing values: 3\n") == [1, 2, 3]
    assert values([1, 0, 3], missing=0) == [1, None, 3]
    assert values([1, -9999, 3], guess_codes=False) == [1, -9999, 3]


def test_the_notes_count_what_is_missing(load_text):
    loaded = load_text("v (missing = -99.99)\n1\n-9999\nNA\n2\n")
    assert loaded.notes == ("2 values of 'v' are missing (fill code -9999).",)


@pytest.mark.parametrize(("real", "code"), [(list(range(5, 60)), 999), (spread(-2, 2), -9.99)])
def test_a_code_that_may_be_the_record_is_a_question(values, real, code):
    with pytest.raises(InputError, match=rf"line {len(real) + 2}.*missing={code} .*guess_codes=F"):
        values([*real, code])
    assert values([*real, code], missing=code) == [*real, None]
    assert values([*real, code], guess_codes=False) == [*real, code]


def test_one_column_shows_the_codes_of_another(columns):
    rows = [f"{n / 10},99.0,{n / 20}" for n in range(20)] + ["99.0,99.0,0.5", "99.0,99.0,99.0"]
    found = columns("a,b,c\n" + "\n".join(rows))
    assert [column.count(None) for column in found.values()] == [2, 22, 1]


def test_a_doubt_stops_only_the_use_of_its_column(saved):
    rows = [f"{n},{n % 50},{n}.5,{n}" for n in range(100)] + ["100,999,oops,100"]
    loaded = load(saved("t,count,level,fine\n" + "\n".join(rows)))
    assert loaded.frame.row(-1) == (100, 999, None, 100)
    assert list(loaded.doubts) == ["count", "level"]
    assert "series.csv, line 102: 'oops'" in loaded.doubts["level"]


def test_flags_and_codes_beside_the_values(columns):
    assert columns('v,peak_cd\n1.5*,5\n2.5#,"2,5,8"\n3.5,5\n') == {
        "v": [1.5, 2.5, 3.5],
        "peak_cd": ["5", "2,5,8", "5"],
    }


def test_a_no_break_space_makes_no_second_label(columns):
    assert set(columns("site,v\nNew York,1\nNew\xa0York,2\n")["site"]) == {"New York"}
    assert set(columns("site,v\nZürich,1\nZu\u0308rich,2\n")["site"]) == {"Zürich"}
