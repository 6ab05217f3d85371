from datetime import datetime
from itertools import combinations

import polars as pl
import pytest

import visiplex as vx
from pictures import drawn

pytestmark = pytest.mark.slow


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
    record = page.locator("#figure-1").evaluate("f => f.calcdata[2][0].x")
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
