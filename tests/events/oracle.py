"""The event rule, written from its definition: every run of every peak, in exact fractions."""

from collections import namedtuple
from fractions import Fraction
from itertools import groupby, pairwise
from statistics import median

import numpy as np

Event = namedtuple("Event", "start end peak seen stretch")


def unbroken(times):
    """The stretches of samples that no step of over ten times the upper quartile parts."""
    steps = np.diff(times)
    cuts = np.flatnonzero(steps > 10.01 * np.percentile(steps, 75)) + 1 if len(steps) else []
    return [range(a, b) for a, b in pairwise([0, *cuts, len(times)])]


def flat_tops(values, stretch):
    """The first and last sample of each flat stretch that is higher than its neighbours."""
    flats = [list(flat) for _, flat in groupby(stretch, key=values.__getitem__)]
    for first, last in [(flat[0], flat[-1]) for flat in flats if len(set(values)) > 1]:
        if all(values[at] < values[first] for at in (first - 1, last + 1) if at in stretch):
            yield first, last


def all_events(values, edges, times=None):
    """Every event in order of time, from whole-number values and their natural graph."""
    stretches = unbroken(range(len(values)) if times is None else times)
    return [event for stretch in stretches for event in events_within(values, edges, stretch)]


def events_within(values, edges, stretch):
    views, runs = {}, []
    for first, last in flat_tops(values, stretch):
        views[first] = {a for a, b in edges if b == first} | {b for a, b in edges if a == last}
        top = values[first]
        level = (top + median(Fraction(values[at]) for at in views[first])) / 2
        if top > level:
            while first - 1 in stretch and level < values[first - 1] <= top:
                first -= 1
            while last + 1 in stretch and level < values[last + 1] <= top:
                last += 1
            runs.append((first, last))
    merged = []
    for start, end in sorted(runs):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    peaks = [max((p for p in views if a <= p <= b), key=values.__getitem__) for a, b in merged]
    return [
        Event(a, b, peak, views[peak], stretch) for (a, b), peak in zip(merged, peaks, strict=True)
    ]


def ranks(values, scores):
    """Each scored sample's place: by score, then by height, then the earlier first."""
    order = sorted(scores, key=lambda at: (-scores[at], -values[at], at))
    return {at: place for place, at in enumerate(order, start=1)}


def report(values, events, scores, top):
    """Those of `events` that are listed, each with its best sample and if it leads by height."""
    place = ranks(values, scores)
    hub = {
        e.peak: min((at for at in range(e.start, e.end + 1) if at in scores), key=place.get)
        for e in events
        if any(e.start <= at <= e.end for at in scores)
    }
    listed, lowest = [], min(values)

    def is_echo(event):
        return any(
            values[other.peak] >= values[event.peak]
            and other.stretch == event.stretch
            and 2 * len(other.seen & event.seen) > len(event.seen)
            and lowest not in values[min(event.peak, other.peak) : max(event.peak, other.peak)]
            for other in listed
        )

    def is_well_linked(event):
        if event.peak not in hub:
            return False
        better = sum(score > scores[hub[event.peak]] for score in scores.values())
        return 20 * better < len(scores)

    for event in sorted((e for e in events if e.peak in hub), key=lambda e: place[hub[e.peak]]):
        if len(listed) < top and not is_echo(event):
            listed.append(event)
    highest = sorted(events, key=lambda e: -values[e.peak])[:top]
    for event in highest:
        if (event == highest[0] or is_well_linked(event)) and event not in listed:
            listed.append(event)
    return [(event, hub.get(event.peak), event in highest) for event in listed]
