"""Open a path, undo its compression, and choose its parser by its first bytes."""

import io
import mmap
import os
import re
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import polars as pl

from visiplex.base.errors import InputError, listing
from visiplex.reader.binary import read_array, read_arrow, scan_parquet, sheet_as_text
from visiplex.reader.draft import Draft
from visiplex.reader.lines import Bytes
from visiplex.reader.options import DataFile
from visiplex.reader.text import read_text

_PARQUET, _ZIP = b"PAR1\x15", b"PK\x03\x04"
_ARROW = {_PARQUET: pl.read_parquet, b"ARROW1\0": pl.read_ipc, b"\xff" * 4: pl.read_ipc_stream}
_COMPRESSIONS = {rb"\x1f\x8b": "gzip", rb"BZh[1-9]1AY": "bz2", rb"\xfd7zXZ": "lzma"}
_GRIDS = "pass the path to extremes, features or irreversibility, or open it with xarray."
_UNREAD = {
    rb"MATLAB \d\.\d MAT-file": "a MAT file. Load it with scipy.io.loadmat, and pass the arrays.",
    rb"\x89HDF\r\n": f"HDF5. Load it with h5py, and pass the arrays. If it is NetCDF, {_GRIDS}",
    rb"CDF[\x01\x02\x05]": f"NetCDF, so {_GRIDS}",
    rb"(?s)(0 {7}|\xffBIOSEMI).{160}\d\d\.\d\d\.": "EDF. Load it with MNE, and pass the arrays.",
    rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{"]|\[[-.\d\s]+,)': "JSON. Load it, and pass a frame.",
}


def open_draft(file: DataFile, lazily: bool) -> Draft:
    if is_parquet(name := os.fspath(file)):
        frame = scan_parquet(Path(name).absolute())
        return Draft(frame if lazily else frame.collect(), file)
    data = _unpacked(_stored(name))
    head = data[:1024]
    for magic, read in _ARROW.items():
        if head.startswith(magic):
            return Draft(read_arrow(read, data[:]), file)
    if head.startswith(b"\x93NUMPY"):
        return Draft(read_array(data[:]), file)
    if head.startswith((_ZIP, b"\xd0\xcf\x11\xe0")):
        # A sheet has titles and footers as text does.
        as_text = replace(file, separator="\t", encoding="utf-8")
        return read_text(sheet_as_text(data[:], file.sheet), as_text, unit="row")
    for magic, advice in _UNREAD.items():
        if re.match(magic, head):
            raise InputError(f"This is {advice}")
    return read_text(data, file, unit="line")


def is_parquet(path: str) -> bool:
    """Whether a path is a folder, or a Parquet file that is not compressed as a whole."""
    if path != "-" and os.path.isfile(path) and os.access(path, os.R_OK):  # noqa: PTH113
        return _stored(path)[: len(_PARQUET)] == _PARQUET
    return path != "-" and os.path.isdir(path)  # noqa: PTH112


def _stored(path: str) -> Bytes:
    if path == "-":
        return sys.stdin.buffer.read()
    with Path(path).open("rb") as stream:
        if Path(path).is_file() and Path(path).stat().st_size:  # unlike a pipe
            return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        return stream.read()


def _unpacked(data: Bytes) -> Bytes:
    try:
        for magic, module in _COMPRESSIONS.items():
            if re.match(magic, data[:8]):
                return bytes(import_module(module).decompress(data[:]))
        if data[:4] != _ZIP:
            return data
        archive = import_module("zipfile").ZipFile(io.BytesIO(data))
        names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
        if "[Content_Types].xml" in names or "mimetype" in names:  # a workbook
            return data
        if len(names) == 1:
            return bytes(archive.read(names[0]))
    except MemoryError:
        raise
    except Exception as error:  # each compression has errors of its own
        raise InputError(f"The compressed data is damaged or cut short: {error}.") from error
    raise InputError(f"The archive holds {listing(names)}. Unpack the one that you want.")
