"""Exports, a period's report, and an import's report and file, as downloads."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import IO

from django.conf import settings
from django.db.models import QuerySet
from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from library.formats.record import LeftOut
from library.formats.records import WRITERS
from library.models import Document, Import
from library.services.base.errors import LibraryError
from library.services.files import originals
from library.services.intake.import_report import report
from library.services.reports import tables
from library.services.reports.counting import Report
from library.services.search.export import records_of
from library.web import transfers


def report_of(imported: Import) -> StreamingHttpResponse:
    return transfers.streamed(report(imported), f"import-{imported.pk}.csv", WRITERS["csv"].media_type)


def table_of(of: Report, table: str) -> StreamingHttpResponse:
    name = f"classmark-{of.scheme.slug}-{table}-{of.total.first}-{of.total.last}.csv"
    return transfers.streamed(tables.as_csv(of, table), name, WRITERS["csv"].media_type)


def file_of(imported: Import) -> FileResponse:
    if imported.original_id is None:
        raise Http404("The uploaded file is no longer kept.")
    return transfers.attachment(originals.open_original(imported.original_id), imported.name)


def export_of(documents: QuerySet[Document], key: str) -> StreamingHttpResponse:
    """`key` is one of WRITERS."""
    writer = WRITERS[key]
    name = f"classmark-{timezone.localdate()}{writer.ending}"
    pieces = writer.write(records_of(documents))
    if writer.limited:
        return transfers.attachment(_written_whole(pieces), name, writer.media_type)
    return transfers.streamed(_to_the_end(pieces), name, writer.media_type)


def _to_the_end(pieces: Iterable[bytes]) -> Iterator[bytes]:
    with suppress(LeftOut):  # the file itself says what it lacks
        yield from pieces


def _written_whole(pieces: Iterable[bytes]) -> IO[bytes]:
    """A download that has begun can no longer say what it lacks."""
    with ExitStack() as on_error:
        file = on_error.enter_context(tempfile.TemporaryFile(dir=settings.SCRATCH_DIR))
        try:
            file.writelines(pieces)
        except LeftOut as cause:
            message = _("Nothing was downloaded, because the file would lack some records.")
            raise LibraryError(f"{message} {cause}") from None
        on_error.pop_all()
    file.seek(0)
    return file
