"""Whole graphs as rows of numbers: features, and the test of irreversibility."""
