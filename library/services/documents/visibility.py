"""What somebody may see. `roles.visible_to` says which of the four kinds below an account or a stranger is.

Staff see everything. Others see the entry of an archived document whose `access` lets them, without its internal
fields; of its other fields, strangers see only those that are known to be public. Under an embargo they get nothing
that is made from its files or its text, but for what names it: its title, authors, date and the like, and its topics.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.query import ModelIterable
from django.utils import timezone

from library.formats.internal_fields import is_internal, open_metadata
from library.formats.public_fields import is_kept_from_public
from library.formats.record import Record
from library.formats.records.values.access import is_stricter
from library.models import Access, Content, Document, Status
from library.models.documents import DocumentQuerySet
from library.services.documents import origins

# These tell what a document says. They count as its text while they stand as they were read from its file.
_TELLING = ("abstract", "other_abstracts", "author_keywords")


@dataclass(frozen=True)
class Visibility:
    name: str
    levels: tuple[str, ...]  # the values of `access` that let them in

    @property
    def is_staff(self) -> bool:
        return Access.STAFF in self.levels

    @property
    def has_account(self) -> bool:
        return Access.READERS in self.levels

    @property
    def values(self) -> dict[str, Any]:
        """For the functions of `document_counts`, and for the census."""
        return {} if self.is_staff else {"status": Status.ARCHIVED, "access": list(self.levels)}

    @property
    def entries(self) -> Q:
        """The documents whose catalogue entries they may see."""
        return Q() if self.is_staff else Q(status=Status.ARCHIVED, access__in=self.levels or [""])

    def documents(self, among: QuerySet[Document] | None = None) -> DocumentQuerySet:
        """Those entries, as `censored` loads them."""
        return self.censored(Document.objects.all() if among is None else among).filter(self.entries)

    def with_text(self) -> DocumentQuerySet:
        """The documents whose files and text they may have, and whatever is made from those."""
        return self.documents() if self.is_staff else self.documents().exclude(embargoed())

    def text_hidden(self) -> QuerySet[Document] | None:
        """The documents under embargo, unless that means nothing to them."""
        return None if self.is_staff else Document.objects.filter(embargoed())

    def censored(self, documents: QuerySet[Document]) -> DocumentQuerySet:
        """Each document is loaded without what they may not see, so a page cannot show it by mistake. Never save one.

        `values` and `values_list` get past this.
        """
        documents = documents.all()
        if not self.is_staff:
            documents._iterable_class = self._censoring  # type: ignore[attr-defined]
        return documents  # type: ignore[return-value]

    def record(self, record: Record, document: Document) -> Record:
        """An exported record as they may have it. `document` is its own, as `documents` loaded it."""
        if self.is_staff:
            return record
        from library.formats.records.marc.internal import open_marc  # pymarc, which most commands do without

        is_hidden = self._censoring.is_hidden
        marc = record.marc and open_marc(record.marc, is_hidden, with_contents=not document.withheld)
        shown = replace(record, metadata=open_metadata(record.metadata, is_hidden), marc=marc, unknown_headings={})
        if not document.withheld:
            return shown
        shown = replace(shown, text="", file=None, further_files=[], librarian_keywords=[])
        return replace(shown, **{name: getattr(document, name) for name in _TELLING})

    @property
    def _censoring(self) -> type["_ForReaders"]:
        return _ForReaders if self.has_account else _ForStrangers


STAFF = Visibility("staff", tuple(Access.values))
READER = Visibility("reader", (Access.READERS.value, Access.PUBLIC.value))
STRANGER = Visibility("stranger", (Access.PUBLIC.value,))
NOBODY = Visibility("nobody", ())  # a stranger, while the public catalogue is off


def embargoed() -> Q:
    return Q(embargo_until__gt=timezone.localdate())


def made_from_text(document: Document) -> list[str]:
    """Those of its catalogue fields that an embargo withholds."""
    return [name for name in _TELLING if origins.is_from_file(document, name)]


def stricter(document: Document, values: dict[str, Any]) -> dict[str, Any]:
    """Those of the values that would keep more people from it, or for longer."""
    closing = {}
    if "access" in values and is_stricter(values["access"], document.access):
        closing["access"] = values["access"]
    if (day := values.get("embargo_until")) and day > (document.embargo_until or date.min):
        closing["embargo_until"] = day
    return closing


class _ForReaders(ModelIterable):
    is_hidden = staticmethod(is_internal)  # for the name of an other field

    def __iter__(self) -> Iterator[Any]:
        return (_censor(document, self.is_hidden) for document in super().__iter__())


class _ForStrangers(_ForReaders):
    is_hidden = staticmethod(is_kept_from_public)


def _censor(document: Any, is_hidden: Callable[[str], bool]) -> Document:
    document.metadata = open_metadata(document.metadata, is_hidden)
    document.similar_to = document.similarity = document.created_by = None
    if document.is_embargoed:
        for name in made_from_text(document):
            setattr(document, name, getattr(Record(), name))
        document.withheld, document.first_words = True, None
        document.original, document.further_files, document.size = None, [], 0
        document.content = Content(document_id=document.pk)
        Document.keywords.related.set_cached_value(document, None)
    return document
