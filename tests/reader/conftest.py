import pytest

from visiplex.reader import load


@pytest.fixture(scope="session")
def load_text(tmp_path_factory):
    """Save text or bytes as a file, and load it."""
    path = tmp_path_factory.mktemp("files") / "series.csv"

    def save_and_load(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load(path, **options)

    return save_and_load


@pytest.fixture(scope="session")
def columns(load_text):
    """The columns that some text gives, as lists."""
    return lambda content, **options: load_text(content, **options).frame.to_dict(as_series=False)
