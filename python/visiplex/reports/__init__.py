"""Figures and HTML pages. They read results, and never import them.

Each kind of result has a module with a `figure` and a `page`.
"""
