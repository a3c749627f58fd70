import pytest
from django.db import transaction

from library.models import Publication
from library.services.documents import bin, publications
from library.services.documents.visibility import NOBODY, STRANGER
from tests.publishing import publish, rows, turn_catalogue

pytestmark = pytest.mark.django_db(transaction=True)


def gone(*documents):
    return [publications.fate(document.pk, STRANGER) is not None for document in documents]


def test_every_way_out_of_public_view_leaves_a_marker_until_the_document_is_back():
    turn_catalogue(on=True)
    documents = binned, purged, closed, reviewed, _kept = publish("Rain", "Snow", "Hail", "Fog", "Dew")
    bin.trash(rows(binned, purged))
    bin.purge(rows(purged))
    rows(closed).update(access="readers")
    rows(reviewed).update(filing="review")
    assert gone(*documents) == [True, True, True, True, False]
    assert publications.fate(binned.pk, NOBODY) is None
    assert Publication.objects.get(pk=purged.pk).topics == purged.topics

    bin.restore(rows(binned))
    rows(closed).update(access="public")
    assert gone(*documents) == [False, True, False, True, False]


def test_a_document_that_no_stranger_could_see_leaves_no_trace():
    early, seen = publish("Rain", "Snow")
    bin.trash(rows(early))
    turn_catalogue(on=True)
    [for_readers] = publish("Hail", access="readers")
    with transaction.atomic():
        [for_a_moment] = publish("Fog")
        rows(for_a_moment).update(access="staff")
    turn_catalogue(on=False)
    [while_off] = publish("Dew")
    bin.trash(rows(seen, for_readers, while_off))
    turn_catalogue(on=True)
    assert list(Publication.objects.values_list("pk", "withdrawn")) == [(seen.pk, True)]


def test_a_merged_document_leads_to_the_last_copy_that_was_kept_if_that_is_public():
    turn_catalogue(on=True)
    first, last = publish("Rain", "Snow")
    [between] = publish("Hail", access="staff")
    for binned, kept in ((first, between), (between, last)):
        assert not (fate := publications.fate(first.pk, STRANGER)) or fate.merged_into is None
        bin.trash(rows(binned))
        publications.note_merge(binned, kept)
    assert publications.fate(first.pk, STRANGER).merged_into == last
    assert gone(between) == [False]

    bin.restore(rows(first))
    bin.trash(rows(first))
    assert publications.fate(first.pk, STRANGER).merged_into is None
