"""Making collections, and importing them as the workers would."""

import csv
import io
import json
import zipfile

from library.formats.record import Attachment
from library.machine.broker import Queue
from library.models import Document
from library.services.base import jobs
from library.services.documents import placements
from library.services.intake import import_report, imports, undo
from library.services.intake.import_options import ImportOptions
from library.services.topics.schemes import scheme_named
from library.services.topics.topic_tree import current_tree
from tests.samples import file_everything


def numbered(count, **fields):
    return [{"id": str(n), "title": f"Title {n}", "text": f"Text {n}.", **fields} for n in range(count)]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


def upload(name, content, *, dry_run=False, mends=None, **options):
    file = Attachment(name, lambda: io.BytesIO(content))
    return imports.start(file, ImportOptions(**options), None, dry_run=dry_run, mends=mends)


def work():
    while jobs.run_next_job(Queue.JOBS):
        pass
    file_everything()


def finish(imported):
    work()
    return imports.settle(imported)


def run_import(name, content, **options):
    return finish(upload(name, content, **options))


def counts(imported):
    return imported.created, imported.updated, imported.duplicates, imported.failed


def table(*rows):
    csv.writer(written := io.StringIO()).writerows(rows)
    return written.getvalue().encode()


def causes(imported, kind="errors"):
    return [remark["cause"] for remark in import_report.summary(imported)[kind]]


def undone(imported):
    imported = finish(undo.start(imported, None))
    assert imported.undone_at, imported.undo_job.error
    return undo.results_of(imported)


def catalogue(*fields):
    """Those fields of the documents outside the bin, in the order in which they came."""
    return list(Document.objects.live().order_by("id").values_list(*fields, flat=len(fields) == 1))


def labels_in(slug):
    """The names of each document's topics in a scheme."""
    scheme = scheme_named(slug)
    placed = placements.in_scheme(list(Document.objects.live().order_by("id")), scheme.pk)
    return [current_tree(scheme.pk).names(own.topics) for own in placed]
