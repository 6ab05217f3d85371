from datetime import UTC, date, datetime

import pytest

from visiplex.reader import load, read

# For each file: its shape, a column, that column's missing values, and the first time and value.
FILES = {
    "climate/46097h201908qc.txt": ((4464, 14), "WVHT", 3720, datetime(2019, 8, 1), None),
    "climate/GLB.Ts+dSST.txt": ((1608, 2), "value", 6, date(1880, 1, 1), -34),
    "climate/cetml1659on.dat": ((4308, 2), "value", 2, date(1659, 1, 1), 3.0),
    "climate/heathrowdata.txt": ((877, 6), "tmax", 0, date(1948, 1, 1), 8.9),
    "climate/oni.ascii.txt": ((903, 3), "ANOM", 0, date(1950, 1, 1), -1.53),
    "climate/waterservices_peaks.txt": ((20, 13), "peak_va", 0, date(2000, 3, 22), 3640),
    "climate/GLB.Ts+dSST.csv": ((1764, 2), "value", 7, date(1880, 1, 1), -0.19),
    "climate/nino34.long.anom.csv": ((1872, 2), "NINA34", 4, date(1870, 1, 1), -1.0),
    "climate/nino34.long.anom.data": ((1824, 2), "value", 5, date(1870, 1, 1), -1.0),
    "climate/rain_sydney.csv": (
        (59413, 6),
        "Rainfall amount (millimetres)",
        191,
        date(1858, 1, 1),
        None,
    ),
    "climate/waves_hourly.txt": (
        (82805, 3),
        "significant wave height (m)",
        0,
        datetime(1996, 1, 1),
        0.2845,
    ),
    "exports/ariva_DAX.csv": ((756, 6), "Schlusskurs", 0, date(2018, 1, 2), 12871.39),
    "exports/fred_VIXCLS.csv": ((8853, 2), "VIXCLS", 293, date(1990, 1, 2), 17.24),
    "exports/investing_SP500_weekly.csv": ((2879, 7), "Price", 0, date(1970, 1, 4), 92.4),
    "exports/long_djia_2017.csv": ((7781, 7), "Name", 0, date(2017, 1, 3), "MMM"),
    "exports/metatrader_EURUSD1.csv": (
        (72716, 6),
        "Close",
        0,
        datetime(2016, 5, 27, 9, 54),
        1.11929,
    ),
    "exports/nasdaq_AAPL.csv": ((2515, 6), "Close/Last", 0, date(2015, 3, 19), 31.8738),
    "exports/yahoo_GSPC.csv": ((2518, 7), "Adj Close", 0, date(2010, 6, 23), 1092.040039),
    "exports/yfinance_multiheader.csv": (
        (753, 31),
        "META Adj Close",
        0,
        datetime(2021, 1, 4, tzinfo=UTC),
        268.1326904296875,
    ),
    "markets/dow30_daily_1998_2013.csv": ((4025, 31), "GS", 335, date(1998, 1, 2), None),
    "markets/us13_minute_2019_2020.parquet": (
        (196008, 14),
        "AAPL",
        9,
        datetime(2019, 1, 2, 9, 30),
        154.78,
    ),
    "markets/vix-daily.csv": ((9235, 5), "CLOSE", 0, date(1990, 1, 2), 17.24),
    "signals/ecg_mitdb_100.parquet": ((650000, 2), "V5", 0, None, 1011),
    "signals/eeg-eye-state.csv": ((14980, 15), "AF4", 0, None, 4393.85),
    "signals/santafe_laser.npy": ((10093, 1), "column_1", 0, None, 86),
}


@pytest.mark.parametrize("name", FILES)
def test_real_file(data, name):
    shape, column, missing, first_time, first_value = FILES[name]
    loaded, frame = load(data / name), read(data / name)
    assert frame.shape == shape
    assert (frame[column][0], frame[column].null_count()) == (first_value, missing)
    assert loaded.time == (None if first_time is None else frame.columns[0])
    if loaded.time:
        assert frame[loaded.time][0] == first_time
        assert frame[loaded.time].is_sorted()


def test_real_extremes_survive(data):
    assert load(data / "signals/eeg-eye-state.csv").frame["AF4"].max() == 715_897
    assert load(data / "climate/rain_sydney.csv").frame[:, 3].max() == 327.6


def test_the_odd_corners_of_climate_files(data):
    def rows(name):
        return read(data / "climate" / name).rows()

    assert [value for _, value in rows("GLB.Ts+dSST.txt")[-8:]] == [55, 67, *[None] * 6]
    assert rows("heathrowdata.txt")[-1] == (date(2021, 1, 1), 7.0, 1.3, 12, 91.6, 29.4)
    assert rows("oni.ascii.txt")[11] == (date(1950, 12, 1), 25.34, -0.8)
    buoy = read(data / "climate/46097h201908qc.txt")
    empty = [column.name for column in buoy if not column.count()]
    assert empty == ["GST", "APD", "DEWP", "VIS", "TIDE"]
    assert buoy["WDIR"].eq(99).any()  # degrees
