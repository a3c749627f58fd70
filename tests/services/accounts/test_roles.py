import pytest
from django.contrib.auth.models import User
from django.http import QueryDict

from library.models import Document, Filing, Placement, Reason
from library.services.accounts.roles import visible_documents, visible_filter
from library.services.topics.schemes import create_scheme
from tests.samples import add

pytestmark = pytest.mark.django_db
READER, LIBRARIAN = User(), User(is_staff=True)


def listed(user, query=""):
    return set(visible_filter(user, QueryDict(query), Document.objects.all()).qs)


def test_a_reader_sees_only_what_is_archived():
    archived, waiting = add(topics=["Law"], language="en"), add(text="Another text.", language="en")
    assert set(visible_documents(READER)) == listed(READER) == listed(READER, "filing=confirmed") == {archived}
    assert set(visible_documents(LIBRARIAN)) == listed(LIBRARIAN) == {archived, waiting}
    assert (listed(READER, "status=review"), listed(LIBRARIAN, "status=review")) == (set(), {waiting})


@pytest.mark.parametrize("query", ["filing=review", "reason=no_model"])
def test_a_reader_cannot_list_what_waits_for_review_in_a_further_scheme(query):
    document = add(topics=["Law"], language="en")
    Placement.objects.update_or_create(
        document=document, scheme=create_scheme("type"), defaults={"filing": Filing.REVIEW, "reason": Reason.NO_MODEL}
    )
    assert (listed(READER, f"scheme=type&{query}"), listed(LIBRARIAN, f"scheme=type&{query}")) == (set(), {document})
