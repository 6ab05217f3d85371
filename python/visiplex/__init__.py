"""Visibility graphs of time series."""
