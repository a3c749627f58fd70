import os

import pytest
from django.core.exceptions import SuspiciousFileOperation
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage


def test_saving_a_name_twice_keeps_the_name():
    assert [default_storage.save("a/b", ContentFile(b"same")) for _ in range(2)] == ["a/b", "a/b"]
    assert default_storage.listdir("a") == ([], ["b"])


def test_a_write_that_fails_leaves_the_earlier_file_and_no_part_of_the_new(settings):
    class Failing(ContentFile):
        def chunks(self):
            yield b"half"
            raise OSError("No space left on device")

    default_storage.save("kept", ContentFile(b"whole"))
    with pytest.raises(OSError, match="No space"):
        default_storage.save("kept", Failing(b""))
    with default_storage.open("kept") as file:
        assert file.read() == b"whole"
    assert not list(settings.SCRATCH_DIR.glob("writing-*"))


def test_the_file_and_every_new_folder_entry_reach_the_disk(settings, monkeypatch):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    default_storage.save("new/folder/file", ContentFile(b"x"))
    file = settings.MEDIA_ROOT / "new/folder/file"
    assert synced == {path.stat().st_ino for path in (file, *file.parents[:3])}


def test_a_name_cannot_leave_the_folder():
    with pytest.raises(SuspiciousFileOperation):
        default_storage.save("../secret-key", ContentFile(b"x"))
