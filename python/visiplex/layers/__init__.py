"""Many series: the multiplex, the graph of its layers, and its windows in time."""
