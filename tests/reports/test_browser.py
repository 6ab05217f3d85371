from datetime import date, datetime
from itertools import combinations

import numpy as np
import polars as pl

import visiplex as vx

FIELD = """(figure, [name, field]) => {
    const trace = figure._fullData.find((trace) => trace.name === name);
    return Array.from(trace[field], (row) => (row?.map ? [...row] : row));
}"""


def drawn(page, name, field, figure="#view"):
    """What plotly holds of the first trace of that name."""
    return page.locator(figure).evaluate(FIELD, [name, field])


def test_choosing_a_window_changes_the_tree_and_the_matrix(show, walks):
    result = vx.snapshots(walks("abcdefgh"))
    page = show(result)
    summary = result.summary.drop_nulls("excess")

    def check(start):
        layers = result.layer_graph(start)
        degrees = layers.spanning_tree().to_networkx().degree
        assert drawn(page, "layers", "hovertext") == [f"{n}<br>degree {k}" for n, k in degrees]
        np.testing.assert_allclose(np.array(drawn(page, "matrix", "z"), float), layers.matrix, 1e-6)
        assert page.locator("#figure-1").evaluate("f => f.layout.shapes[0].x0") == str(start)
        return page.locator("#view .scatterlayer").inner_html()

    by_excess = summary.sort("excess", descending=True)["start"]
    first = check(by_excess[0])
    page.locator("tr[data-view]").nth(1).click()
    assert check(by_excess[1]) != first
    page.select_option("#choice", label="2020 Q3")
    check(date(2020, 7, 1))
    page.locator("#figure-1 .trace").first.locator(".point").nth(1).click(force=True)
    page.wait_for_function("() => document.getElementById('choice').value === '1'")
    check(date(2020, 4, 1))


def test_names_stay_text_among_layers(show, walks, markup):
    page = show(vx.snapshots(walks(markup)), title=markup[0])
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


def test_names_stay_text_among_extremes(show, walks, markup):
    result = vx.extremes(walks(markup), value=markup, top=2)
    page = show(result)
    for number, name in enumerate(markup):
        page.select_option("#choice", str(number))
        assert name in page.locator("#view .annotation-text").all_text_contents()
        assert page.locator("tr.chosen td").first.text_content() == name
        assert drawn(page, "series", "y") == walks(markup)[name].to_list()


def test_events_are_drawn_at_their_own_clock_time_and_labels_stay_apart(show):
    times = pl.datetime_range(datetime(1850, 1, 1), datetime(1850, 3, 1), "1h", eager=True)
    values = vx.models.ar1(len(times), seed=1)
    result = vx.extremes(values, time=times.dt.replace_time_zone("Asia/Tokyo"), tail="both")
    page = show(result)
    record = page.locator("#figure-1").evaluate("f => f.calcdata[1][0].x")
    assert record in times.gather([values.argmax(), values.argmin()]).dt.epoch("ms")
    assert page.locator("#figure-1 .xy .trace:not(:has(.textpoint)) .point").count() == len(
        result.events
    )
    boxes = [label.bounding_box() for label in page.locator(".textpoint").all()]
    assert len(boxes) > 4
    for a, b in combinations(boxes, 2):
        assert any(
            a[start] + a[size] <= b[start] or b[start] + b[size] <= a[start]
            for start, size in (("x", "width"), ("y", "height"))
        )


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
