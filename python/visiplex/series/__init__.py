"""One series: its degrees, its graph, its measures, and streams."""
