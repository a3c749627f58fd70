"""Searching, as the list of documents does."""

from django.http import QueryDict

from library.models import Document
from library.services.documents.visibility import STAFF
from library.services.search.listing import Listing
from library.services.search.visible_filter import VisibleFilter


def listed(q="", needed=None, visible=STAFF, **filters):
    asked = QueryDict(mutable=True)
    asked.update({"q": q, **{name: str(value) for name, value in filters.items()}})
    chosen = VisibleFilter(asked, Document.objects.all(), visible)
    assert chosen.is_valid(), chosen.errors
    return Listing(chosen, needed, may_be_loose=True)


def found(q="", **filters):
    return listed(q, **filters)[:]
