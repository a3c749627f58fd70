import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from library.models import Document, Hold, Topic
from library.services.documents import excerpts, labels, near_duplicates
from library.services.review.review_queue import InReview, Proposal
from tests.samples import add, demo_records, file_everything, take, topic_names, trained_library

pytestmark = pytest.mark.django_db


def ask(client, name, query="", **fields):
    return client.post(reverse(f"admin:review_{name}") + query, fields, headers={"Accept": "application/json"})


@pytest.fixture
def suggested():
    """Documents that wait with suggestions, because so few labels cannot show the target."""
    trained_library(target=0.999)
    take(*demo_records(labelled=False))
    file_everything()
    return list(Document.objects.filter(status="review").order_by("id"))


def test_a_card_shows_the_evidence_the_suggestions_and_similar_documents(admin_client, suggested):
    reply = ask(admin_client, "next").json()
    assert [card["id"] for card in reply["cards"]] == [document.pk for document in suggested[:3]]
    assert reply["waiting"] == len(suggested)
    html = reply["cards"][0]["html"]
    assert "<mark>" in html
    assert f'data-id="{suggested[0].suggested[0]}"' in html
    assert "Similar confirmed documents" in html


def test_a_blind_card_gives_nothing_of_the_answer_away(admin_client, suggested, monkeypatch):
    monkeypatch.setattr(InReview, "proposals", lambda _queue, waiting, _tree: [Proposal(blind=True)] * len(waiting))
    html = ask(admin_client, "next").json()["cards"][0]["html"]
    assert 'data-chosen="[]"' in html
    for telling in ("<mark>", "<progress", "Similar", f'"{reverse("admin:document", args=[suggested[0].pk])}"'):
        assert telling not in html


def test_three_cards_take_no_more_queries_than_one(admin_client, suggested):
    first, second, _third = (card["id"] for card in ask(admin_client, "next").json()["cards"])
    with CaptureQueriesContext(connection) as one:
        assert len(ask(admin_client, "next", at_hand=[first, second]).json()["cards"]) == 1
    with CaptureQueriesContext(connection) as three:
        assert len(ask(admin_client, "next").json()["cards"]) == 3
    assert len(three) <= len(one)


def test_colleagues_who_share_an_account_are_handed_different_documents(admin_client, admin_user):
    documents = [add(text=f"Text number {number}.").pk for number in range(4)]
    colleague = Client()
    colleague.force_login(admin_user)
    assert [card["id"] for card in ask(admin_client, "next").json()["cards"]] == documents[:3]
    assert [card["id"] for card in ask(colleague, "next").json()["cards"]] == documents[3:]
    reply = ask(admin_client, "next", at_hand=documents[1:], passed=documents[0]).json()
    assert (reply["cards"], reply["lost"], reply["skipped"]) == ([], documents[3:], 1)
    ask(admin_client, "leave", at_hand=documents[1])
    assert [card["id"] for card in ask(colleague, "next", at_hand=documents[3]).json()["cards"]] == documents[:2]


def test_only_the_librarian_who_decided_can_undo(admin_client, django_user_model):
    document, art = add(), Topic.objects.create(name="Art", key="art")
    decision = {"document": document.pk, "revision": 0, "action": "file", "chosen": art.pk}
    receipt = ask(admin_client, "decide", **decision).json()["receipt"]
    assert ask(admin_client, "decide", **decision).status_code == 409
    other = Client()
    other.force_login(django_user_model.objects.create_superuser("other"))
    assert ask(other, "undo", receipt=receipt).status_code == 400
    assert topic_names(document) == ["Art"]
    [card] = ask(admin_client, "undo", receipt=receipt).json()["cards"]
    assert (card["id"], card["revision"], topic_names(document)) == (document.pk, 2, [])


@pytest.mark.parametrize("wrong", [{"document": "x"}, {"revision": ""}, {"chosen": "9" * 30}, {"chosen": "9" * 18}])
def test_a_malformed_decision_is_refused(admin_client, wrong):
    decision = {"document": add().pk, "revision": 0, "action": "file", "chosen": 1}
    assert ask(admin_client, "decide", **decision | wrong).status_code == 400


def test_a_card_holds_only_the_opening_of_a_book_and_as_text(admin_client):
    add(title="<img src=x>", text="<script>alert(1)</script> " + "page after page " * 200_000)
    [card] = ask(admin_client, "next").json()["cards"]
    assert len(card["html"]) < 2 * excerpts.PAGE
    assert "<script" not in card["html"]
    assert "<img" not in card["html"]


def test_a_pair_shows_what_differs(admin_client):
    text = demo_records()[0]["text"]
    earlier, _later = add(text=text), add(text=f"{text} Reprinted.")
    near_duplicates.flag_next_batch()
    [card] = ask(admin_client, "next", "?queue=duplicates").json()["cards"]
    assert "<mark>Reprinted.</mark>" in card["html"]
    assert f'data-earlier="{earlier.pk}"' in card["html"]


def test_many_are_accepted_and_undone(admin_client, suggested):
    url = reverse("admin:review_many")
    rows = [f"{item.pk},0,{item.suggested[0]}" for item in suggested[:3]]
    assert all(f'value="{row}"' in admin_client.get(url).text for row in rows)
    Document.objects.filter(pk=suggested[2].pk).update(revision=1)
    reply = admin_client.post(url, {"accept": rows}, follow=True)
    assert "2 documents were filed" in reply.text
    assert "1 document was left" in reply.text
    assert Document.objects.filter(label_source="bulk").count() == 2
    admin_client.post(reverse("admin:review_many_undo"), {"receipt": reply.context["receipt"]})
    assert Document.objects.filter(status="review").count() == len(suggested)


def test_the_list_of_many_narrows_to_a_topic_and_its_queries_do_not_grow(admin_client, suggested, queries_of):
    url, topic = reverse("admin:review_many"), suggested[0].suggested[0]
    rows = admin_client.get(url, {"topic_id": topic}).context["rows"]
    assert {row["document"] for row in rows} == {item for item in suggested if topic in item.suggested}
    assert queries_of(url) == queries_of(f"{url}?topic_id={topic}")


def test_the_picker_finds_and_adds_topics(admin_client):
    url = reverse("admin:topic_picker")
    assert admin_client.get(url, {"q": " Şiir "}).json() == {"topics": [], "new": "Şiir"}
    added = admin_client.post(url, {"name": "Şiir"}).json()
    assert admin_client.get(url, {"q": "şiir"}).json() == {"topics": [added], "new": ""}
    assert admin_client.post(url, {"name": "ŞİİR"}, headers={"Accept": "application/json"}).status_code == 400


def test_a_document_that_was_filed_elsewhere_is_let_go(admin_client):
    document = add()
    ask(admin_client, "next")
    labels.confirm(document, [Topic.objects.create(name="Art", key="art").pk], None)
    assert ask(admin_client, "next", at_hand=document.pk).json()["lost"] == [document.pk]
    assert not Hold.objects.exists()


def test_the_list_of_many_is_held_until_its_librarian_moves_on(admin_client, admin_user, suggested):
    url, colleague = reverse("admin:review_many"), Client()
    colleague.force_login(admin_user)
    shown = {row["document"].pk for row in admin_client.get(url).context["rows"]}
    assert len(shown) > 3
    assert colleague.get(url).context["rows"] == []
    assert not shown & {card["id"] for card in ask(colleague, "next").json()["cards"]}
    admin_client.get(reverse("admin:review"))
    assert {row["document"].pk for row in colleague.get(url).context["rows"]} == shown


def test_without_suggestions_the_digits_pick_the_commonest_of_many_topics(admin_client):
    names = [f"Topic {letter}" for letter in "ABCDEFGHIJ"]
    take(*({"text": f"Text {n}.", "language": "en", "topics": [name]} for n, name in enumerate(names + names[1:])))
    add(text="It waits.", language="en")
    [card] = ask(admin_client, "next").json()["cards"]
    assert re.findall('data-name="(.*?)"', card["html"]) == names[1:]
