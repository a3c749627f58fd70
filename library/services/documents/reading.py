"""From a document's file to its text and language."""

import math
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from django.conf import settings

from classifier.examples import Abridged, Text
from classifier.languages import detect_language
from library.formats.documents import Extracted, extract
from library.formats.legacy_records import in_unicode
from library.formats.limits import limits
from library.formats.record import Record
from library.models import Document, SearchEntry, TrainedModel
from library.services.documents import file_texts, origins
from library.services.files import originals

RECENT_DOCUMENTS = 1000
LONG = 10_000  # characters: four pages. A shorter text is judged as it stands


def text_of(title: str, abstract: str, text: str, keywords: Sequence[str] = ()) -> Text:
    """What models judge a document by, in training and in filing alike. `keywords` are its authors'."""
    whole = f"{abstract}\n\n{text}" if abstract else text
    if len(text) < LONG:
        return Text(title, whole)
    from library.formats.describing.gist import gist

    body = gist(abstract, keywords, text)
    return Text(title, whole) if body == whole else Abridged(title, body, whole)


def document_text(document: Document) -> Text:
    return text_of(document.title, document.abstract, document.content.text, document.author_keywords)


def needs_reading(document: Document) -> bool:
    return _lacks_text(document) or file_texts.has_unread(document)


def _lacks_text(document: Document) -> bool:
    return document.original_id is not None and not document.content.text


def read_original(document: Document, *, ocr: bool = True, patience: float = math.inf) -> None:
    """Read its further files. Then fill in, in memory, its text and the catalogue fields that nobody has given."""
    file_texts.read(document, ocr=ocr, patience=patience)
    if _lacks_text(document):
        extracted = extracted_from(document, ocr=ocr, patience=patience)
        document.content.text, document.media_type = extracted.text, extracted.media_type
        origins.describe(document, extracted)


def extracted_from(document: Document, *, ocr: bool = True, patience: float = math.inf) -> Extracted:
    return file_texts.extracted_from(document.original_id or "", document.filename, ocr=ocr, patience=patience)


def record_text(record: Record, *, ocr: bool = True) -> Text:
    """The text of a record that is not stored, read as it would be if it were."""
    record = in_unicode(record)
    if record.file is None or record.text:
        return text_of(record.title, record.abstract, record.text, record.author_keywords)
    scratch = settings.SCRATCH_DIR if Path(settings.SCRATCH_DIR).is_dir() else None
    with tempfile.NamedTemporaryFile(dir=scratch) as copy:
        allowed = limits()
        for chunk in originals.chunks_of(record.file):
            copy.write(chunk)
            allowed.check("max_file_size", copy.tell(), record.file.name)
        copy.flush()
        extracted = extract(Path(copy.name), record.file.name, ocr=ocr)
    abstract, keywords = (
        getattr(record, name) or extracted.more.get(name, "") for name in ("abstract", "author_keywords")
    )
    return text_of(record.title or extracted.title, abstract, extracted.text, keywords)


class LanguageDetector:
    """Detects the languages of one batch, leaning towards those that the library holds."""

    def detect(self, text: Text) -> str:
        return detect_language(f"{text.title}\n{text.body}", self._when_asked())

    def _when_asked(self) -> Iterator[str]:
        """Most texts are settled by their stop words, and then the library need not be consulted."""
        yield from self._held

    @cached_property
    def _held(self) -> list[str]:
        # The latest to arrive and the latest to be filed. A search for the latest that have a language would go
        # through all of a waiting import, for each batch.
        counts = Counter(Document.objects.order_by("-id").values_list("language", flat=True)[:RECENT_DOCUMENTS])
        filed = SearchEntry.objects.order_by("-pk").values_list("pk", flat=True)[:RECENT_DOCUMENTS]
        counts |= Counter(Document.objects.filter(pk__in=list(filed)).values_list("language", flat=True))
        del counts[""]
        counts.update(dict(TrainedModel.objects.filter(active=True).values_list("language", "documents")))
        return [language for language, _count in counts.most_common()]
