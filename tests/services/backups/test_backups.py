import json
import os
import random
import resource
import threading
import zipfile
from hashlib import sha256
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import connection, migrations, models
from django.db.migrations.loader import MigrationLoader

from library.models import Backup, Document, Original, TrainedModel
from library.services.accounts import tokens
from library.services.backups import restoring
from library.services.backups.making import back_up
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing
from library.services.files import originals
from tests.backups import empty_the_library, everything
from tests.samples import add, record, take, trained_library

pytestmark = pytest.mark.django_db(transaction=True)  # a backup reads through a connection of its own


def rewritten(path, change):
    """The same backup after `change(manifest, members)`."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(manifest, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {**members, "manifest.json": json.dumps(manifest)}.items():
            archive.writestr(name, content)


def with_member(name, content):
    def change(manifest, members):
        members[name], manifest["sha256"][name] = content, sha256(content).hexdigest()

    return change


@pytest.fixture
def small(tmp_path):
    """A backup of one document with a file, and an empty library."""
    add(file=("a.txt", b"A file about rivers."))
    back_up(path := tmp_path / "small.zip")
    empty_the_library()
    return path


def test_everything_comes_back(tmp_path):
    trained_library()
    user = User.objects.create_user("ayse", password="secret", is_staff=True)
    token = tokens.create_token(user)
    document = add(file=("ışık.txt", "Işık\tve\\gölge\n\\.\n".encode()), topics=["Light"])
    editing.edit(document, {"title": "Tab\there", "authors": ['A "B", {C}', "NULL"]}, user)
    last = add(text="Purged.").pk
    bin.trash(Document.objects.filter(pk__in=[last, 1]))
    bin.purge(Document.objects.filter(pk=last))

    made = back_up(tmp_path / "all.zip")
    before = everything()  # only now, since a backup first takes purged documents out of the search index
    empty_the_library()
    User.objects.create_superuser("admin")
    restoring.restore(tmp_path / "all.zip")

    assert everything() == before
    assert (made.documents, made.faulty, Path(made.path).stat().st_mode & 0o777) == (81, 0, 0o600)
    assert tokens.owner_of(token) == user
    assert add(text="A new one.").pk > last
    assert TrainedModel.objects.get(active=True).file in before[2]


def test_the_schema_is_the_same_after_a_restore(small):
    def schema():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' UNION ALL "
                "SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f' UNION ALL "
                "SELECT tgname::text FROM pg_trigger WHERE NOT tgisinternal ORDER BY 1"
            )
            return cursor.fetchall()

    before = schema()
    restoring.restore(small)
    assert schema() == before


def test_a_backup_is_of_one_moment_and_keeps_its_files_meanwhile(tmp_path):
    doomed = add(file=("a.txt", b"Purged during the backup."))
    steps = []

    def meanwhile(share, step):
        if not steps:
            bin.trash(Document.objects.all())
            bin.purge(Document.objects.all())
            take(record("Too late."))
        steps.append(originals.discard_unused())

    assert back_up(tmp_path / "b.zip", meanwhile).faulty == 0
    assert set(steps) == {0}
    empty_the_library()
    restoring.restore(tmp_path / "b.zip")
    assert Document.objects.live().get() == doomed
    assert originals.open_original(doomed.original_id).read() == b"Purged during the backup."


def test_a_backup_that_fails_leaves_the_earlier_one(tmp_path):
    (tmp_path / "b.zip").write_bytes(b"earlier")

    def full_disk(share, step):
        raise OSError(28, "No space left on device")

    with pytest.raises(LibraryError, match="No space left"):
        back_up(tmp_path / "b.zip", full_disk)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]
    assert not Backup.objects.exists()


@pytest.mark.parametrize("largest", [0, 100_000, 1_400_000])  # at once, within a table, within a file
def test_a_backup_that_runs_out_of_room_says_so_and_leaves_nothing(tmp_path, largest):
    noise = random.Random(0).randbytes
    take(*[record(noise(100_000).hex()) for _ in range(8)], record(file=("a.txt", noise(1_000_000))))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest, limits[1]))
    try:
        with pytest.raises(LibraryError, match="could not be written: File too large"):
            back_up(tmp_path / "b.zip")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == []


def test_what_a_killed_backup_left_is_removed_by_the_next(tmp_path):
    abandoned, being_written = tmp_path / ".classmark-writing-a", tmp_path / ".classmark-writing-b"
    abandoned.touch()
    being_written.touch()
    os.utime(abandoned, (0, 0))
    back_up(tmp_path / "b.zip")
    assert set(tmp_path.iterdir()) == {being_written, tmp_path / "b.zip"}


def test_an_empty_library_does_not_replace_a_backup_of_documents(small):
    before = small.read_bytes()
    with pytest.raises(LibraryError, match="has no documents"):
        back_up(small)
    assert [path.read_bytes() for path in small.parent.iterdir()] == [before]


def test_backing_up_to_one_name_again_and_again_keeps_the_only_good_copy(tmp_path):
    original = add(file=("a.txt", b"The only copy.")).original
    for night in range(4):
        if night == 2:
            default_storage.delete(original.path)
        back_up(tmp_path / "b.zip")
    [kept] = set(tmp_path.iterdir()) - {tmp_path / "b.zip"}
    with zipfile.ZipFile(kept) as archive:
        assert archive.read(original.path) == b"The only copy."


def test_lost_files_are_reported_and_do_not_stop_a_backup(tmp_path):
    missing, damaged = (add(file=("a.txt", text)).original for text in (b"One text.", b"Another text."))
    default_storage.delete(missing.path)
    Path(default_storage.path(damaged.path)).write_bytes(b"Anothex text.")
    assert back_up(tmp_path / "b.zip").faulty == 2
    empty_the_library()
    assert restoring.restore(tmp_path / "b.zip").faulty == {missing.path: "missing", damaged.path: "damaged"}
    assert Document.objects.count() == 2


def test_a_library_in_use_is_refused(small):
    add(text="Mine.")
    before = everything()
    with pytest.raises(LibraryError, match="in use"):
        restoring.restore(small)
    assert everything() == before


def test_a_bad_backup_is_refused_and_changes_nothing(small):
    User.objects.create_superuser("admin")
    before, whole = everything(), small.read_bytes()
    changes = [
        ("newer Classmark", lambda manifest, members: manifest.update(format=999, unheard_of=True)),
        ("newer Classmark", lambda manifest, members: manifest["migrations"].append("0999_later")),
        ("damaged", lambda manifest, members: members.update({"tables/library_content": b""})),
        ("damaged", lambda manifest, members: members.pop("tables/library_label")),
        ("damaged", lambda manifest, members: manifest.update(columns=[])),
        ("damaged", lambda manifest, members: manifest["columns"].update(pg_authid=["rolname"])),
        ("damaged", with_member("tables/library_document", b"not\ta row\n")),
        ("damaged", with_member("tables/library_original", b"")),
        ("damaged", with_member("../secret-key", b"x")),
        ("damaged", with_member("models/../../secret-key.npz", b"x")),
    ]
    for said, change in changes:
        small.write_bytes(whole)
        rewritten(small, change)
        with pytest.raises(LibraryError, match=said):
            restoring.restore(small)
    for content in (b"", whole[: len(whole) // 2], whole[:-1], whole.replace(b"about rivers", b"about rivets")):
        small.write_bytes(content)
        with pytest.raises(LibraryError, match="Nothing was changed"):
            restoring.restore(small)
    assert everything() == before


def test_an_interrupted_restore_can_be_run_again(small):
    def interrupt(share, step):
        if step == "Restoring the files":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        restoring.restore(small, interrupt)
    assert not Document.objects.exists()
    restoring.restore(small)
    assert Document.objects.get().original == Original.objects.get()


def test_a_restore_gives_way_to_a_worker_that_holds_a_table(small):
    holding = threading.Event()

    def worker():
        with connection.cursor() as cursor:
            cursor.execute("BEGIN; SELECT FROM library_work")
            holding.set()
            cursor.execute("SELECT pg_sleep(0.5); SELECT FROM library_content; COMMIT")
        connection.close()

    (thread := threading.Thread(target=worker)).start()
    holding.wait()
    assert restoring.restore(small).documents == 1
    thread.join()


def test_an_older_backup_is_migrated(small, monkeypatch):
    """A later release, which adds a column, looks at the documents, and drops it again for the other tests."""
    seen, load = [], MigrationLoader.load_disk

    def look(apps, editor):
        seen.extend(apps.get_model("library", "Document").objects.values_list("filename", "shelf"))

    def with_later_migration(loader):
        load(loader)
        later = migrations.Migration("9999_later", "library")
        later.dependencies = [max(key for key in loader.disk_migrations if key[0] == "library")]
        later.operations = [
            migrations.AddField("Document", "shelf", models.TextField(default="A1")),
            migrations.RunPython(look),
            migrations.RemoveField("Document", "shelf"),
        ]
        loader.disk_migrations["library", later.name] = later

    monkeypatch.setattr(MigrationLoader, "load_disk", with_later_migration)
    try:
        restoring.restore(small)
    finally:
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM django_migrations WHERE name = '9999_later'")
    assert seen == [("a.txt", "A1")]
