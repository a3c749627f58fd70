import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from library.models import Document, Keywords, ProfileChange, Stage, TopicProfile, Work
from library.services.base import work
from library.services.base.changes import labels_changed, profiles_changed
from library.services.documents import editing, keywords, labels, profiles
from tests.samples import add, file_everything

pytestmark = pytest.mark.django_db


def find_all():
    while keywords.find_pending_keywords():
        pass


def keywords_of(document):
    return keywords.keywords_of(Document.objects.get(pk=document.pk))


def counts(topic, language="en"):
    profile = TopicProfile.objects.filter(topic__name=topic, language=language).first()
    return profile and {keyword["keyword"]: keyword["count"] for keyword in profile.keywords}


def test_keywords_come_after_filing_in_each_documents_own_language():
    english, vietnamese = add(text="Wheat, barley.", language="en"), add(text="Học sinh và giáo viên", language="vi")
    assert (english.status, keywords_of(english)) == ("review", [])
    assert keywords.find_pending_keywords() == 2
    assert (keywords_of(english), keywords_of(vietnamese)) == (["wheat", "barley"], ["học sinh", "giáo viên"])
    assert keywords.find_pending_keywords() == 0


def test_an_edit_replaces_the_keywords():
    document = add(text="Wheat.", language="en")
    find_all()
    editing.edit(document, {"title": "Barley"}, None)
    file_everything()
    find_all()
    assert keywords_of(document) == ["barley", "wheat"]


def test_keywords_of_a_text_that_changed_meanwhile_are_not_kept(monkeypatch):
    document, find = add(text="Wheat.", language="en"), keywords._find
    monkeypatch.setattr(keywords, "_find", lambda ids: work.request_ids(ids, Stage.KEYWORDS) or find(ids))
    keywords.find_pending_keywords()
    assert not Keywords.objects.exists()
    assert Work.objects.filter(document=document, stage=Stage.KEYWORDS).exists()


def test_a_document_that_kills_every_worker_ends_without_keywords():
    document = add(text="Wheat.", language="en")
    Work.objects.update(attempts=work.MAX_ATTEMPTS)
    find_all()
    assert Keywords.objects.get(pk=document.pk).texts == []


def test_a_profile_follows_the_confirmed_documents():
    first = add(text="Wheat, barley.", language="en", topics=["Farming"])
    second = add(text="Wheat, comets.", language="en", topics=["Farming"])
    stars = add(text="Comets.", language="en", topics=["Stars"])
    add(text="Học sinh", language="vi", topics=["Farming"])
    add(text="Wheat, unconfirmed.", language="en")
    find_all()
    assert (counts("Farming"), counts("Farming", "vi")) == ({"wheat": 2, "barley": 1, "comets": 1}, {"học sinh": 1})

    labels.confirm(second, stars.topics, None)
    find_all()
    assert (counts("Farming"), counts("Stars")) == ({"wheat": 1, "barley": 1}, {"comets": 2, "wheat": 1})

    Document.objects.filter(pk=first.pk).update(trashed_at=first.created_at)
    labels_changed(["en"])
    find_all()
    assert counts("Farming") is None
    assert not ProfileChange.objects.exists()


def test_a_profile_is_a_networkx_graph():
    add(text="Wheat, barley.", language="en", topics=["Farming"])
    add(text="Wheat; tractors.", language="en", topics=["Farming"])
    find_all()
    graph = TopicProfile.objects.get().graph()
    assert set(graph["wheat"]) == {"barley", "tractor"}
    assert (graph.nodes["tractor"]["keyword"], graph["wheat"]["barley"]["weight"]) == ("tractors", 0.5)


def test_a_large_librarys_changes_are_gathered_before_rebuilding():
    add(text="Wheat.", language="en", topics=["Farming"])
    find_all()
    TopicProfile.objects.update(documents=300_000)
    profiles_changed(["en"])
    find_all()
    assert TopicProfile.objects.get().documents == 300_000


@pytest.mark.django_db(transaction=True)
def test_two_workers_at_once_count_each_document_once(monkeypatch):
    for number in range(8):
        add(text=f"Wheat, {number}.", language="en", topics=["Farming"])
    monkeypatch.setattr(keywords, "BATCH", 2)
    # They write together, and then both try to rebuild the profile.
    together = threading.Barrier(2, timeout=30)
    for module, name in ((keywords, "_write"), (profiles, "rebuild_what_is_due")):
        step = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, step=step: (together.wait(), step(*given)))

    def worker(_):
        taken = [keywords.find_pending_keywords() for _ in range(3)]
        connection.close()
        return taken

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(worker, "ab")) == [[2, 2, 0], [2, 2, 0]]
    assert (Keywords.objects.count(), counts("Farming")) == (8, {"wheat": 8})
    assert not ProfileChange.objects.exists()
