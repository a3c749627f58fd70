import random

import pytest

from library.models import Document
from library.models.search import SearchEntry, SearchPage, SearchSegment, StaleEntry
from library.services.base.errors import LibraryError
from library.services.documents import bin, editing
from library.services.search import export, search_index, search_segments
from tests.samples import add, file_everything, record, take
from tests.searching import found, listed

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
    document = add(text="rain", language="en")
    SearchEntry.objects.update(number=None, outdated=True)
    SearchSegment.objects.all().delete()
    assert (found("rain"), listed("rain").count_is_exact) == ([], False)
    with pytest.raises(LibraryError, match="still being made"):
        export.chosen({"q": "rain"})
    search_index.renew_after_upgrade()
    assert (list(export.chosen({"q": "rain"})), listed("rain").count_is_exact) == ([document], True)
