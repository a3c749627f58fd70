"""Scheduled backups, which share their copies."""

import dataclasses
import gzip
import json
import os
import random
import re
import shutil
import zipfile
from datetime import timedelta
from importlib import import_module
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F
from django.utils import timezone

from library.machine.broker import Queue
from library.models import Backup, Content, Document, Job, Preferences, Work
from library.services.backups import archive, backup_schedule, making, pieces, restoring, room, source
from library.services.backups import copies as checked_copies
from library.services.backups.shared import SharedCopies
from library.services.base import health, jobs
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing
from library.services.files import originals
from library.services.promise import preferences
from tests.backups import empty_the_library, everything
from tests.samples import add, file_everything, record, take, trained_library

pytestmark = pytest.mark.django_db(transaction=True)  # a backup reads through a connection of its own


@pytest.fixture(autouse=True)
def backups(settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "backups"
    return settings.BACKUP_DIR


@pytest.fixture
def shared(backups):
    return SharedCopies(backups)


def run_what_is_due():
    backup_schedule.request_what_is_due()
    while jobs.run_next_job(Queue.TRAINING):
        pass


def next_day():
    """Let a day pass, and return the last scheduled backup that is then there."""
    Backup.objects.update(created_at=F("created_at") - timedelta(days=1))
    Document.objects.filter(created_at__gt=timezone.now() - timedelta(hours=2)).update(
        created_at=timezone.now() - timedelta(days=1)
    )
    run_what_is_due()
    return next((Path(backup.path) for backup in backup_schedule.present_backups(rotated=True)), None)


def copies(shared):
    """Each with its inode, which changes if it is written again."""
    return {path.name: path.stat().st_ino for path in shared.folder.glob("??/*")}


def restored_files(path):
    empty_the_library()
    restoring.restore(path)
    return {originals.open_original(document.original_id).read() for document in Document.objects.all()}


def test_a_new_library_is_backed_up_once_it_has_settled_and_then_daily():
    assert next_day() is None  # it is empty
    add(text="Something.")
    run_what_is_due()
    Document.objects.update(created_at=timezone.now() - timedelta(minutes=2))
    run_what_is_due()
    assert not Backup.objects.exists()  # its keywords are still to be found
    Work.objects.all().delete()
    for _ in range(2):
        run_what_is_due()
        assert Backup.objects.count() == 1
    next_day()
    assert (Backup.objects.count(), backup_schedule.standing().backup_is_late) == (2, False)


@pytest.mark.parametrize(("choices", "days"), [([], 1), ([7, 0], 0), ([3], 3)])
def test_an_upgraded_library_is_backed_up_daily_unless_somebody_chose_otherwise(choices, days):
    Preferences.objects.create(pk=1, backup_days=0)
    preferences.change(target_precision=0.9)
    for chosen in choices:
        preferences.change(backup_days=chosen)
    import_module("library.migrations.0007_daily_backups").back_up_daily_unless_chosen(apps, None)
    assert Preferences.current().backup_days == days


def test_every_kept_day_comes_back_as_it_was_from_another_folder_and_as_one_file(backups, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 30_000)
    trained_library()
    chance, days = random.Random(0), {}
    for day in range(3):
        add(file=("a.txt", b"The file of day %d." % day))
        edited, purged, rewritten = chance.sample(list(Document.objects.order_by("id")), 3)
        editing.edit(edited, {"title": f"Tab\there {day}"}, None)
        bin.trash(Document.objects.filter(pk=purged.pk))
        bin.purge(Document.objects.filter(pk=purged.pk))
        Content.objects.filter(document=rewritten).update(text=chance.randbytes(9000).hex())
        file_everything()
        with connection.cursor() as cursor:
            cursor.execute("VACUUM FREEZE")  # so that later rows take the addresses of earlier ones
        made = next_day()
        days[made.name] = everything(but=[Job])
    moved = backups.rename(tmp_path / "elsewhere")
    call_command("backup", tmp_path / "one.zip", "--from", moved / min(days), stdout=StringIO())
    for name, before in days.items():
        empty_the_library()
        restoring.restore(moved / name)
        assert everything(but=[Job]) == before
    shutil.rmtree(moved)
    empty_the_library()
    restoring.restore(tmp_path / "one.zip")
    assert everything(but=[Job]) == days[min(days)]


def test_what_has_not_changed_is_neither_copied_nor_fetched_again(shared, monkeypatch):
    noise = random.Random(0).randbytes
    take(*[record(file=("a.txt", noise(2000))) for _ in range(20)])
    file_everything()
    made = archive.manifest_of(next_day())
    first = copies(shared)
    new = add(file=("b.txt", b"A new file."))
    monkeypatch.setattr(source.stored_files, "chunks", lambda name: iter([{new.original.path: b"A new file."}[name]]))
    next_day()
    second = copies(shared)
    assert new.original_id in second
    assert all(second[sha256] == first[sha256] for sha256 in made.sha256.values())


def test_a_day_with_little_change_takes_a_twentieth_of_the_room():
    noise = random.Random(0).randbytes
    take(*[record(noise(20_000).hex()) for _ in range(200)])
    next_day()
    take(record(noise(20_000).hex()))
    editing.edit(Document.objects.order_by("id")[50], {"title": "Mended"}, None)
    next_day()
    first, second = Backup.objects.order_by("id").values_list("size", flat=True)
    assert second < first / 20


def test_scattered_edits_copy_only_their_own_rows(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 200_000)
    noise = random.Random(0).randbytes
    take(*[record(noise(500).hex()) for _ in range(600)])
    first = archive.manifest_of(next_day()).pieces["library_content"]
    Content.objects.filter(pk__in=list(Content.objects.values_list("pk", flat=True))[::50]).update(text="Mended.")
    second = archive.manifest_of(made := next_day())
    assert first.items() < second.pieces["library_content"].items()
    assert len(first) > 2
    assert first.keys() <= second.outdated.keys()
    before = everything(but=[Job])
    empty_the_library()
    restoring.restore(made)
    assert everything(but=[Job]) == before


def test_pieces_do_not_pile_up_from_day_to_day(monkeypatch):
    monkeypatch.setattr(pieces, "_MOST_SMALL", 2)
    counts = []
    for day in range(5):
        take(record(f"The text of day {day}."))
        counts.append(len(archive.manifest_of(next_day()).pieces["library_content"]))
    assert counts == [1, 2, 3, 1, 2]


def test_no_earlier_version_of_a_purged_record_stays_in_a_piece(shared):
    def held():
        files = (path.read_bytes() for path in shared.folder.glob("??/*"))
        return b"".join(gzip.decompress(file) for file in files if file.startswith(b"\x1f\x8b\x08"))

    preferences.change(backups_kept=1)
    take(*[record(f"Text {number}.") for number in range(20)], record("Its text.", title="Secretive"))
    file_everything()
    next_day()
    editing.edit(Document.objects.get(title="Secretive"), {"title": "Confidential"}, None)
    file_everything()
    next_day()
    assert set(re.findall(b"Secretive|Confidential", held())) == {b"Secretive", b"Confidential"}
    bin.trash(Document.objects.filter(title="Confidential"))
    bin.purge(Document.objects.all())
    next_day()  # before any worker has tidied the search index
    assert not re.search(b"secretiv|confidenti|its text", held().lower())


def test_a_snapshot_of_format_3_is_restored_and_is_followed_by_a_whole_one(shared):
    add(file=("a.txt", b"A text."))
    stated = dataclasses.asdict(archive.manifest_of(earlier := next_day()))
    del stated["outdated"]
    versions = {table: {key[:32]: rows for key, rows in own.items()} for table, own in stated["pieces"].items()}
    with zipfile.ZipFile(earlier, "w") as file:
        file.writestr(archive.MANIFEST, json.dumps(stated | {"format": 3, "pieces": versions}))
    add(file=("b.txt", b"Another."))
    later = next_day()
    assert (restored_files(earlier), restored_files(later)) == ({b"A text."}, {b"A text.", b"Another."})


def test_a_purged_document_leaves_with_the_last_backup_that_holds_it(backups, shared):
    preferences.change(backups_kept=2)
    kept, purged = (add(file=("a.txt", text)) for text in (b"It stays.", b"It is purged."))
    first = next_day()
    bin.trash(Document.objects.filter(pk=purged.pk))
    bin.purge(Document.objects.all())
    second = next_day()
    before, after = (set(archive.manifest_of(day).pieces["library_content"].values()) for day in (first, second))
    text = before - after  # the two documents' ids may fall in different pieces
    assert len(text) == 1
    assert {kept.original_id, purged.original_id, *text} <= copies(shared).keys()
    third = next_day()
    assert copies(shared).keys().isdisjoint({purged.original_id, *text})
    assert set(backups.iterdir()) == {second, third, shared.folder}
    assert restored_files(second) == {b"It stays."}


def test_rotation_leaves_other_peoples_backups_and_what_they_need(backups):
    preferences.change(backups_kept=1)
    add(file=("a.txt", b"Only in the backup that was set aside."))
    aside = next_day().rename(backups / "before the move.snapshot")
    (other := backups / "mine.zip").write_text("mine")
    Backup.objects.create(path=str(other), size=1, documents=1, faulty=0, rotated=True)
    add(file=("b.txt", b"Later."))
    bin.trash(Document.objects.filter(filename="a.txt"))
    bin.purge(Document.objects.all())
    next_day(), next_day()
    assert other.exists()
    assert restored_files(aside) == {b"Only in the backup that was set aside."}


def test_a_whole_backup_of_an_earlier_release_is_rotated_unless_it_has_the_only_good_copy(backups):
    preferences.change(backups_kept=1)
    lost = add(file=("a.txt", b"The only copy."))
    older, newer = (backups / f"classmark-20260101-00000{number}-{number}.zip" for number in (1, 2))
    making.back_up(older), making.back_up(newer)
    Backup.objects.update(rotated=True)
    default_storage.delete(lost.original.path)
    next_day(), next_day()
    assert (older.exists(), newer.exists()) == (False, True)
    add(file=("a.txt", b"The only copy."))
    next_day()
    assert not newer.exists()


def test_a_file_that_the_library_loses_stays_in_its_backups():
    preferences.change(backups_kept=1)
    missing, damaged = (add(file=("a.txt", text)).original for text in (b"One text.", b"Another text."))
    next_day()
    default_storage.delete(missing.path)
    Path(default_storage.path(damaged.path)).write_bytes(b"Anothex text.")
    next_day()
    assert restored_files(next_day()) == {b"One text.", b"Another text."}


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"x"), lambda path: os.truncate(path, 0)])
def test_harmed_copies_are_replaced_by_the_next_backup_which_mends_the_earlier_ones(shared, monkeypatch, harm):
    monkeypatch.setattr(checked_copies, "_turn", lambda *_: [])
    document = add(file=("a.txt", b"A text."))
    first = next_day()
    for sha256 in (document.original_id, *archive.manifest_of(first).pieces["library_content"].values()):
        harm(shared.path(sha256))
    next_day()
    assert restored_files(first) == {b"A text."}


def test_copies_that_rot_without_a_sign_are_all_found_within_a_month(shared, monkeypatch):
    monkeypatch.setattr(checked_copies, "FEWEST_READ_AGAIN", 1)
    monkeypatch.setattr(checked_copies, "READ_AGAIN_WITHIN", timedelta(days=3))
    monkeypatch.setattr(SharedCopies, "changed_at", lambda self, sha256: 0 if self.path(sha256).exists() else None)
    files = [add(file=("a.txt", b"Text %d." % number)).original_id for number in range(6)]
    next_day()
    for sha256 in files:
        shared.path(sha256).write_bytes(b"Text ?.")
    assert [next_day() and sum(map(shared.is_whole, files)) for _ in range(3)] == [2, 4, 6]


def test_one_damaged_copy_is_named_and_need_not_cost_the_rest(shared):
    _whole, damaged = (add(file=("a.txt", text)).original for text in (b"One text.", b"Another text."))
    made = next_day()
    shared.path(damaged.sha256).write_bytes(b"Anothex text.")
    empty_the_library()
    with pytest.raises(CommandError, match=f"{damaged.path}.*Nothing was changed.*--skip-damaged"):
        call_command("restore", made)
    with pytest.raises(CommandError, match="no good copy of 1 files"):
        call_command("restore", made, "--skip-damaged", stdout=StringIO())
    assert (Document.objects.count(), default_storage.exists(damaged.path)) == (2, False)


def test_a_snapshot_that_was_carried_off_alone_says_what_it_needs(tmp_path):
    add(text="Something.")
    alone = Path(shutil.copy(next_day(), tmp_path))
    empty_the_library()
    with pytest.raises(LibraryError, match="needs the folder “shared”"):
        restoring.restore(alone)
    with pytest.raises(LibraryError, match=f"Name one of them, such as .*{alone.name}"):
        restoring.restore(tmp_path / "backups")


def test_an_older_backup_that_has_lost_copies_for_good_is_marked(shared):
    purged, _kept = (add(file=("a.txt", text)) for text in (b"One text.", b"Another text."))
    next_day()
    bin.trash(Document.objects.filter(pk=purged.pk))
    bin.purge(Document.objects.all())
    shared.path(purged.original_id).unlink()
    next_day()
    assert [backup.faulty for backup in backup_schedule.present_backups()] == [0, 1]


@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda path: os.truncate(path, 100), lambda path: shutil.rmtree(path.parent / "shared")]
)
def test_a_backup_that_is_gone_is_not_listed_and_another_is_due(admin_client, harm):
    add(file=("a.txt", b"A text."))
    gone = next_day()
    assert gone.name in admin_client.get("/admin/backups/").text
    harm(gone)
    assert backup_schedule.standing().backup is None
    assert gone.name not in admin_client.get("/admin/backups/").text
    assert "The backups are gone" in admin_client.get("/admin/").text
    run_what_is_due()
    assert (made := Path(backup_schedule.standing().backup.path)) != gone
    assert restored_files(made) == {b"A text."}


def test_a_machine_without_the_folder_takes_the_workers_word(monkeypatch):
    add(text="Something.")
    next_day().unlink()
    monkeypatch.setattr(health, "heartbeats", lambda: [health.Heartbeat("training", "another", "")])
    assert backup_schedule.standing().backup == Backup.objects.get()
    backup_schedule.look_for_backups()
    assert backup_schedule.standing().backup is None


@pytest.mark.parametrize(
    ("spare", "written"), [(500_000, False), (1_100_000, True)]
)  # too little for files, for tables
def test_a_backup_leaves_a_margin_cleans_up_and_says_so(backups, shared, monkeypatch, admin_client, spare, written):
    add(file=("a.txt", b"A text."))
    earlier, before = next_day(), copies(shared)
    noise = random.Random(0).randbytes
    take(*[record(noise(100_000).hex()) for _ in range(4)], *[record(file=("a.txt", noise(250_000))) for _ in range(4)])
    margin, least_free = 2 * 2**30, []

    def used():
        return sum(path.stat().st_size for path in backups.rglob("*") if path.is_file())

    capacity = used() + margin + spare

    def disk_usage(_folder):
        least_free.append(capacity - used())
        return SimpleNamespace(total=10**12, free=least_free[-1])

    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    assert next_day() == earlier
    assert min(least_free) > margin - 10_000
    assert (min(least_free) < margin + spare) == written
    assert copies(shared).keys() == before.keys()
    assert room.TOO_LITTLE in admin_client.get("/admin/").text
    report = admin_client.get("/healthz").json()
    assert (report["backups"], report["problems"][-1]) == (False, room.TOO_LITTLE)
    with pytest.raises(CommandError, match="too little room"):
        call_command("health")
    with pytest.raises(LibraryError, match="too little room"):
        making.back_up(backups / "by hand.zip")
    assert set(backups.iterdir()) == {earlier, shared.folder}


def test_a_failed_backup_is_shown_and_not_tried_again_at_once(settings, tmp_path, admin_client):
    add(text="Something.")
    (tmp_path / "file").touch()
    settings.BACKUP_DIR = tmp_path / "file" / "folder"
    next_day(), next_day()
    assert Job.objects.get(kind="backup").status == "failed"
    assert "could not be written" in admin_client.get("/admin/").text
    assert backup_schedule.warnings() == ["The last backup failed. The Backups page gives the cause."]


def test_two_backups_never_write_to_one_folder_at_once(shared):
    add(text="Something.")
    with shared.locked():
        assert next_day() is None
    assert "Another backup" in Job.objects.get(kind="backup").error
