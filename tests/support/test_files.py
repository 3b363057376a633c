import errno
import os

import pytest

from ttr_sim.__main__ import main
from ttr_sim._support.files import LOCK, locked, write_whole


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError("no space left")

    write_whole(tmp_path / "new/page", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="no space"):
        write_whole(tmp_path / "new/page", "new")
    assert [path.read_text() for path in (tmp_path / "new").iterdir()] == ["old"]


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_whole(tmp_path / "link", b"text")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "text"


def test_a_file_behind_a_link_is_replaced_whole_too_and_keeps_its_mode(tmp_path, monkeypatch):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_whole(tmp_path / "link", "old")
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(OSError, match="descriptor"):
        write_whole(tmp_path / "link", "new")
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("old", 0o600)


@pytest.mark.parametrize("command", ["tournament", "train", "balance", "play --no-browser --port 0"])
def test_every_command_refuses_a_folder_that_another_run_holds(tmp_path, command, capsys):
    if command == "train":
        pytest.importorskip("torch")
    with locked(tmp_path):
        assert main([*command.split(), "--edition", "small", "--out", str(tmp_path)]) == 2
        assert [path.name for path in tmp_path.iterdir()] == [LOCK]
    assert "another run is writing" in capsys.readouterr().err


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_gets_a_warning(tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    with pytest.warns(UserWarning, match="has no locks|flock not supported"), locked(tmp_path):
        write_whole(tmp_path / "result", "kept")
    assert (tmp_path / "result").read_text() == "kept"
