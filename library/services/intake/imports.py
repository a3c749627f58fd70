"""An import's life: starting, following, stopping, resuming and finishing it. `import_reading` is its job."""

import hashlib
import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.contrib.postgres.expressions import ArraySubquery
from django.db import transaction
from django.db.models import Count, OuterRef, Q, Subquery
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from library.formats.record import Attachment
from library.formats.records.values import names
from library.formats.records.values.fields import storable
from library.models import (
    UNFINISHED,
    Action,
    Document,
    Import,
    ImportRow,
    Job,
    JobStatus,
    Outcome,
    Priority,
    Processing,
    Stage,
    Work,
)
from library.services.base import audit, jobs, locks, retention
from library.services.base.errors import LibraryError
from library.services.files import originals
from library.services.intake import import_preview
from library.services.intake.import_options import ImportOptions

KEEP_AFTER_FAILURES = timedelta(days=30)
KEEP_FOR_REAL_RUN = timedelta(days=1)
SAMPLED_ROWS = 200
COUNTERS = {
    Outcome.CREATED: "created",
    Outcome.UPDATED: "updated",
    Outcome.DUPLICATE: "duplicates",
    Outcome.FAILED: "failed",
    Outcome.DELETED: "deleted",
}


@transaction.atomic
def start(
    file: Attachment,
    options: ImportOptions,
    user: User | None,
    *,
    dry_run: bool = False,
    keep: timedelta | None = None,
    only_copy: bool = False,
    mends: Import | None = None,
) -> Import:
    """Store an uploaded collection durably, and leave it to the workers.

    `keep` holds a dry run's file for a real run. The `only_copy` of a file stays for good if any of it fails.
    `mends` is the import whose file this one corrects.
    """
    keep = (keep or timedelta(0)) if dry_run else KEEP_AFTER_FAILURES
    imported = Import.objects.create(
        name=file.name,
        original=originals.keep(file, limit="max_unpacked_size"),
        keep_until=None if only_copy else timezone.now() + keep,
        dry_run=dry_run,
        user=user,
        **_choices(options, mends),
    )
    return _give_job(imported)


def _choices(options: ImportOptions, mends: Import | None) -> dict[str, Any]:
    if mends is None:
        return {"options": asdict(options), "mends": None}
    if options.attach:
        raise LibraryError(_("Attaching files mends no import. To replace files, ask for an update."))
    if obstacle := obstacle_to_mending(mends):
        raise LibraryError(obstacle)
    latest = mends.with_mendings().exclude(finished_at=None).first() or mends
    return {"options": asdict(options.after(ImportOptions(**latest.options))), "mends": mends.mends or mends}


def obstacle_to_mending(earlier: Import) -> str:
    if earlier.options.get("attach"):
        return _("Attaching files mends no import. To replace files, ask for an update.")
    if earlier.dry_run:
        return _("A dry run changed nothing, so there is nothing to mend. Import the mended file as a new one.")
    if not earlier.read_at and earlier.status in UNFINISHED:
        return _("This import is still being read. Stop it first.")
    return ""


def can_start_again(imported: Import) -> bool:
    return bool(imported.finished_at and imported.original_id)


@transaction.atomic
def start_again(earlier: Import, options: ImportOptions, user: User | None, *, dry_run: bool = False) -> Import:
    """Read the file that an import has kept, with these options. That of a real import counts as a mended file.

    A dry run is carried out once. Whoever asks again gets that import.
    """
    locks.share(locks.Lock.FILES)
    earlier = _locked(earlier)
    if carried_out := Import.objects.filter(tried=earlier).first():
        return carried_out
    if not can_start_again(earlier):
        raise LibraryError(_("The file of this import is no longer kept. Upload it again."))
    imported = Import.objects.create(
        name=earlier.name,
        original_id=earlier.original_id,
        keep_until=timezone.now() + (KEEP_FOR_REAL_RUN if dry_run else KEEP_AFTER_FAILURES),
        options=asdict(options),
        dry_run=dry_run,
        mends=earlier.mends if earlier.dry_run or options.attach else earlier.mends or earlier,
        tried=earlier if earlier.dry_run and not dry_run else None,
        user=user,
    )
    if imported.tried:
        Import.objects.filter(pk=earlier.pk).update(original=None)
    return _give_job(imported)


def start_here(
    paths: Sequence[Path], options: ImportOptions, *, dry_run: bool = False, mends: Import | None = None
) -> Import:
    """An import whose job this process is about to run. It goes on with an interrupted one of the same files."""
    places = [names.for_json(os.path.abspath(path)) for path in paths]  # noqa: PTH100
    same = {"paths": places, "signature": signature_of(places), "dry_run": dry_run, **_choices(options, mends)}
    name = storable(", ".join(path.name for path in paths_of(places[:3]))) + (", …" if places[3:] else "")
    with transaction.atomic():
        earlier = Import.objects.filter(**same, finished_at=None, undo_job=None, expired=False).order_by("id").last()
        if earlier is None or dry_run or not locks.claim_import(earlier.pk):
            imported = Import.objects.create(name=name, **same)
            locks.claim_import(imported.pk)
            return _give_job(imported, here=True)
        # A worker that has taken it up loses the lease, and commits nothing more.
        old_job = Job.objects.filter(pk=earlier.job_id or 0, status__in=UNFINISHED)
        old_job.update(status=JobStatus.CANCELLED, lease=None, lease_until=None, finished_at=Now())
        return _give_job(earlier, here=True)


def paths_of(places: Sequence[str]) -> list[Path]:
    return [Path(names.from_json(place)) for place in places]


def signature_of(places: Sequence[str]) -> str:
    """Changes when any of the files does: counting rows then no longer says where an import stopped."""
    digest = hashlib.sha256()

    def add(path: str) -> None:
        try:
            found = os.stat(path)  # noqa: PTH116
            digest.update(ascii((path, found.st_size, found.st_mtime_ns)).encode())
        except OSError:
            digest.update(ascii(path).encode())

    for path in paths_of(places):
        if not path.is_dir():
            add(str(path))
        for folder, folders, files in os.walk(path):
            folders.sort()
            for name in sorted(files):
                add(f"{folder}/{name}")
    return digest.hexdigest()


def stop(imported: Import) -> None:
    """Stop reading. What was read stays, and the import can be resumed or undone."""
    if imported.job:
        jobs.cancel(imported.job)


def can_resume(imported: Import) -> bool:
    has_files = bool(imported.original_id or imported.paths)
    return imported.status == JobStatus.FAILED and has_files and not (imported.undo_job_id or imported.expired)


@transaction.atomic
def resume(imported: Import) -> Import:
    imported = _locked(imported)
    if imported.expired:
        message = _("An import can be resumed for %(days)d days, and this one is older. Import its file again.")
        raise LibraryError(message % {"days": retention.DAYS})
    if not can_resume(imported):
        raise LibraryError(_("Only an import that was stopped, and whose file is still kept, can be resumed."))
    return _give_job(imported)


@transaction.atomic
def delete_file(imported: Import) -> None:
    """A file from the watched folder is the only copy of its failed rows, so it stays until somebody deletes it."""
    imported = _locked(imported)
    if imported.status in UNFINISHED:
        raise LibraryError(_("This import is still being read. Stop it first."))
    if Import.objects.filter(pk=imported.pk, original__isnull=False).update(original=None):
        audit.record(Action.DELETE_UPLOAD, f"#{imported.pk}")


def _locked(imported: Import) -> Import:
    return Import.objects.select_for_update(no_key=True).get(pk=imported.pk)


def _give_job(imported: Import, *, here: bool = False) -> Import:
    create = jobs.create_here if here else jobs.submit
    imported.job = create("import", {"imported": imported.pk}, imported.user)
    imported.save(update_fields=["job"])
    if not imported.dry_run:
        audit.record(Action.IMPORT, imported.name, number=imported.pk)
    return imported


@dataclass(frozen=True)
class Progress:
    share: float  # of the whole collection, from 0 to 1
    waiting: int  # documents that are read but not yet filed
    step: str


def progress_of(imported: Import) -> Progress:
    if imported.finished_at:
        return Progress(1, 0, "")
    rows, waiting = imported.rows_read, _count_waiting(imported)
    read = 1 if imported.read_at else imported.job.progress if imported.job else 0
    step = _("Rows read: %(rows)s. Waiting to be filed: %(waiting)s.") % {
        "rows": number_format(rows, force_grouping=True),
        "waiting": number_format(waiting, force_grouping=True),
    }
    # Reading is roughly a quarter of the work.
    return Progress(read * (1 - 0.75 * waiting / max(rows, 1)), waiting, step)


def cause_of_failure(imported: Import) -> str:
    if imported.status != JobStatus.FAILED:
        return ""
    return (imported.job and imported.job.error) or _("It was stopped before its end.")


def _count_waiting(imported: Import) -> int:
    """Exact up to SAMPLED_ROWS, and beyond that estimated from evenly spread rows: it is asked again and again."""
    if imported.dry_run:
        return 0
    step = max(1, math.ceil(imported.rows_read / SAMPLED_ROWS))
    sample = imported.rows.filter(position__in=range(imported.rows_read, 0, -step), document_id__isnull=False)
    # Asked by document alone, so that no statistics, however stale, make PostgreSQL go through the whole queue.
    work = Work.objects.filter(document_id__in=list(sample.values_list("document_id", flat=True)))
    found = work.values_list("stage", "priority")
    return min(imported.rows_read, step * sum(stage == Stage.FILING and rank < Priority.AGAIN for stage, rank in found))


def _is_filed(imported: Import) -> bool:
    if _count_waiting(imported):
        return False
    if imported.dry_run or imported.rows_read <= SAMPLED_ROWS:
        return True
    # Little of it can be left, so this starts from the queue and not from the import's rows.
    owners = ArraySubquery(ImportRow.objects.filter(document_id=OuterRef("document_id")).values("imported_id"))
    unfiled = Work.objects.filter(stage=Stage.FILING, priority__lt=Priority.AGAIN)
    return not unfiled.alias(owners=owners).filter(owners__contains=[imported.pk]).exists()


def settle(imported: Import) -> Import:
    """The import as it is now, and finished if the last of its documents has been filed."""
    imported = Import.objects.select_related("job").get(pk=imported.pk)
    if imported.finished_at or not imported.read_at or not _is_filed(imported):
        return imported
    with transaction.atomic():
        # Pages ask for this, and must not wait for whoever else is finishing it.
        free = Import.objects.select_for_update(no_key=True, skip_locked=True).filter(pk=imported.pk).first()
        if free and not (imported := free).finished_at:
            _count_unreadable_files(imported)
            imported.finished_at = timezone.now()
            is_due = imported.keep_until is not None and imported.keep_until <= imported.finished_at
            if is_due or not (imported.dry_run or imported.rows.filter(effect="", outcome=Outcome.FAILED).exists()):
                imported.original = None
            imported.save()
    return imported


def _count_unreadable_files(imported: Import) -> None:
    if imported.dry_run:
        return
    unreadable = Document.objects.filter(processing=Processing.FAILED)
    rows = imported.rows.filter(effect__in=[Outcome.CREATED, Outcome.UPDATED]).filter(
        document_id__in=unreadable.values("id")
    )
    cause = Subquery(unreadable.filter(pk=OuterRef("document_id")).values("failure"))
    if rows.update(outcome=Outcome.FAILED, message=cause):
        counts = {name: Count("id", filter=Q(outcome=outcome)) for outcome, name in COUNTERS.items()}
        for name, count in imported.rows.aggregate(**counts).items():
            setattr(imported, name, count)


def finish_imports() -> None:
    """A duty: finish the imports that nobody is watching, and let go of files that were kept long enough."""
    for imported in Import.objects.filter(finished_at=None, read_at__isnull=False):
        settle(imported)
    kept_long_enough = Import.objects.filter(original__isnull=False, keep_until__lt=Now())
    kept_long_enough.exclude(job__status__in=UNFINISHED).update(original=None)
    import_preview.forget_samples(timezone.now() - KEEP_FOR_REAL_RUN)
