"""Open a path or standard input, and undo its compression."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from visiplex.base.errors import InputError, listing

_HEAD_BYTES, _LARGE_BYTES = 1 << 18, 1 << 16
_COMPRESSIONS = {
    rb"\x1f\x8b": gzip.decompress,
    rb"BZh[1-9]1AY": bz2.decompress,
    rb"\xfd7zXZ": lzma.decompress,
}
_DAMAGE = (
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class Source:
    """The start of some data, and all of it: left on disk where Polars can map it."""

    head: bytes
    whole: Path | bytes

    def read(self) -> bytes:
        return self.whole if isinstance(self.whole, bytes) else self.whole.read_bytes()

    @property
    def is_large(self) -> bool:
        return len(self.head) >= _LARGE_BYTES


def open_source(path: str) -> Source:
    if path == "-":
        source = _in_memory(sys.stdin.buffer.read())
    elif (file := Path(path).absolute()).is_file():
        with file.open("rb") as stream:
            source = Source(stream.read(_HEAD_BYTES), file)
    else:  # a pipe can be read only once
        source = _in_memory(file.read_bytes())
    try:
        return _unpacked(source)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"The compressed data is damaged or cut short: {error}.") from error


def _in_memory(raw: bytes) -> Source:
    return Source(raw[:_HEAD_BYTES], raw)


def _unpacked(source: Source) -> Source:
    for magic, decompress in _COMPRESSIONS.items():
        if re.match(magic, source.head):
            return _in_memory(decompress(source.read()))
    if not source.head.startswith(b"PK\x03\x04"):
        return source
    with zipfile.ZipFile(io.BytesIO(source.read())) as archive:
        names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
        if "[Content_Types].xml" in names or "mimetype" in names:  # a workbook
            return source
        if len(names) != 1:
            raise InputError(f"The archive holds {listing(names)}. Unpack the one that you want.")
        return _in_memory(archive.read(names[0]))
