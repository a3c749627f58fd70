import random
import threading

import pytest
from django.db import connection
from django.utils import timezone

from classifier.features import near_duplicates as comparing
from library.models import Document, SimilarityKey, Stage, Work
from library.services.base import work
from library.services.documents import near_duplicates
from tests.formats.documents import files
from tests.samples import add, file_everything, record, take

pytestmark = pytest.mark.django_db


def words(seed, count=150):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefghijk", k=6)) for _ in range(count))


TEXT = words("text")
EDITED = TEXT + " and a closing remark"


def held(*texts):
    admissions = take(*(record(text, id=str(number), language="en") for number, text in enumerate(texts)))
    file_everything()
    return [admission.document_id for admission in admissions]


def flags():
    file_everything()
    while near_duplicates.flag_next_batch():
        pass
    return dict(Document.objects.exclude(similar_to=None).values_list("id", "similar_to"))


def rewrite(number, text):
    take(record(text, id=str(number), language="en"), update=True)


def move(key, *, to_bin):
    Document.objects.filter(pk=key).update(trashed_at=timezone.now() if to_bin else None)
    near_duplicates.look_again([key])


@pytest.mark.parametrize("language", files.ARTICLES)
def test_the_same_article_in_every_format_is_flagged_and_filed_alike(language):
    formats = files.every_format(files.ARTICLES[language], language)
    first, *others = {add(file=item).pk: None for item in formats.items()}
    assert flags() == dict.fromkeys(others, first)
    assert set(Document.objects.values_list("language", "similarity")) == {(language, None), (language, 1)}


def test_equal_and_lightly_edited_texts_are_flagged_and_others_are_not():
    first, equal, edited, _other = held(TEXT, TEXT, EDITED, words("other"))
    assert flags() == {equal: first, edited: first}
    similarities = dict(Document.objects.values_list("id", "similarity"))
    assert (similarities[equal], similarities[edited]) == (1, 148 / 152)


def test_records_without_text_are_compared_by_their_titles():
    first, equal, _other = (add(text="", title=title, id=str(n)).pk for n, title in enumerate(["Má", "Má", "Ma"]))
    assert flags() == {equal: first}


def test_the_later_document_is_flagged_though_the_earlier_is_read_last():
    first, second = held(TEXT, EDITED)
    Work.objects.filter(document=first).delete()
    assert flags() == {}
    work.request_ids([first], Stage.NEAR_DUPLICATES)
    assert flags() == {second: first}


def test_changed_text_is_looked_at_again_from_both_sides():
    first, second, third = held(TEXT, EDITED, words("other"))
    assert flags() == {second: first}
    rewrite(0, words("other"))
    assert flags() == {third: first}
    rewrite(2, EDITED)
    assert flags() == {third: second}


def test_documents_in_the_bin_do_not_count_until_they_come_back():
    first, second, third = held(TEXT, TEXT, TEXT)
    assert flags() == {second: first, third: first}
    move(first, to_bin=True)
    assert not near_duplicates.flagged(Document.objects.all())
    assert flags() == {third: second}
    move(first, to_bin=False)
    assert flags() == {second: first, third: second}


def test_a_bin_full_of_copies_does_not_hide_the_live_ones():
    *binned, first, second = held(*[TEXT] * 20)
    flags()
    for key in binned:
        move(key, to_bin=True)
    assert flags() == {second: first}


def test_a_dismissed_flag_stays_dismissed():
    first, second, third = held(TEXT, TEXT, TEXT)
    flags()
    assert near_duplicates.dismiss(Document.objects.filter(pk__in=[first, third])) == 1
    near_duplicates.look_again([first, second, third])
    assert flags() == {second: first}
    rewrite(1, words("other"))
    rewrite(2, EDITED)
    assert flags() == {}
    rewrite(2, words("other"))
    assert flags() == {third: second}


def test_a_deleted_document_takes_its_keys_along():
    first, second = held(TEXT, TEXT)
    flags()
    Document.objects.filter(pk=first).delete()
    assert set(SimilarityKey.objects.values_list("document", flat=True)) == {second}


@pytest.mark.parametrize("own_words", [0, 25, 70])
def test_a_crowd_that_is_alike_or_shares_boilerplate_costs_few_comparisons(monkeypatch, own_words):
    texts = [f"{TEXT} {words(number, own_words)}" for number in range(300)]
    *crowd, twin = held(*texts, texts[250] + " again")
    compared, compare = [], comparing.are_near
    monkeypatch.setattr(comparing, "are_near", lambda *pair: compared.append(1) or compare(*pair))
    assert flags() == ({twin: crowd[250]} if own_words else dict.fromkeys([*crowd[1:], twin], crowd[0]))
    assert len(compared) <= 6 * 301


@pytest.mark.django_db(transaction=True)
def test_two_workers_with_a_twin_each_do_not_miss_them(monkeypatch):
    first, second = held(TEXT, EDITED)
    monkeypatch.setattr(near_duplicates, "BATCH", 1)
    # Both start together, and neither writes until both have searched.
    together = threading.Barrier(2, timeout=30)
    for name in ("_index", "_write"):
        step = getattr(near_duplicates, name)
        monkeypatch.setattr(near_duplicates, name, lambda *given, step=step: (together.wait(), step(*given))[1])
    workers = [threading.Thread(target=lambda: (near_duplicates.flag_next_batch(), connection.close())) for _ in "ab"]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert not Work.objects.filter(stage=Stage.NEAR_DUPLICATES)
    assert Document.objects.get(pk=second).similar_to_id == first


def test_a_document_binned_during_the_comparison_is_not_pointed_at(monkeypatch):
    first, _second = held(TEXT, EDITED)
    write = near_duplicates._write
    monkeypatch.setattr(near_duplicates, "_write", lambda *given: (move(first, to_bin=True), write(*given)))
    near_duplicates.flag_next_batch()
    assert not Document.objects.exclude(similar_to=None)


def test_a_copy_that_is_sent_again_comes_out_of_the_bin_and_is_flagged():
    first, second = held(TEXT, TEXT)
    move(second, to_bin=True)
    assert flags() == {}
    take(record(TEXT, id="1", language="en"))
    assert flags() == {second: first}


def test_the_api_shows_filters_and_dismisses_flags(api):
    first, second = held(TEXT, TEXT)
    flags()

    def listed(wanted):
        found = api.get("/api/v1/documents/", {"near_duplicate": wanted}).json()["results"]
        return [(item["id"], item["similar_to"], item["similarity"]) for item in found]

    assert (listed("true"), listed("false")) == ([(second, first, 1)], [(first, None, None)])
    assert api.get("/api/v1/documents/", {"similar_to": first}).json()["count"] == 1
    assert api.post(f"/api/v1/documents/{second}/dismiss_duplicate/").json()["similar_to"] is None
    assert listed("true") == []
