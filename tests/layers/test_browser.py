from datetime import date

import numpy as np
import polars as pl
import pytest

import visiplex as vx
from pictures import drawn

pytestmark = pytest.mark.slow


def test_choosing_a_window_changes_the_tree_and_the_matrix(show, walks):
    result = vx.snapshots(
        walks("abcdefghi").select("time", pl.exclude("time", "i") + 2 * pl.col("i"))
    )
    page = show(result)
    summary = result.summary.filter("complete")

    def check(start):
        layers = result.layer_graph(start)
        degrees = layers.spanning_tree().to_networkx().degree
        assert drawn(page, "layers", "hovertext") == [f"{n}<br>degree {k}" for n, k in degrees]
        np.testing.assert_allclose(np.array(drawn(page, "matrix", "z"), float), layers.matrix, 1e-6)
        end = summary.filter(start=start)["end"].item()
        assert page.locator("#figure-1").evaluate("f => f.layout.shapes[0].x0") == str(end)
        return page.locator("#view .scatterlayer").inner_html()

    by_excess = summary.sort("excess", descending=True)["start"]
    first = check(by_excess[0])
    page.locator("tr[data-view]").nth(1).click()
    assert check(by_excess[1]) != first
    page.select_option("#choice", label="2020 Q3")
    check(date(2020, 7, 1))
    page.locator("#figure-1 .trace .point").nth(1).click(force=True)
    page.wait_for_function("() => document.getElementById('choice').value === '1'")
    check(date(2020, 4, 1))


def test_names_stay_text_among_layers(show, walks, markup):
    frame = walks([*markup, "common"])
    frame = frame.select("time", pl.exclude("time", "common") + 2 * pl.col("common"))
    page = show(vx.snapshots(frame), title=markup[0])
    assert page.title() == page.inner_text("h1") == markup[0]
    assert all(name in page.inner_text("#provenance") for name in markup[:6])
    assert page.locator("body b, body a[href], svg a").count() == 0
    for labels in ("#view .textpoint", "#view .y2tick"):
        assert set(markup[1:2] + markup[3:]) <= set(page.locator(labels).all_text_contents())
    nodes = page.locator("#view .trace:has(.point)").first.locator(".point")
    for number, name in enumerate(sorted(markup)):
        page.locator("h1").hover()
        nodes.nth(number).hover(force=True)
        page.locator(".hovertext", has_text=name).wait_for(timeout=5000)
