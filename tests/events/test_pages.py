import numpy as np

import visiplex as vx


def test_the_warming_record_opens_with_its_events(words, data):
    text = words(vx.extremes(data / "climate" / "GLB.Ts+dSST.csv"))
    assert "The leading high is 0.8 at 1990-03" in text
    assert (
        "The record high is 1.48 at 2023-09. Taken out before the graph was built: a curved" in text
    )
    assert "There are no return periods: the series has a trend" in text
    assert (
        "from GLB.Ts+dSST.csv: 1,764 rows, from 1880-01 to 2026-12. 7 values are missing." in text
    )


def test_noise_opens_with_the_verdict_that_nothing_stands_out(words):
    report = vx.extremes(np.random.default_rng(0).standard_normal(5000))
    assert repr(report).startswith("No event stands out")
    assert words(report).startswith("Extreme events No event stands out")
    assert "Return levels" in words(report)


def test_many_events_and_series_say_what_is_left_out(words):
    values = np.random.default_rng(0).normal(size=(700, 120))
    result = vx.extremes(values, value=list(map(str, range(120))), tail="both")
    text = words(result)
    assert "first 100 of 120 series can be chosen" in text
    assert f"first 2,000 of {len(result.events):,} events" in text


def test_a_page_claims_nothing_that_was_not_found(words):
    assert "There is no high peak" in words(vx.extremes(np.arange(50), peaks=True))
