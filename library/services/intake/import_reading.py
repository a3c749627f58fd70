"""An import's job: read the collection and take it in, a batch a transaction.

A batch's documents, its rows of the report and the count of rows read commit together, so an interrupted import
goes on where it stopped and doubles nothing.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from django.db import connection, transaction
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from library.formats.record import KOHA, Row
from library.formats.records import Gauge, read_rows
from library.formats.records.batches import in_batches
from library.formats.records.survey import Survey
from library.machine.broker import Queue
from library.models import Import, ImportRow, JobStatus, Outcome, Priority, Repository, bulk
from library.services.base import jobs
from library.services.base.errors import LibraryError
from library.services.base.jobs import Run
from library.services.documents import import_topics
from library.services.files import originals
from library.services.intake import attaching, imports
from library.services.intake.admitting import Terms
from library.services.intake.import_batches import Batch
from library.services.intake.import_options import ImportOptions
from library.services.intake.import_preview import Preview
from library.services.intake.import_trial import Trial
from library.services.intake.mending import Pairing
from library.services.intake.repeats import Repeats
from library.services.topics import decimal_classes

BATCH_ROWS = 1000
BATCH_FILES = 100
BATCH_CHARACTERS = 4_000_000
SMALL_BYTES = 5_000_000
_PLANNED_BY = {
    "library_document": "id, external_id, source, fingerprint, similar_to_id",
    "library_content": "document_id",
    "library_work": "id, document_id, stage, priority",
    "library_importrow": "imported_id, position, document_id",
}


def run_import(run: Run, imported: int) -> dict[str, Any]:
    own = Import.objects.select_related("user", "original", "mends").get(pk=imported)
    if not own.read_at:
        with ExitStack() as stack:
            (_Attaching if own.options.get("attach") else _Reading)(run, own, stack).read()
    imports.settle(own)
    return {"import": own.pk, "rows": own.rows_read}


class _Reading:
    def __init__(self, run: Run, imported: Import, stack: ExitStack) -> None:
        self.run, self.imported = run, imported
        self.options = ImportOptions(**imported.options)
        harvest = Repository.objects.filter(imports=imported).exists()
        self.terms = Terms(imported.user, imported, self.options.update, unattended=harvest, dry_run=imported.dry_run)
        is_trial = imported.dry_run and not self.options.attach
        self.trial = stack.enter_context(Trial(imported.pk)) if is_trial else None
        self.survey, self.preview, self.repeats = Survey(), Preview(), Repeats(imported)
        self.pairing: Pairing | None = None
        self.share = 0.0
        self.next_statistics = 2 * BATCH_ROWS
        if imported.original_id:
            self.files = [(stack.enter_context(originals.local_path(imported.original_id)), imported.name)]
        elif imports.signature_of(imported.paths) == imported.signature:
            self.files = [(path, path.name) for path in imports.paths_of(imported.paths)]
        else:
            raise LibraryError(
                _("The files have changed, or cannot be reached from here. Import them again: nothing will be doubled.")
            )

    def read(self) -> None:
        imported = self.imported
        if self.trial and imported.rows_read:
            self._start_again()  # its copy of the library went with the interrupted attempt
        if imported.mends:
            self.pairing = Pairing(imported.mends, self._rows_to_pair())
        rows = islice(self._rows(), imported.rows_read, None)
        for batch in in_batches(rows, BATCH_ROWS, BATCH_FILES, BATCH_CHARACTERS):
            self._take(batch)
            self.run.progress(self.share, _("%(rows)d rows read") % {"rows": imported.rows_read})
            self._let_small_imports_pass()
        if not imported.rows_read:
            self._take([Row(imported.name, None, error=_("It holds no records or documents."))])
        if imported.mends and not self.trial:
            for earlier in imported.with_mendings():
                import_topics.withdraw(earlier)  # a misspelt topic goes with its last document
        if self.trial:
            self.preview.headings = self.trial.headings(imported)
            self.preview.store_in(imported)
        else:
            decimal_classes.arrange_all()
        self._finish()

    @transaction.atomic
    def _finish(self) -> None:
        self.run.checkpoint()
        Import.objects.filter(pk=self.imported.pk).update(read_at=Now(), preview=self.imported.preview)

    def _let_small_imports_pass(self) -> None:
        """There may be only one worker for jobs. It reads them between two batches, and so keeps its own place."""
        if self.imported.original is None or self.imported.original.size <= SMALL_BYTES:
            return
        small = Import.objects.filter(job__status=JobStatus.PENDING, original__size__lte=SMALL_BYTES)
        waiting = list(small.values_list("job_id", flat=True))
        while waiting and jobs.run_next_job(Queue.JOBS, only=waiting):
            pass

    def _rows(self) -> Iterator[Row]:
        options = self.options.for_reading(files_beside=bool(self.imported.paths), survey=self.survey)
        for done, (path, name) in enumerate(self.files):
            gauge = Gauge()
            for row in read_rows(path, name, options, gauge):
                self.share = (done + gauge.share) / len(self.files)
                if row.record and row.record.id and row.record.source in ("", KOHA):  # every Koha counts from 1
                    row.record.source = f"{self.options.source} {row.record.source}".strip()
                yield row

    def _rows_to_pair(self) -> Iterator[Row]:
        for count, row in enumerate(self._rows()):
            if count % BATCH_ROWS == 0:
                self.run.progress(0, _("Matching the rows with those of the earlier import"))
            yield row

    def _take(self, rows: list[Row]) -> None:
        imported = self.imported
        # Each import's first batch is filed early, so that a small import does not wait for all of a large one.
        terms = self.terms if imported.rows_read else replace(self.terms, priority=Priority.SOON)
        batch = Batch(rows, imported.rows_read + 1, terms, self.pairing)
        # A dry run reads the files here and now, which must not happen while it holds locks.
        predicted = self.trial.admit(batch, self.preview) if self.trial else None
        with transaction.atomic():
            report = predicted or batch.admit()
            if not self.trial:
                self.preview.take_topics(imported)
            self._name_repeats(rows, report)
            self._report(report)
        if imported.rows_read >= self.next_statistics:
            self.next_statistics = 4 * imported.rows_read
            _update_statistics(imported.rows_read)

    def _name_repeats(self, rows: list[Row], report: list[ImportRow]) -> None:
        pairs = zip(rows, report, strict=True)
        created = [(row.record, entry) for row, entry in pairs if row.record and entry.outcome == Outcome.CREATED]
        message = _("It is probably the same as document %(number)d, which the library already held.")
        for (_record, entry), number in zip(
            created, self.repeats.find([item for item, _entry in created]), strict=True
        ):
            if number and number != entry.document_id:
                entry.repeats = number
                entry.message = "\n".join([*entry.message.splitlines(), message % {"number": number}])

    def _report(self, report: list[ImportRow]) -> None:
        imported = self.imported
        # Before the report is written: a worker that has lost the job must not collide with its successor.
        self.run.checkpoint()
        bulk.insert(report)
        for outcome, count in Counter(entry.outcome for entry in report).items():
            counter = imports.COUNTERS[Outcome(outcome)]
            setattr(imported, counter, getattr(imported, counter) + count)
        self.preview.take_survey(self.survey, with_samples=imported.dry_run)
        self.preview.store_in(imported)
        imported.save(update_fields=[*imports.COUNTERS.values(), "preview"])

    @transaction.atomic
    def _start_again(self) -> None:
        self.run.checkpoint()
        self.imported.rows.all().delete()
        for counter in imports.COUNTERS.values():
            setattr(self.imported, counter, 0)
        self.imported.save(update_fields=imports.COUNTERS.values())


class _Attaching(_Reading):
    def read(self) -> None:
        imported = self.imported
        matching = partial(self.run.progress, 0, _("Matching the files with records"))
        batches = attaching.batches(self.files, imported, matching)
        if not (batches or imported.rows_read):
            batches = [[attaching.Loose(imported.name, refusal=_("It holds no records or documents."))]]
        for done, batch in enumerate(batches, 1):
            with transaction.atomic():
                self._report(attaching.attach(batch, imported))
            self.run.progress(done / len(batches), _("%(rows)d rows read") % {"rows": imported.rows_read})
            self._let_small_imports_pass()
        self._finish()


def _update_statistics(added: int) -> None:
    """Until autovacuum comes by, the planner takes tables that have just grown for small, and reads them whole."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname FROM pg_class WHERE oid = ANY(%s::regclass[]) AND reltuples < %s",
            [list(_PLANNED_BY), 10 * added],  # type: ignore[list-item]
        )
        if tables := [f"{table} ({_PLANNED_BY[table]})" for (table,) in cursor.fetchall()]:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(tables)}")
