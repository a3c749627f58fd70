import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from library.models import MAIN, ArrivalCount, CountChange, Document, DocumentCount, FilingCount, Placement, Topic
from library.services.documents import document_counts, labels, timed_counts
from library.services.search import topic_counts
from library.services.topics import schemes
from library.services.topics.topic_tree import current_tree
from tests.samples import add, file_everything, record, take

pytestmark = pytest.mark.django_db


@pytest.fixture
def shelf():
    take(
        record("star one", topics=["Science > Physics", "Science > Biology"], language="en", date="2020-01-02"),
        record("star two", topics=["Science"], language="en", date="2020"),
        record("star üç", topics=["Art"], language="tr", date="1999"),
        record("moon", language="tr"),
    )
    file_everything()


def named(counts):
    return {current_tree().name(key): count for key, count in counts.items()}


def test_documents_are_counted_by_language_and_topic_in_each_scheme(shelf):
    types, science = schemes.create_scheme("types").pk, current_tree().get("Science")
    assert document_counts.by_language(filing="confirmed") == {"en": 2, "tr": 1}
    assert document_counts.by_topic(only=[science]) == {science: 2}
    assert document_counts.by_topic(own=True, language="en")[science] == 1
    assert document_counts.count(topic=science, status=["archived", "review"]) == 2
    assert document_counts.with_several_topics(filing="confirmed") == 1
    document_counts.fold()
    assert document_counts.with_several_topics() == 1
    assert (document_counts.count(types, filing="unfiled"), document_counts.by_topic(types)) == (4, {})


def counted_one_by_one(scheme_id):
    links = {topic.pk: {topic.parent_id, *topic.also_under} - {None} for topic in Topic.objects.all()}
    placements = {placed.document_id: placed for placed in Placement.objects.filter(scheme=scheme_id)}
    groups, own, under, years, public = Counter(), Counter(), Counter(), Counter(), Counter()
    for document in Document.objects.live():
        placed = document if scheme_id == MAIN else placements.get(document.pk, Placement())
        groups[document.status, placed.filing, placed.reason, document.language] += 1
        above = set(placed.topics)
        while more := set().union(*(links[key] for key in above)) - above:
            above |= more
        own.update(placed.topics)
        under.update(above)
        years.update(above if document.date.startswith("2020") else [])
        public.update(above if document.access == "public" else [])
    return groups, own, under, years, public


@pytest.mark.parametrize("seed", range(2))
def test_counts_are_exact_through_any_changes_to_documents_placements_and_the_tree(seed, monkeypatch):
    monkeypatch.setattr(document_counts, "_AT_ONCE", 3)
    monkeypatch.setattr(topic_counts, "_FEW", 10 * seed)
    draw, types = random.Random(seed), schemes.create_scheme("types").pk
    topics = {
        key: [Topic.objects.create(scheme_id=key, name=name, key=name).pk for name in "abcde"] for key in (MAIN, types)
    }
    take(*(record(f"text {number}", language="en") for number in range(12)))

    def some_documents():
        return Document.objects.filter(pk__in=draw.sample(sorted(Document.objects.values_list("id", flat=True)), 3))

    def label(scheme_id):
        return {
            "topics": draw.sample(topics[scheme_id], draw.randrange(4)),
            "filing": draw.choice(["review", "confirmed"]),
        }

    def move():
        own = topics[draw.choice([MAIN, types])]
        place = draw.randrange(1, len(own))
        Topic.objects.filter(pk__in=own[place : place + 2]).update(parent=draw.choice([None, *own[:place]]))

    def link():  # also into a cycle
        own = topics[draw.choice([MAIN, types])]
        Topic.objects.filter(pk=draw.choice(own)).update(also_under=draw.sample(own, draw.randrange(3)))

    def place():
        for document in some_documents():
            Placement.objects.update_or_create(document=document, scheme_id=types, defaults=label(types))

    changes = [
        *(move, link, place, place, document_counts.fold),
        lambda: some_documents().update(**label(MAIN)),
        lambda: some_documents().update(language=draw.choice(["en", "vi"]), date=draw.choice(["", "2020-05", "1999"])),
        lambda: some_documents().update(access=draw.choice(["staff", "public", "public"])),
        lambda: some_documents().update(trashed_at=draw.choice([None, None, timezone.now()])),
        lambda: Placement.objects.filter(document=some_documents()[0]).delete(),
        lambda: Document.objects.count() > 8 and some_documents()[0].delete(),
    ]
    for _step in range(60):
        draw.choice(changes)()
        for scheme_id in topics:
            assert counted_one_by_one(scheme_id) == (
                {group[:4]: group.documents for group in document_counts.groups(scheme_id)},
                document_counts.by_topic(scheme_id, own=True),
                document_counts.by_topic(scheme_id),
                document_counts.by_topic(scheme_id, year="2020"),
                document_counts.by_topic(scheme_id, access="public"),
            )
            for values in ({}, {"year": "2020"}, {"access": ["public"], "filing": "review", "language": "en"}):
                stored = document_counts.by_topic(scheme_id, **values).most_common()
                assert list(topic_counts.of_all(scheme_id, **values).items()) == stored
    Document.objects.all().delete()
    document_counts.fold()
    assert [table.objects.count() for table in (CountChange, DocumentCount, ArrivalCount, FilingCount)] == [0] * 4


def test_a_topic_that_is_deleted_before_a_fold_leaves_no_count_behind(shelf):
    document_counts.fold()
    Document.objects.filter(date="2020-01-02").delete()
    Topic.objects.filter(name__in=["Physics", "Biology"]).delete()
    assert named(document_counts.by_topic()) == {"Science": 1, "Art": 1}


def test_a_fold_writes_only_the_counts_that_changed(shelf):
    def rows():
        with connection.cursor() as cursor:
            cursor.execute("SELECT ctid::text, topic FROM library_documentcount")
            return set(cursor.fetchall())

    document_counts.fold()
    before, art = rows(), current_tree().get("Art")
    labels.confirm(Document.objects.get(date=""), [art], None)
    document_counts.fold()
    assert {topic for _place, topic in rows() ^ before} == {art, DocumentCount.ANY_TOPIC}


def test_arrivals_follow_their_documents_through_a_fold():
    document = add(text="Wheat.", language="en")
    document_counts.fold()
    labels.confirm(document, [Topic.objects.create(name="Art", key="art").pk], None)
    document_counts.fold()
    bounds = [timezone.now() - timedelta(days=ago) for ago in (2, 1, -1)]
    assert timed_counts.arrivals(bounds) == [(1, "archived", "en", 1)]
    assert timed_counts.filings(bounds) == [(1, MAIN, "review", None, False, 1)]
    assert (ArrivalCount.objects.count(), FilingCount.objects.count()) == (1, 1)


@pytest.mark.django_db(transaction=True)
def test_writers_a_fold_and_a_move_do_not_wait_for_each_other(shelf):
    tree, wrote, finish = current_tree(), threading.Event(), threading.Event()
    art, physics = tree.get("Art"), tree.get("Physics")
    document_counts.fold()

    def slow_writer():
        with transaction.atomic():
            Document.objects.filter(date="2020").update(topics=[physics])
            wrote.set()
            finished = finish.wait(30)
        connection.close()
        return finished

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(slow_writer)
        assert wrote.wait(30)
        Document.objects.filter(date="2020-01-02").update(topics=[physics])
        Topic.objects.filter(pk=physics).update(parent=art)
        document_counts.fold()
        assert named(document_counts.by_topic()) == {"Science": 1, "Physics": 1, "Art": 2}
        finish.set()
        assert writer.result()
    assert named(document_counts.by_topic()) == {"Physics": 2, "Art": 3}
