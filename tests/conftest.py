import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real files, which is kept outside the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data files are absent")
    return folder


@pytest.fixture
def run(tmp_path):
    """Runs the command in an empty folder, and checks its exit status."""

    def command(*arguments, status=0, **options):
        done = subprocess.run(
            [sys.executable, "-m", "visiplex", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    return command
