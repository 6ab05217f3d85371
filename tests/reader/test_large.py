"""Past its first lines, a large file must still obey every rule."""

from datetime import datetime, timedelta

import pytest

from visiplex.base.errors import InputError
from visiplex.reader import lines

TIMES = [datetime(2020, 1, 1) + timedelta(minutes=row) for row in range(3000)]
LINES = ["time,a,b,site"] + [f"{t},{row},{row}.25,x" for row, t in enumerate(TIMES)]
LATE = TIMES[2500]


def with_late_line(line):
    return "\n".join([*LINES[:2501], line, *LINES[2502:]])


@pytest.mark.parametrize("separator", [",", "   "])
@pytest.mark.parametrize("footer", ["", "\nAll rights reserved"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_python_sees_only_the_ends(columns, monkeypatch, separator, footer, encoding):
    seen, line_at = set(), lines.Lines.__getitem__
    monkeypatch.setattr(lines.Lines, "__getitem__", lambda *at: seen.add(at[1]) or line_at(*at))
    text = "Title\n\n" + "\r\n".join(LINES).replace(" ", "T").replace(",", separator) + footer
    found = columns(text.encode(encoding))
    assert found["time"] == TIMES
    assert found["a"] == list(range(3000))
    assert len(seen) < 200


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


def test_a_late_byte_decides_the_encoding(columns):
    rows = ["site,v", *["Bern,1"] * 50_000, "Zürich,2", *["Bern,1"] * 100]
    assert columns("\n".join(rows).encode("cp1252"))["site"][50_000] == "Zürich"


def test_tables_that_meet_in_the_middle(columns):
    text = "\n".join([*LINES, "", "year,v", *(f"{n},1.5" for n in range(1000))])
    with pytest.raises(InputError, match=r"2 tables.*lines 2, 3004"):
        columns(text)
    assert columns(text, table=1)["time"] == columns(text, footer=3002)["time"] == TIMES
    assert columns(text, table=2)["year"] == columns(text, header=3003)["year"] == list(range(1000))


def test_a_long_preamble_and_a_long_footer(columns):
    prose = [f"# note {n}" for n in range(500)]
    assert columns("\n".join([*prose, *LINES, *prose]))["time"] == TIMES


@pytest.mark.parametrize("line", ["1", "1 2 3"])
def test_a_late_row_of_another_length_among_spaces(columns, line):
    with pytest.raises(InputError, match="line 502"):
        columns("a b\n" + "1 2\n" * 500 + line + "\n" + "1 2\n" * 500)


def test_late_blank_lines_are_no_samples(columns):
    assert columns("v\n" + "1\n" * 500 + '\n  \n""\n' + "1\n" * 500)["v"].count(None) == 1
