"""The catalogue, or a filtered part of it, on its way out."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import IO, Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from library.formats.record import Attachment, LeftOut, Record, Subject
from library.formats.records import WRITERS
from library.models import CATALOGUE_FIELDS, Document
from library.models.documents import check_of
from library.services import originals, transfers
from library.services.browsing import DocumentFilter
from library.services.errors import LibraryError
from library.services.listing import Listing
from library.services.topic_tree import TopicTree, current_tree

BATCH_ROWS = 1000
BATCH_BYTES = 8_000_000


def chosen(filters: Mapping[str, Any]) -> QuerySet[Document]:
    """The documents that the list of documents shows for the same filters."""
    return _filter_of(filters).qs


def count(filters: Mapping[str, Any]) -> int:
    return Listing(_filter_of(filters)).count()


def _filter_of(filters: Mapping[str, Any]) -> DocumentFilter:
    found = DocumentFilter(filters, Document.objects.all())
    if not found.is_valid():
        raise LibraryError(" ".join(f"{name}: {' '.join(map(str, why))}" for name, why in found.errors.items()))
    if topic := found.form.cleaned_data.get("topic"):
        current_tree().get(topic)  # a misspelt topic must not pass for an empty one
    return found


def records_of(documents: QuerySet[Document]) -> Iterator[Record]:
    """In the order in which they came. No transaction stays open, however slowly they are taken."""
    import numpy as np

    # The filter runs once, whatever it costs; its answer takes 16 bytes a document.
    listing = documents.order_by("id").values_list("id", "size").iterator(10_000)
    places = np.fromiter(listing, np.dtype((np.int64, 2)))
    while len(places):
        ahead = places[:BATCH_ROWS]
        count = max(1, int(np.searchsorted(ahead[:, 1].cumsum(), BATCH_BYTES)))
        batch = Document.objects.filter(pk__among=ahead[:count, 0].tolist()).order_by("id")
        rows = list(batch.values(*_FIELDS))
        subjects = _Subjects(current_tree())
        yield from (_record(row, subjects) for row in rows)
        places = places[count:]


_FIELDS = (
    *CATALOGUE_FIELDS,
    *("id", "external_id", "source", "topics", "label_source", "original_id", "filename"),
    *("fingerprint", "created_at", "content__text", "content__marc"),
)


class _Subjects(dict[tuple[int, str], Subject]):
    def __init__(self, tree: TopicTree) -> None:
        self.tree = tree

    def __missing__(self, key: tuple[int, str]) -> Subject:
        topic = self.tree.topics[key[0]]
        name = self.tree.name(*key)
        clear = topic.uri or len(self.tree.named(name)) == 1
        languages = sorted({"", *(code for above in self.tree.lineage(topic.pk) for code in above.names)})
        paths = tuple((code, self.tree.path(topic.pk, code)) for code in languages)
        subject = Subject(self.tree.path(*key), topic.uri, topic.notation, name if clear else "")
        self[key] = (
            replace(subject, translations=paths) if any(path != subject.name for _code, path in paths) else subject
        )
        return self[key]


def _record(row: dict[str, Any], subjects: _Subjects) -> Record:
    topics = [subjects[topic, row["language"]] for topic in subjects.tree.live_ids(row["topics"])]
    original = row["original_id"]
    return Record(
        id=row["external_id"],
        source=row["source"],
        held_as=None if row["external_id"] else row["id"],
        held_check="" if row["external_id"] else check_of(row["id"], row["created_at"]),
        stands_for=None if row["external_id"] else row["fingerprint"],
        text=row["content__text"] or "",
        marc=row["content__marc"] or "",
        topics=topics,
        label_source=row["label_source"] if topics else "",
        filename=row["filename"],
        file=Attachment(row["filename"], partial(_open, original, row["id"])) if original else None,
        **{name: row[name] for name in CATALOGUE_FIELDS},
    )


def _open(sha256: str, document_id: int) -> IO[bytes]:
    try:
        return originals.open_original(sha256)
    except FileNotFoundError:
        message = _("The file of document %(id)d is missing from the library's storage. Run “classmark verify”.")
        raise LibraryError(message % {"id": document_id}) from None


def download(documents: QuerySet[Document], key: str) -> StreamingHttpResponse:
    """`key` is one of WRITERS."""
    writer = WRITERS[key]
    name = f"classmark-{timezone.localdate()}{writer.ending}"
    pieces = writer.write(records_of(documents))
    if writer.limited:
        return transfers.attachment(_written_whole(pieces), name, writer.media_type)
    return transfers.streamed(pieces, name, writer.media_type)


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
