"""The extreme-value study: ranks, events, and the classical rules beside them."""
