"""Reads back what a figure shows."""

FIELD = """(figure, [name, field]) => {
    const trace = figure._fullData.find((trace) => trace.name === name);
    return Array.from(trace[field], (row) => (row?.map ? [...row] : row));
}"""


def drawn(page, name, field, figure="#view"):
    """What plotly holds of the first trace of that name."""
    return page.locator(figure).evaluate(FIELD, [name, field])


def trace(figure, name):
    return next(figure.select_traces({"name": name}))


def segments(figure, name):
    """The lines of that name, as (x, y, x, y)."""
    lines = figure.select_traces({"name": name})
    return {
        ends for t in lines for ends in zip(t.x[::3], t.y[::3], t.x[1::3], t.y[1::3], strict=True)
    }


def notes(figure):
    return " ".join(note.text for note in figure.layout.annotations)
