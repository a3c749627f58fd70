from collections import Counter

import pytest

from library.models import Document, Tally
from library.services.documents import document_counts, labels
from library.services.search import listing
from library.services.search.document_filters import DocumentFilter
from library.services.topics import schemes
from library.services.topics.topic_tree import current_tree
from tests.samples import add, file_everything, record, take

pytestmark = pytest.mark.django_db


def listed(**filters):
    chosen = DocumentFilter(filters, Document.objects.all())
    assert chosen.is_valid()
    return listing.Listing(chosen)


@pytest.fixture
def shelf():
    take(
        record("star one", topics=["Science > Physics", "Science > Biology"], language="en", date="2020-01-02"),
        record("star two", topics=["Science"], language="en", date="2020"),
        record("star üç", topics=["Art"], language="tr", date="1999"),
        record("moon", language="tr"),
    )
    file_everything()


@pytest.mark.parametrize("filters", [{}, {"near_duplicate": "false"}, {"q": "star"}])
def test_facets_count_a_document_once_under_each_broader_topic(shelf, filters):
    facets = listed(**filters).facets()
    names = {current_tree().name(key): count for key, count in facets.topic.items()}
    assert names == {"Science": 2, "Physics": 1, "Biology": 1, "Art": 1}
    assert (facets.year, facets.language["en"], facets.status["archived"]) == ({"2020": 2, "1999": 1}, 2, 3)
    assert listed(topic="Science", year="2020", **filters).count() == 2


def test_facets_of_very_many_matches_say_that_they_are_lower_bounds(shelf, monkeypatch):
    monkeypatch.setattr(listing, "FACETED", 2)
    found = listed(q="star")
    assert (found.count(), found.count_is_exact, found.facets().exact) == (3, True, False)
    untallied = listed(near_duplicate=False)
    assert (untallied.count(), untallied.facets().status.total(), untallied.facets().exact) == (4, 2, False)


def test_tallies_follow_every_change_and_survive_folding(shelf, monkeypatch):
    labels.confirm(add(text="late", language="vi"), [current_tree().get("Art")], None)
    Document.objects.filter(date="1999").update(trashed_at="2026-01-01T00:00Z")
    Document.objects.filter(date="2020").delete()
    expected = Counter(Document.objects.live().values_list("status", flat=True))
    assert listed().facets().status == expected == {"archived": 2, "review": 1}
    monkeypatch.setattr(document_counts, "_LOOSE_ROWS", 0)
    document_counts.fold()
    assert Tally.objects.count() == 4
    assert (listed().facets().status, listed(status="trashed").count()) == (expected, 1)


def test_a_restricted_set_is_counted_itself(shelf):
    chosen = DocumentFilter({}, Document.objects.filter(language="tr"))
    assert chosen.is_valid()
    assert listing.Listing(chosen).count() == 2


def test_pages_from_either_end_are_newest_first(shelf):
    assert [listed()[place : place + 1][0] for place in range(4)] == list(Document.objects.order_by("-id"))


def test_documents_are_counted_by_language_and_topic_in_each_scheme(shelf):
    types, science = schemes.create_scheme("types").pk, current_tree().get("Science")
    assert document_counts.by_language(filing="confirmed") == {"en": 2, "tr": 1}
    assert document_counts.by_topic(only=[science]) == {science: 2}
    assert document_counts.by_topic(own=True, language="en")[science] == 1
    assert document_counts.count(topic=science, status=["archived", "review"]) == 2
    assert (document_counts.count(types, filing="unfiled"), document_counts.by_topic(types)) == (4, {})
