import pytest

import visiplex as vx


def test_a_bad_title_or_path_writes_nothing(tmp_path):
    graph = vx.graph([1, 2, 1])
    with pytest.raises(vx.InputError, match="title must be text"):
        graph.write_html(tmp_path / "page.html", title=3)
    with pytest.raises(vx.InputError, match="no folder"):
        graph.write_html(tmp_path / "absent" / "page.html")
    assert not any(tmp_path.iterdir())
