import random
from datetime import timedelta

import numpy as np
import psycopg
import pytest
from django.db import connection, transaction
from django.db.models.expressions import RawSQL

from library.models import MAIN, Document, DocumentChange, Placement, Status, Topic
from library.services.documents import census, census_changes
from library.services.search import topic_counts
from library.services.topics import schemes
from tests.samples import record, take
from tests.service import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


def having(**values):
    return census.current().where(**values).nonzero()[0].tolist()


def two_documents():
    take(record("one"), record("two"))
    return list(Document.objects.order_by("id").values_list("id", flat=True))


@pytest.mark.parametrize("most_recent", [3, 1000])
def test_it_agrees_with_the_tables_after_any_changes(monkeypatch, most_recent):
    monkeypatch.setattr(census, "_MOST_RECENT", most_recent)
    chance, types = random.Random(0), schemes.create_scheme("types", "Types").pk
    for step in range(40):
        take(record(f"text {step}", date=chance.choice(["", "1999", "2020-01"])))
        one = chance.choice(list(Document.objects.values_list("id", flat=True)))
        own, placed = Document.objects.filter(pk=one), Placement.objects.filter(document=one)
        match chance.randrange(6):
            case 0:
                own.update(access=chance.choice(["staff", "public"]))
            case 1:
                own.update(topics=chance.sample([1, 2, 3], chance.randint(0, 3)))
            case 2 | 3:
                values = {"topics": [chance.choice([4, 5])], "filing": chance.choice(["review", "confirmed"])}
                Placement.objects.update_or_create(document_id=one, scheme_id=types, defaults=values)
            case 4:
                placed.delete()
            case 5:
                own.delete()

        documents, known = Document.objects.order_by("id").values_list("id", flat=True), census.current()
        assert having(access="public") == list(documents.filter(access="public"))
        assert having(year=["1999", "2020"]) == list(documents.exclude(date=""))
        assert having(scheme_id=types, filing="review") == list(documents.filter(placements__filing="review"))
        assert having(scheme_id=types, filing="unfiled") == list(documents.filter(placements=None))
        topics = {key: set(own) for key, own in documents.values_list("id", "topics")}
        for key, own in Placement.objects.values_list("document", "topics"):
            topics[key].update(own)
        assert set(known.under([2, 5, 99]).tolist()) == {key for key, own in topics.items() if own & {2, 5}}
        counts = known.count_by_topic(known.where()).tolist()
        assert counts == [sum(topic in own for own in topics.values()) for topic in range(len(counts))]
        rows = known.topics_of(np.array(list(topics), np.int64)).toarray()
        assert [set(row.nonzero()[0].tolist()) for row in rows] == list(topics.values())


def test_a_change_that_commits_after_a_later_one_is_not_missed():
    one, two = two_documents()
    with psycopg.connect(**connection.get_connection_params()) as slow:
        slow.execute("UPDATE library_document SET access = 'staff' WHERE id = %s", [one])
        Document.objects.filter(pk=two).update(access="staff")
        assert having(access="staff") == [two]
    assert having(access="staff") == [one, two]


def test_a_transaction_sees_its_own_changes_and_a_rollback_leaves_none():
    one, _two = two_documents()
    assert having(access="public") == []
    with transaction.atomic():
        Document.objects.filter(pk=one).update(access="public")
        assert having(access="public") == [one]
        transaction.set_rollback(True)
    assert having(access="public") == []


def test_only_a_process_that_missed_pruned_changes_reads_all_again(monkeypatch):
    monkeypatch.setattr(census_changes, "KEPT", timedelta(0))
    one, _two = two_documents()
    assert having(access="staff") == []
    earlier, _ids = census_changes.since(None)
    Document.objects.filter(pk=one).update(access="staff")
    # An older transaction in any database of the server, such as another test's, holds the changes back.
    oldest = RawSQL("pg_snapshot_xmin(pg_current_snapshot())::text::bigint", [])
    wait_for(lambda: not DocumentChange.objects.filter(transaction__gte=oldest).exists(), "older transactions")
    later, ids = census_changes.since(earlier)
    assert ids == one.to_bytes(8)
    for _again in range(2):
        census_changes.prune()
        assert list(DocumentChange.objects.values_list("documents", flat=True)) == [None]
    assert (census_changes.since(earlier)[1], census_changes.since(later)[1]) == (None, b"")
    assert having(access="staff") == [one]


def test_rows_from_the_dump_of_another_server_are_dropped():
    DocumentChange.objects.create(transaction=2**40, documents=None, created_at="2020-01-01T00:00Z")
    census_changes.prune()
    assert not DocumentChange.objects.exists()


def test_remembered_counts_by_topic_follow_documents_and_the_tree():
    take(record("one", topics=["Rain"]), record("two", topics=["Snow"]))
    rain, snow = Topic.objects.order_by("name")
    assert topic_counts.of_all(MAIN) is topic_counts.of_all(MAIN) == {rain.pk: 1, snow.pk: 1}
    snow.parent = rain
    snow.save()
    assert topic_counts.of_all(MAIN) == {rain.pk: 2, snow.pk: 1}
    Document.objects.filter(topics=[snow.pk]).delete()
    assert topic_counts.of_all(MAIN) == {rain.pk: 1}


def test_tables_that_were_replaced_are_read_again():
    two_documents()
    assert len(having(status=Status.values)) == 2
    with connection.cursor() as cursor:
        cursor.execute("TRUNCATE library_document CASCADE")
    assert having(status=Status.values) == []
