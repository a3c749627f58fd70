"""Librarians' own keywords, barred words, and sweeps through the stored keywords."""

from importlib import import_module

import pytest
from django.apps import apps

from library.machine.broker import Queue
from library.models import BarredWord, Document, Job, Keywords, Stage, Work
from library.services.base import jobs, work
from library.services.base.errors import ChangedMeanwhile, LibraryError
from library.services.documents import barred_words, editing, keyword_editing, keyword_sweeps, keywords
from library.services.documents.history import history_of
from library.services.documents.keyword_forms import with_keyword
from tests.samples import add, file_everything

pytestmark = pytest.mark.django_db


def settle():
    file_everything()
    while jobs.run_next_job(Queue.JOBS) or keywords.find_pending_keywords():
        pass


def held(document):
    return Keywords.objects.get(pk=document.pk).texts


def test_a_librarians_keywords_survive_all_that_follows():
    document = add(text="Wheat.", language="en")
    keyword_editing.edit(document, [" Dry  farming ", "", "dry-farming", "Oats"], None)
    editing.edit(document, {"title": "Barley", "author_keywords": ["Rye"]}, None)
    barred_words.bar("oats", None)
    jobs.submit(keyword_sweeps.KIND, {})
    settle()
    work.request_ids([document.pk], Stage.KEYWORDS)
    Work.objects.update(attempts=work.MAX_ATTEMPTS)
    settle()
    assert held(document) == ["Dry farming", "Oats"]
    assert list(with_keyword(Document.objects.all(), "OAT")) == [document]

    keyword_editing.find_again(document, None)
    settle()
    assert (held(document)[0], set(held(document)[1:])) == ("Rye", {"barley", "wheat"})
    assert history_of(document)[0].earlier == [("Keywords", "Dry farming; Oats")]


def test_an_edit_made_while_a_worker_reads_is_kept(monkeypatch):
    document, find = add(text="Wheat.", language="en"), keywords._find
    monkeypatch.setattr(keywords, "_find", lambda ids: (find(ids), keyword_editing.edit(document, ["Oats"], None))[0])
    keywords.find_pending_keywords()
    assert held(document) == ["Oats"]


def test_a_turkish_keyword_is_found_by_its_other_forms():
    edited, other = add(text="Buğday.", language="tr"), add(text="Vergi politikasının", language="tr")
    keyword_editing.edit(edited, ["Vergi Politikaları"], None)
    settle()
    for typed in ("Vergi Politikaları", "VERGİ POLİTİKASI"):
        assert set(with_keyword(Document.objects.all(), typed)) == {edited, other}


@pytest.mark.parametrize(
    ("typed", "revision", "error"),
    [(["x" * 201], None, LibraryError), (list(map(str, range(51))), None, LibraryError), (["a"], 9, ChangedMeanwhile)],
)
def test_a_refused_edit_changes_nothing(typed, revision, error):
    document = add(text="Wheat.", language="en")
    settle()
    with pytest.raises(error):
        keyword_editing.edit(document, typed, None, revision)
    assert held(document) == ["wheat"]


def test_a_barred_word_leaves_stored_and_new_documents_and_comes_back():
    stored = add(text="Tractors; the tractor engine; wheat.", language="en", author_keywords=["Tractor Safety"])
    settle()
    before = held(stored)
    barred, _is_new = barred_words.bar("TRACTORS", None)
    assert (held(stored), Job.objects.filter(kind="keywords").count()) == (["wheat"], 0)
    new = add(text="A tractor, barley.", language="en")
    settle()
    assert (held(stored), held(new)) == (["wheat"], ["barley"])

    assert barred_words.bar("tractor", None, in_phrases=False) == (barred, False)
    settle()
    assert set(held(stored)) == {"Tractor Safety", "tractor engine", "wheat"}
    barred_words.allow(barred.pk, None)
    settle()
    assert (held(stored), set(held(new)), BarredWord.objects.count()) == (before, {"tractor", "barley"}, 0)


@pytest.mark.parametrize(
    ("text", "language", "word", "left"),
    [("Işık kaynaklı; güneş ışığı; buğday.", "tr", "IŞIK", "buğday"), ("Văn hóa và lúa", "vi", "Văn hoá", "lúa")],
)
def test_a_word_is_barred_however_it_is_spelled(text, language, word, left):
    document = add(text=text, language=language)
    settle()
    barred_words.bar(word, None)
    assert held(document) == [left]


def test_a_word_barred_while_a_worker_reads_is_not_written(monkeypatch):
    document, find = add(text="Wheat, barley.", language="en"), keywords._find
    monkeypatch.setattr(keywords, "_find", lambda ids: (find(ids), barred_words.bar("wheat", None))[0])
    settle()
    assert held(document) == ["barley"]


def test_a_job_reaches_the_older_documents_of_a_large_library(monkeypatch):
    monkeypatch.setattr(keyword_sweeps, "BATCH", 2)
    documents = [add(text=f"Wheat, barley, {number}.", language="en") for number in range(5)]
    settle()
    barred_words.bar("wheat", None)
    assert ["wheat" in held(document) for document in documents] == [True, True, True, False, False]
    settle()
    assert [held(document) for document in documents] == [["barley"]] * 5

    Keywords.objects.update(texts=["using"], keys=["use"])
    job = jobs.submit(keyword_sweeps.KIND, {})
    settle()
    job.refresh_from_db()
    assert ([held(document) for document in documents], job.result) == ([["barley"]] * 5, {"documents": 5})


def test_an_upgrade_gives_a_stored_library_the_new_keywords():
    upgrade = import_module("library.migrations.0021_keyword_editing").find_keywords_anew
    upgrade(apps, None)
    assert not Job.objects.exists()
    document = add(text="Using soil erosion.", language="en")
    settle()
    Keywords.objects.update(texts=["using"], keys=["use"])
    upgrade(apps, None)
    settle()
    assert held(document) == ["soil erosion"]
