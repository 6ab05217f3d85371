"""Past its first lines, a large file must still obey every rule."""

from datetime import datetime, timedelta

import pytest

from visiplex.base.errors import InputError
from visiplex.reader import loading

TIMES = [datetime(2020, 1, 1) + timedelta(minutes=row) for row in range(3000)]
LINES = ["time,a,b,site"] + [f"{t},{row},{row}.25,x" for row, t in enumerate(TIMES)]
LATE = TIMES[2500]


def with_late_line(line):
    return "\n".join([*LINES[:2501], line, *LINES[2502:]])


def test_a_clean_file_is_not_split_in_python(columns, monkeypatch):
    monkeypatch.delattr(loading, "split_rows")
    found = columns("Title\n\n" + "\r\n".join(LINES))
    assert found["time"] == TIMES
    assert found["a"] == list(range(3000))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"{LATE},0.5,NA,NA", (LATE, 0.5, None, "NA")),
        (f"{LATE},-9999,nan, é ", (LATE, None, None, "é")),
        (f"{LATE}.5,1,2,x", (LATE + timedelta(seconds=0.5), 1, 2, "x")),
        (f"\n# a comment\n,,,\n{LATE},1,2,x", (LATE, 1, 2, "x")),
        (f'{LATE},1,"1,234.5",5" gauge', (LATE, 1, 1234.5, '5" gauge')),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_late_surprises(load_text, line, expected, encoding):
    frame = load_text(with_late_line(line).encode(encoding)).frame
    assert frame.height == 3000
    assert frame.row(2500) == expected


@pytest.mark.parametrize(
    "line", [f"{LATE},oops,1,x", "oops,1,1,x", ",1,1,x", f"{LATE},1,1,x,5", "2020-02-30,1,1,x"]
)
def test_late_errors_name_their_line(columns, line):
    with pytest.raises(InputError, match="line 2502"):
        columns(with_late_line(line))


def test_a_footer_under_labels_is_no_row(columns):
    rows = "".join(f"a long name,{row}\n" for row in range(5000))
    assert columns(f"site,v\n{rows}All rights reserved\n")["v"] == list(range(5000))


def test_more_than_a_thousand_columns(load_text):
    rows = [tuple(range(start, start + 1001)) for start in (2000, 4000)]
    assert load_text("\n".join(",".join(map(str, row)) for row in rows)).frame.rows() == rows
