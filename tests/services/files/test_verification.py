import errno
import json
import threading
from datetime import timedelta
from io import StringIO
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from library.machine.broker import Queue
from library.machine.storage import DurableStorage
from library.models import AuditEntry, Document, FaultyFile, Verification
from library.services.backups import backup_schedule
from library.services.base import jobs, locks
from library.services.documents import bin
from library.services.files import originals, verification
from library.services.promise import preferences
from tests.samples import add, record, take, train, trained_library

pytestmark = pytest.mark.django_db


def findings(*arguments):
    verification.verify(*arguments)
    return dict(FaultyFile.objects.values_list("name", "fault"))


def test_missing_damaged_and_stray_files_are_found(admin_client):
    model = trained_library()
    _whole, missing, damaged = (add(file=(f"{n}.txt", b"Text %d." % n)).original for n in range(3))
    assert findings() == {}
    default_storage.delete(missing.path)
    for name in (damaged.path, model.file):
        Path(default_storage.path(name)).write_bytes(b"Text 9.")
    default_storage.save("originals/notes.txt", ContentFile(b"x"))
    with pytest.raises(SystemExit, match="1"):
        call_command("verify", "--json", stdout=(printed := StringIO()))
    assert json.loads(printed.getvalue()) == {
        "files": 4,
        "missing": [missing.path],
        "damaged": [model.file, damaged.path],
        "stray": ["originals/notes.txt"],
    }
    assert "Missing or damaged: 3" in admin_client.get("/admin/").text
    assert "1.txt" in admin_client.get("/admin/backups/").text


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b"The only cop!")])
def test_sending_a_file_again_mends_it(harm):
    document = add(file=("a.txt", b"The only copy"))
    harm(Path(default_storage.path(document.original.path)))
    assert len(findings()) == 1
    assert add(file=("other name.txt", b"The only copy")) == document
    assert originals.open_original(document.original_id).read() == b"The only copy"
    assert not FaultyFile.objects.exists()
    assert AuditEntry.objects.filter(action="mend").count() == 1


def test_a_file_on_a_bad_sector_is_damaged_and_can_be_mended(monkeypatch):
    document = add(file=("a.txt", b"The only copy"))

    def bad_sector(*arguments):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(DurableStorage, "_open", bad_sector)
    assert findings() == {document.original.path: "damaged"}
    take(record(file=("a.txt", b"The only copy")))
    assert not FaultyFile.objects.exists()


def test_training_again_settles_a_damaged_model():
    Path(default_storage.path(trained_library().file)).write_bytes(b"Not a model.")
    assert list(findings().values()) == ["damaged"]
    train()
    assert not FaultyFile.objects.exists()
    assert findings() == {}


def test_strays_are_set_aside_and_not_deleted():
    kept = add(file=("a.txt", b"Kept.")).original
    default_storage.save("originals/ab/left over", ContentFile(b"Somebody's."))
    count, folder = verification.set_strays_aside()
    assert (count, (folder / "originals/ab/left over").read_bytes()) == (1, b"Somebody's.")
    assert findings() == {}
    assert default_storage.exists(kept.path)


def test_a_document_that_is_purged_meanwhile_is_no_alarm():
    add(file=("a.txt", b"Soon gone."))

    def purge(share, step):
        bin.trash(Document.objects.all())
        bin.purge(Document.objects.all())
        assert originals.discard_unused() == 1

    assert findings(purge) == {}


@pytest.mark.django_db(transaction=True)
def test_a_file_whose_row_is_not_yet_committed_is_no_stray(monkeypatch):
    stored, noticed, holders = threading.Event(), threading.Event(), locks.holders

    def importer():
        with transaction.atomic():
            take(record(file=("a.txt", b"On its way in.")))
            stored.set()
            noticed.wait(60)
        connection.close()

    def watched(*arguments, **options):
        try:
            return holders(*arguments, **options)
        finally:
            noticed.set()

    monkeypatch.setattr(locks, "holders", watched)
    (thread := threading.Thread(target=importer)).start()
    stored.wait(60)
    assert findings() == {}
    assert noticed.is_set()
    thread.join()


def test_the_files_are_checked_every_week():
    preferences.change(backup_days=0)
    add(file=("a.txt", b"A text."))
    for days, expected in [(6, 0), (7, 1), (7, 1)]:
        Document.objects.update(created_at=timezone.now() - timedelta(days=days))
        backup_schedule.request_what_is_due()
        jobs.run_next_job(Queue.TRAINING)
        assert Verification.objects.count() == expected
