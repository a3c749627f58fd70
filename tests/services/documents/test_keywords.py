import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from library.models import Document, Keywords, KeywordSample, Stage, Work
from library.services.base import work
from library.services.documents import editing, keyword_sample, keywords
from tests.samples import add, file_everything, record, take

pytestmark = pytest.mark.django_db


def find_all():
    while keywords.find_pending_keywords():
        pass


def keywords_of(document):
    return keywords.keywords_of(Document.objects.get(pk=document.pk))


def test_keywords_come_after_filing_in_each_documents_own_language():
    english, vietnamese = add(text="Wheat, barley.", language="en"), add(text="Học sinh và giáo viên", language="vi")
    assert (english.status, keywords_of(english)) == ("review", [])
    assert keywords.find_pending_keywords() == 2
    assert ({*keywords_of(english)}, {*keywords_of(vietnamese)}) == ({"wheat", "barley"}, {"học sinh", "giáo viên"})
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


@pytest.mark.django_db(transaction=True)
def test_two_workers_at_once_take_each_document_once(monkeypatch):
    for number in range(8):
        add(text=f"Wheat, {number}.", language="en", topics=["Farming"])
    monkeypatch.setattr(keywords, "BATCH", 2)
    together, write = threading.Barrier(2, timeout=30), keywords._write
    monkeypatch.setattr(keywords, "_write", lambda *given: (together.wait(), write(*given)))

    def worker(_):
        taken = [keywords.find_pending_keywords() for _ in range(3)]
        connection.close()
        return taken

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(worker, "ab")) == [[2, 2, 0], [2, 2, 0]]
    assert Keywords.objects.count() == 8


def test_printed_keywords_come_first_and_are_not_repeated():
    document = add(text="Soil erosion, wheat.", language="en", author_keywords=["Drought", "Soil Erosion", "droughts"])
    find_all()
    assert keywords_of(document) == ["Drought", "Soil Erosion", "wheat"]


@pytest.mark.parametrize("size", [60, 2000])
def test_keywords_are_weighed_against_a_sample_of_the_library(monkeypatch, size):
    monkeypatch.setattr(keyword_sample, "SIZE", size)
    monkeypatch.setattr("classifier.keywords.usage.CAUTION", 5)
    monkeypatch.setattr(keyword_sample, "_full", {})
    first = add(text="The Riverside Archive holds oats.", language="en")
    find_all()
    take(*(record(f"The Riverside Archive, {number}", language="en") for number in range(80)))
    file_everything()
    find_all()
    last = add(text="The Riverside Archive holds barley.", language="en")
    find_all()
    assert (keywords_of(first)[0], keywords_of(last)[0]) == ("riverside archive", "barley")
    lowest = sorted(Document.objects.values_list("pk", flat=True), key=keyword_sample._draw)[:size]
    assert set(KeywordSample.objects.values_list("pk", flat=True)) == set(lowest)
