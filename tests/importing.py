"""Making collections, and importing them as the workers would."""

import io
import json
import zipfile

from library.formats.record import Attachment
from library.services import imports, jobs
from library.services.import_options import ImportOptions
from library.site.broker import Queue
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


def upload(name, content, *, dry_run=False, **options):
    return imports.start(Attachment(name, lambda: io.BytesIO(content)), ImportOptions(**options), None, dry_run=dry_run)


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
