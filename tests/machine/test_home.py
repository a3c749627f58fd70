import os
import stat

import pytest

from library.machine import home


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_secret_key_is_generated_once_and_is_private(tmp_path):
    home.prepare(tmp_path / "one")
    key = home.read_secret_key(tmp_path / "one")
    home.prepare(tmp_path / "one")
    home.prepare(tmp_path / "two")
    assert len(key) >= 50
    assert home.read_secret_key(tmp_path / "one") == key != home.read_secret_key(tmp_path / "two")
    assert mode(tmp_path / "one" / home.SECRET_KEY_FILE) == 0o600


@pytest.mark.parametrize("permissions", [0o700, 0o755])
def test_a_folder_that_exists_keeps_its_permissions_and_what_is_put_in_it_is_private(tmp_path, permissions):
    tmp_path.chmod(permissions)
    home.prepare(tmp_path)
    assert mode(tmp_path) == permissions
    assert {mode(entry) & 0o077 for entry in tmp_path.iterdir()} == {0}


@pytest.mark.parametrize("written", [str(home.FORMAT_VERSION + 1), "2027.1"])
def test_a_folder_from_a_newer_version_is_refused_untouched(tmp_path, written):
    (tmp_path / home.FORMAT_FILE).write_text(written)
    with pytest.raises(home.StartError, match=r"Nothing was changed\. Upgrade"):
        home.prepare(tmp_path)
    assert {entry.name: entry.read_text() for entry in tmp_path.iterdir()} == {home.FORMAT_FILE: written}


def test_a_file_in_place_of_the_folder_is_refused_with_the_remedy(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(home.StartError, match="Set CLASSMARK_HOME"):
        home.prepare(tmp_path / "file")


def test_by_default_root_keeps_its_library_outside_its_home(monkeypatch):
    monkeypatch.delenv("CLASSMARK_HOME")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert str(home.locate()) == "/var/lib/classmark"


def test_somebody_elses_scratch_folder_is_never_adopted(tmp_path):
    (tmp_path / "scratch").mkdir()
    with pytest.raises(home.StartError, match="new or empty folder"):
        home.prepare(tmp_path)
    assert [entry.name for entry in tmp_path.iterdir()] == ["scratch"]
