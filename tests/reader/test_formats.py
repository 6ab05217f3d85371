import bz2
import gzip
import io
import logging
import lzma
import pickle
import sys
import zipfile
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from visiplex.base.errors import InputError
from visiplex.reader import DataFile, read

TEXT = b"day,v\n2020-01-03,3.5\n2020-01-02,-99.99\n2020-01-01,1.5\n"
ROWS = [(date(2020, 1, 1), 1.5), (date(2020, 1, 2), None), (date(2020, 1, 3), 3.5)]


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def zipped(raw):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("series.csv", raw)
    return stream.getvalue()


def workbook(**sheets):
    stream = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(stream, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return stream.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_compressed_text(load_text, pack):
    assert load_text(pack(TEXT)).frame.rows() == ROWS
    with pytest.raises(InputError, match="damaged"):
        load_text(pack(TEXT)[:-9])


@pytest.mark.parametrize("kind", ["parquet", "ipc", "ipc_stream", "excel"])
def test_text_dates_and_codes_in_typed_formats(load_text, kind):
    frame = pl.read_csv(TEXT)
    assert load_text(written(getattr(frame, f"write_{kind}"))).frame.rows() == ROWS


def test_codes_in_float32(load_text):
    frame = pl.read_csv(TEXT).cast({"v": pl.Float32})
    loaded = load_text(written(frame.write_parquet))
    assert loaded.frame.rows() == ROWS
    assert loaded.notes == ("1 value of 'v' is missing (fill code -99.99).",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("name", ["Größe", "°C", "µg/m³", "Price €", "Señal"])
def test_encodings(columns, encoding, name):
    assert columns(f"t;{name}\n1;2,5\n".encode(encoding)) == {"t": [1], name: [2.5]}


def test_a_named_encoding(columns):
    assert columns("Цена\n1\n".encode("cp1251"), encoding="cp1251") == {"Цена": [1]}
    with pytest.raises(InputError, match="encoding="):
        columns(TEXT, encoding="no such thing")


def test_standard_input_and_the_log(monkeypatch, caplog):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT))))
    with caplog.at_level(logging.INFO, "visiplex"):
        assert read("-").rows() == ROWS
    assert caplog.messages == ["1 value of 'v' is missing (fill code -99.99)."]


def test_a_folder_of_parquet_is_one_table(tmp_path):
    folder = tmp_path / "prices [1]*"
    for index, part in enumerate(pl.read_csv(TEXT).iter_slices(2)):
        (folder / f"site=s{index}").mkdir(parents=True)
        part.write_parquet(folder / f"site=s{index}" / "part.parquet")
    (folder / "_SUCCESS").touch()
    assert read(folder).drop("site").rows() == ROWS
    assert read(folder)["site"].to_list() == ["s1", "s0", "s0"]


def test_paths_are_literal(tmp_path):
    (tmp_path / "a.csv").write_bytes(TEXT)
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "*.csv")
    with pytest.raises(InputError, match="no Parquet files"):
        read(tmp_path)


def test_arrays(columns):
    def saved(array):
        return written(lambda stream: np.save(stream, array))

    assert columns(saved(np.array([[1, 2], [3, 4]], ">i2"))) == {
        "column_1": [1, 3],
        "column_2": [2, 4],
    }
    records = np.array([(2.0, "2020-02"), (np.nan, "2020-01")], [("v", "f8"), ("at", "M8[M]")])
    assert columns(saved(records)) == {"at": [date(2020, 1, 1), date(2020, 2, 1)], "v": [None, 2]}
    with pytest.raises(InputError, match="Python objects"):
        columns(saved(np.array([{}], object)))


def test_a_sheet_keeps_every_digit(load_text):
    rows = [(datetime(2020, 1, 1), 1 / 3, 1.234), (datetime(2020, 1, 1, 6), 1e-12, 2.345)]
    raw = workbook(About=[["Read me"]], Data=[[], ["Title"], [], ["when", "a", "b"], *rows])
    assert load_text(raw).frame.rows() == rows


def test_sheets_and_their_rows_are_named(columns):
    raw = workbook(North=[["v"], [1], [2]], South=[[], ["v"], [3], ["oops"], [4]])
    with pytest.raises(InputError, match=r"'North', 'South'.*sheet="):
        columns(raw)
    assert columns(raw, sheet="north") == columns(raw, sheet=1) == {"v": [1, 2]}
    with pytest.raises(InputError, match="row 4: 'oops'"):
        columns(raw, sheet="South")


@pytest.mark.parametrize(
    "options",
    [{"dates": "soon"}, {"decimal": ";"}, {"separator": "::"}, {"header": -1}, {"time": "x"}],
)
def test_bad_options(columns, options):
    with pytest.raises(InputError, match=f"{next(iter(options))}="):
        columns(TEXT, **options)


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"MATLAB 5.0 MAT-file, Platform: posix", "MAT"),
        (b"\x89HDF\r\n\x1a\n", "HDF5.*xarray"),
        (b"CDF\x01", "NetCDF.*xarray"),
        (b"0".ljust(168) + b"24.04.8916.13.00768", "EDF"),
        (b'[{"t": 1, "v": 2.5}, {"t": 2, "v": 3.5}]', "JSON"),
        (b'{"t": [1, 2], "v": [2.5, 3.5]}', "JSON"),
        (b"[1.5, 2.5, 3.5]", "JSON"),
    ],
)
def test_other_formats_are_named(columns, start, name):
    with pytest.raises(InputError, match=f"This is (a )?{name}"):
        columns(start)


def test_a_path_carries_its_options(saved):
    file = pickle.loads(pickle.dumps(DataFile(saved(TEXT), missing=[3.5])))
    assert file.name == "series.csv"
    assert {file: 1}[DataFile(saved(TEXT), missing=3.5)]
    assert read(file, time="day")["v"].to_list() == [1.5, None, None]
