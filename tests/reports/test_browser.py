import pytest

import visiplex as vx
from pictures import drawn

pytestmark = pytest.mark.slow


def test_the_other_pages_draw(show, walks, markup):
    multiplex = vx.multiplex(walks(markup[1:6]))
    page = show(multiplex)
    assert (
        page.locator("#figure-3 .infolayer [class^=y][class$=title]").all_text_contents()[2:]
        == markup[3:6]
    )
    assert (
        show(multiplex.layer_graph("transfer_entropy")).locator(".heatmaplayer image").count() == 1
    )
    page = show(vx.graph([1, 3, None, 2, 5, 1]), peaks=True)
    assert drawn(page, "peaks", "x", "#figure-1") == [1, 4]
    assert "No event was found" in show(vx.extremes([])).inner_text("#findings")
