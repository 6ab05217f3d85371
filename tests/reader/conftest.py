from dataclasses import replace

import pytest

from visiplex.reader import load


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Save text or bytes as a file, and return its path."""
    path = tmp_path_factory.mktemp("files") / "series.csv"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def load_text(saved):
    """What `read` makes of some text or bytes, with its time and notes."""

    def save_and_load(content, **options):
        loaded = load(saved(content), **options)
        loaded.check(loaded.frame.columns)
        in_order = loaded.frame.sort(loaded.time, maintain_order=True) if loaded.time else None
        return loaded if in_order is None else replace(loaded, frame=in_order)

    return save_and_load


@pytest.fixture(scope="session")
def columns(load_text):
    """The columns that some text gives, as lists."""
    return lambda content, **options: load_text(content, **options).frame.to_dict(as_series=False)
