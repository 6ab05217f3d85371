"""Each definition, written as plainly as it is stated. Exact wherever its input is."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations


def is_missing(value):
    return value is None or value != value


def exact(number):
    number = number.item() if hasattr(number, "item") else number
    return Fraction(number) if isinstance(number, float) else number


def blockers(values, times=None, kind="natural"):
    """For each two present rows, how many present rows between them block their sight."""
    rows = [row for row, value in enumerate(values) if not is_missing(value)]
    y = {row: exact(values[row]) for row in rows}
    t = {row: row if times is None else exact(times[row]) for row in rows}

    def blocks(a, c, b):
        if kind == "horizontal":
            return y[c] >= min(y[a], y[b])
        return (y[c] - y[a]) * (t[b] - t[a]) >= (y[b] - y[a]) * (t[c] - t[a])

    return {
        (a, b): sum(blocks(a, c, b) for c in rows[i + 1 : j])
        for (i, a), (j, b) in combinations(enumerate(rows), 2)
    }


def edges(values, times=None, kind="natural", penetrable=0):
    return sorted(e for e, count in blockers(values, times, kind).items() if count <= penetrable)


def degrees_of(pairs, rows, direction="both"):
    counts = [0] * rows
    for earlier, later in pairs:
        counts[earlier] += direction != "past"
        counts[later] += direction != "future"
    return counts


def degrees(values, times=None, kind="natural", direction="both", penetrable=0):
    return degrees_of(edges(values, times, kind, penetrable), len(values), direction)


def entropy(symbols):
    total = len(symbols)
    return -sum(count / total * math.log(count / total) for count in Counter(symbols).values())


def mutual_information(a, b):
    """Over the rows where neither is None."""
    pairs = [(x, y) for x, y in zip(a, b, strict=True) if x is not None and y is not None]
    total, first, second = len(pairs), Counter(x for x, _ in pairs), Counter(y for _, y in pairs)
    return sum(
        count / total * math.log(count * total / (first[x] * second[y]))
        for (x, y), count in Counter(pairs).items()
    )


def rotated(symbols, turn):
    """Move the present rows later by a share of their number. Gaps and both ends stay."""
    inner = [row for row, symbol in enumerate(symbols) if symbol is not None][1:-1]
    result = list(symbols)
    for place, row in enumerate(inner):
        result[inner[(place + int(turn * len(inner))) % len(inner)]] = symbols[row]
    return result
