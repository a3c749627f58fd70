"""Checking the stored files against the database, while the library is in use."""

import time
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from library.formats.records.values.fields import storable
from library.machine import durable
from library.machine.storage import FileUnavailable, StoreError
from library.models import Action, Document, Fault, FaultyFile, HeldFile, TrainedModel, Verification, Version
from library.services.base import audit, jobs, locks
from library.services.base.errors import LibraryError
from library.services.files import stored_files

WAIT_FOR_WRITERS = 120  # seconds


def verify(progress: jobs.Watcher = lambda share, step: None) -> Verification:
    """Its findings are the rows of `FaultyFile`. It takes no locks, so it checks each suspect file twice."""
    needed = _needed()
    suspects = []
    for done, (name, sha256) in enumerate(needed.items()):
        progress(done / len(needed), _("Checking the files"))
        if stored_files.fault_of(name, sha256):
            suspects.append(name)
    strays = _strays()
    with transaction.atomic():
        locks.share(locks.Lock.FILES)
        still = _needed() if suspects else {}
        faults = {name: stored_files.fault_of(name, still[name]) for name in suspects if name in still}
        faults |= {storable(name): Fault.STRAY for name in strays if default_storage.exists(name)}
        FaultyFile.objects.all().delete()
        found = [FaultyFile(name, fault) for name, fault in faults.items() if fault]
        FaultyFile.objects.bulk_create(found, batch_size=1000, ignore_conflicts=True)
        return Verification.objects.create(files=len(needed))


def run_verification(run: jobs.Run) -> dict[str, Any]:
    try:
        return {"files": verify(run.progress).files, "faulty": FaultyFile.objects.count()}
    except StoreError as error:  # fail the job, which would otherwise restart for ever without saying why
        raise LibraryError(str(error)) from error


def _needed() -> dict[str, str]:
    return {name: sha256 for query in stored_files.needed() for name, sha256 in query}


def _strays() -> set[str]:
    """The files without a row. A file is stored before its row is committed, so wait for running writers first."""
    unknown = set(stored_files.present()) - stored_files.known()
    writers = locks.holders(locks.Lock.FILES, ignoring=locks.BACKUP_APPLICATION) if unknown else set()
    give_up = time.monotonic() + WAIT_FOR_WRITERS
    while writers:
        if time.monotonic() > give_up:
            return set()  # the next verification will tell
        time.sleep(0.1)
        writers &= locks.holders(locks.Lock.FILES, ignoring=locks.BACKUP_APPLICATION)
    return unknown and unknown - stored_files.known()


@transaction.atomic
def set_strays_aside() -> tuple[int, Path]:
    """They are moved, not deleted: with the wrong database every original would look like a stray."""
    if not locks.try_to_take(locks.Lock.FILES):
        raise LibraryError(_("Files are being added or backed up just now. Try again afterwards."))
    folder = settings.DATA_DIR / "strays" / f"{timezone.localtime():%Y%m%d-%H%M%S}"
    strays = set(stored_files.present()) - stored_files.known()
    for name in sorted(strays):
        try:
            with default_storage.open(name) as file:
                durable.write_file(folder / name, file.chunks(), settings.SCRATCH_DIR)
        except FileUnavailable:
            strays.remove(name)  # it stays where it is, and the next verification names it again
        else:
            default_storage.delete(name)
    FaultyFile.objects.filter(fault=Fault.STRAY).delete()
    if strays:
        audit.record(Action.SET_ASIDE, folder, files=len(strays))
    return len(strays), folder


def documents_of(finding: FaultyFile) -> list[Document]:
    """The documents that have this file among theirs, or once had it."""
    sha256 = finding.name.rpartition("/")[2]
    others = [
        key
        for model in (Version, HeldFile)
        for key in model.objects.filter(original=sha256).values_list("document_id", flat=True)
    ]
    return list(Document.objects.filter(Q(original=sha256) | Q(pk__in=others)).order_by("id")[:20])


def remedy_for(finding: FaultyFile) -> str:
    if finding.fault == Fault.STRAY:
        return _("Nothing refers to it. “classmark verify --set-strays-aside” moves it out.")
    if finding.fault == Fault.ARCHIVED:
        return _("It is archived in S3 cold storage, such as Glacier, and was passed over. Restore it there.")
    if model := TrainedModel.objects.filter(file=finding.name).defer("evaluation", "details").first():
        return _("It is the model %(model)s. Train a new one.") % {"model": model}
    return _("Upload the same file again, from its owner or out of a backup.")
