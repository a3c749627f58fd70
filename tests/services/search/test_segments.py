import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from library.models import Document, locked
from library.models.search import SearchEntry, SearchPage, SearchSegment, StaleEntry
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing
from library.services.search import export, search_index, search_segments
from tests.samples import add, file_everything, record, take
from tests.searching import found, listed
from tests.service import wait_for

pytestmark = pytest.mark.django_db


def merge_all():
    while search_index.merge_next():
        pass


def test_searches_stay_right_through_edits_purges_and_merges(monkeypatch):
    monkeypatch.setattr(search_segments, "MERGED_AT", 3)
    monkeypatch.setattr("classifier.search.postings._PAGE_BYTES", 60)
    chance, words = random.Random(0), [f"w{number}" for number in range(25)]

    def title():
        return " ".join(chance.sample(words, 6))

    for step in range(7):
        take(*(record(f"{step} {n}", title=title(), language=chance.choice(["en", "tr"])) for n in range(4)))
        file_everything()
        edited, purged = chance.sample(list(Document.objects.order_by("id")), 2)
        editing.edit(edited, {"title": title()}, None)
        file_everything()
        purged.delete()
        if step % 2:
            merge_all()
        for word in chance.sample(words, 4):
            assert set(found(word)) == {own for own in Document.objects.all() if word in own.title.split()}
    before = found("w1 OR w2")
    merge_all()
    assert found("w1 OR w2") == before
    assert (SearchSegment.objects.count() < 3, StaleEntry.objects.count()) == (True, 0)


def test_no_word_of_a_purged_document_stays_in_the_index():
    take(*(record(f"rain {number}", language="en") for number in range(40)), record("zebra", id="z", language="en"))
    file_everything()
    rows = Document.objects.filter(external_id="z")
    bin.trash(rows)
    merge_all()
    assert SearchPage.objects.filter(terms__contains="zebra").exists()
    bin.purge(rows)
    merge_all()
    assert not SearchPage.objects.filter(terms__contains="zebra").exists()
    assert len(found("rain")) == 40


def test_a_search_begins_again_if_a_merge_overtakes_it(monkeypatch):
    monkeypatch.setattr(search_segments, "MERGED_AT", 2)
    rain, snow = add(text="rain", language="en"), add(text="snow", language="en")
    listing = listed("rain snow snoww")
    assert search_index.merge_next()
    assert (listing.closest(5), listing.corrected()) == ([snow, rain], "rain snow snow")


def test_entries_of_an_earlier_release_are_indexed_and_until_then_no_list_passes_for_whole():
    document = add(text="rain", authors=["Ay, Su"], language="en")
    SearchEntry.objects.update(number=None, outdated=True)
    SearchSegment.objects.all().delete()
    assert (found("rain"), listed("rain").count_is_exact) == ([], False)
    assert listed(author_name="Ay, Su").is_indexing
    for filters in ({"q": "rain"}, {"author_name": "Ay, Su"}):
        with pytest.raises(LibraryError, match="still being made"):
            export.chosen(filters)
    search_index.renew_after_upgrade()
    assert (list(export.chosen({"q": "rain"})), listed("rain").count_is_exact) == ([document], True)


def _until_one_waits_for_a_lock():
    def waiting():
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
            return cursor.fetchone()

    wait_for(waiting, pause=0.01)


def _on_its_own_connection(work):
    try:
        return work()
    finally:
        connection.close()


@pytest.mark.django_db(transaction=True)
def test_indexing_that_waited_for_a_writer_takes_the_new_text_and_repeats_no_work():
    document = add(text="rain", language="en")
    with ThreadPoolExecutor() as threads:
        with transaction.atomic():
            editing.save_change(locked(Document.objects.all())[0], {"text": "snow"}, None, ())
            rebuilding = threads.submit(_on_its_own_connection, lambda: search_index.rebuild(lambda *_: None))
            _until_one_waits_for_a_lock()
        rebuilding.result()
        assert (found("snow"), found("rain")) == ([document], [])

        SearchEntry.objects.update(outdated=True)
        with transaction.atomic():
            search_index.renew_next_batch()
            number = SearchEntry.objects.get().number
            renewing = threads.submit(_on_its_own_connection, search_index.renew_next_batch)
            _until_one_waits_for_a_lock()
        renewing.result()
        assert SearchEntry.objects.get().number == number
