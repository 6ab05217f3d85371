import errno
import os

import pytest

from visiplex import InputError
from visiplex.base.outputs import write_whole


def greet(path):
    path.write_text("hello")


def test_only_the_file_is_left_and_it_has_the_usual_permissions(tmp_path):
    write_whole(str(tmp_path / "whole"), greet)
    greet(tmp_path / "plain")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["plain", "whole"]
    assert (tmp_path / "whole").read_text() == "hello"
    assert (tmp_path / "whole").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), InputError)],
)
def test_a_failure_keeps_the_old_file(tmp_path, failure, raised):
    def fail_halfway(path):
        greet(path)
        raise failure

    (target := tmp_path / "out").write_text("old")
    with pytest.raises(raised):
        write_whole(target, fail_halfway)
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_text() == "old"


@pytest.mark.skipif(os.name != "posix", reason="needs links and file modes")
def test_a_link_and_a_private_mode_survive(tmp_path):
    (target := tmp_path / "out").touch(0o600)
    (link := tmp_path / "link").symlink_to(target)
    write_whole(link, greet)
    assert link.is_symlink()
    assert target.read_text() == "hello"
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "cause"), [("absent/out", "no folder"), (".", "is a folder")])
def test_a_bad_target_is_named(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_whole(tmp_path / name, greet)
