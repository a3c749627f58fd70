"""The desk in a library with three schemes."""

import json
from html.parser import HTMLParser

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags

from library.models import Document, DoubtfulLabel, LabelChange, Placement, Topic
from library.services.documents import bin, near_duplicates
from library.services.review import review_selection
from tests.admin.review.test_review import ask
from tests.further_scheme import SKY, placement, trained_scheme
from tests.placing import confirm, guess, revision, standings, three_schemes, topic
from tests.samples import add, demo_records

pytestmark = pytest.mark.django_db
NO_MODEL, UNSURE = ("review", "no_model"), ("review", "unsure")


@pytest.fixture
def documents():
    three_schemes()
    return [add(text=f"Text number {number}.", language="en") for number in range(4)]


def sections(card):
    """For each scheme: the names that are ticked at first, and whether accepting confirms them."""
    found = []

    class Parts(HTMLParser):
        def handle_starttag(self, _tag, attributes):
            if "data-chosen" in (data := dict(attributes)):
                found.append(([own["name"] for own in json.loads(data["data-chosen"])], "data-waits" in data))

    Parts().feed(card["html"])
    return found


def decide(client, document, *names, query="", **fields):
    chosen = {f"chosen-{topic(name).scheme_id}": topic(name).pk for name in names}
    decision = {"document": document.pk, "revision": revision(document), "action": "file"}
    return ask(client, "decide", query, **decision | chosen | fields)


def handed(client, query):
    return [card["id"] for card in ask(client, "next", query).json()["cards"]]


def test_each_scheme_has_its_own_queue_and_any_scheme_has_each_document_once(admin_client, documents):
    first, second, _third, fourth = documents
    for document, names in zip(documents, ["Art Skies", "Skies Thesis", "Art Skies Thesis", "Art"], strict=True):
        for name in names.split():
            confirm(document, name)
    assert handed(admin_client, "") == [second.pk]
    assert handed(admin_client, "?scheme=dewey") == [fourth.pk]
    assert handed(admin_client, "?scheme=type&order=newest") == [fourth.pk, first.pk]
    assert handed(admin_client, "?scheme=*") == [first.pk, second.pk, fourth.pk]
    assert handed(admin_client, "?scheme=*&order=newest") == [fourth.pk, second.pk, first.pk]
    assert ask(admin_client, "next").json()["scheme_badges"] == {"": "1", "dewey": "1", "type": "2", "*": "3"}
    bin.trash(Document.objects.filter(pk=fourth.pk))
    assert ask(admin_client, "next").json()["scheme_badges"] == {"": "1", "dewey": "0", "type": "1", "*": "2"}
    assert handed(admin_client, "?scheme=dewey") == []


def test_a_scheme_that_is_filed_in_part_shows_what_was_filed_until_it_is_refined(admin_client, documents):
    first = documents[0]
    guess(first, "Skies", archived=True)
    filed = Placement.objects.filter(document=first, scheme__slug="dewey")
    filed.update(reason="broader_class", suggested=[topic("Farms").pk])
    card = ask(admin_client, "next").json()["cards"][0]
    assert (sections(card)[1], 'data-state="Broader class"' in card["html"]) == ((["Skies"], False), True)
    [card] = ask(admin_client, "next", "?queue=refine&scheme=dewey").json()["cards"]
    assert (sections(card)[1], 'data-state="To refine"' in card["html"]) == ((["Farms"], True), True)


def test_long_queues_are_not_read_to_count_what_waits_in_any_scheme(admin_client, documents, monkeypatch):
    monkeypatch.setattr(review_selection, "MOST_COUNTED", 3)
    assert ask(admin_client, "next", "?scheme=*").json()["badge"] == "4+"


def test_a_queue_is_ordered_by_the_scores_of_its_own_scheme(admin_client, documents):
    for document, score in zip(documents, (0.1, 0.4, 0.3, 0.2), strict=True):
        guess(document, "Skies", score=score)
        guess(document, "Art", score=1 - score)
    assert handed(admin_client, "?scheme=dewey&order=surest") == [document.pk for document in documents[1:]]


def test_a_card_offers_to_confirm_only_the_schemes_that_wait(admin_client, documents):
    guess(documents[0], "Art"), guess(documents[0], "Skies"), guess(documents[0], "Thesis", archived=True)
    confirm(documents[1], "Farms")
    first, second, _third = ask(admin_client, "next").json()["cards"]
    assert sections(first) == [(["Art"], True), (["Skies"], True), (["Thesis"], False)]
    assert sections(second) == [([], True), (["Farms"], False), ([], True)]


def test_one_decision_settles_several_schemes_and_one_undo_takes_all_back(admin_client, documents):
    document = documents[0]
    guess(document, "Skies"), guess(document, "Thesis", archived=True)
    before = standings(document)
    receipt = decide(admin_client, document, "Law", "Skies", "Report").json()["receipt"]
    assert standings(document) == [("confirmed", ["Law"]), ("confirmed", ["Skies"]), ("confirmed", ["Report"])]
    LabelChange.objects.all().delete()
    assert len(ask(admin_client, "undo", receipt=receipt).json()["cards"]) == 1
    assert standings(document) == before == [NO_MODEL, UNSURE, ("automatic", ["Thesis"])]
    assert LabelChange.objects.values("scheme").distinct().count() == 3


def test_a_scheme_that_the_decision_does_not_name_stays_as_it_is(admin_client, documents):
    guess(documents[0], "Art"), guess(documents[0], "Thesis", archived=True)
    assert decide(admin_client, documents[0], "Skies").status_code == 200
    assert standings(documents[0]) == [UNSURE, ("confirmed", ["Skies"]), ("automatic", ["Thesis"])]
    assert decide(admin_client, documents[0]).status_code == 400


def test_a_topic_of_another_scheme_spoils_the_whole_decision(admin_client, documents):
    astray = {f"chosen-{topic('Thesis').scheme_id}": topic("Skies").pk}
    assert decide(admin_client, documents[0], "Art", **astray).status_code == 400
    assert standings(documents[0]) == [NO_MODEL] * 3


@pytest.mark.parametrize(("query", "waits"), [("", False), ("?queue=spot_checks&scheme=dewey", True)])
def test_a_spot_check_is_blind_in_its_own_scheme_from_every_queue(admin_client, documents, query, waits):
    document = documents[0]
    guess(document, "Art"), guess(document, "Farms", drawn=True, score=0.77)
    card = ask(admin_client, "next", query).json()["cards"][0]
    assert sections(card)[:2] == [(["Art"], True), ([], waits)]
    assert "77%" not in card["html"]
    decide(admin_client, document, "Art", "Skies", query=query)
    assert [placement(document, topic(name).scheme_id).label_source for name in ("Art", "Skies")] == [
        "review",
        "spot_check",
    ]


def test_spot_checks_of_any_scheme_are_handed_out_once(admin_client, documents):
    first, second, *_rest = documents
    guess(first, "Art", drawn=True), guess(first, "Skies", drawn=True), guess(second, "Thesis", drawn=True)
    assert handed(admin_client, "?queue=spot_checks&scheme=*") == [first.pk, second.pk]
    assert handed(admin_client, "?queue=spot_checks&scheme=dewey") == [first.pk]


def test_a_doubt_is_settled_and_opened_again_only_in_its_own_scheme(admin_client, documents):
    document, query = documents[0], "?queue=doubtful&scheme=dewey"
    for filed, instead in (("Art", "Law"), ("Skies", "Farms")):
        confirm(document, filed)
        DoubtfulLabel.objects.create(
            document=document,
            scheme=topic(filed).scheme,
            topics=[topic(filed).pk],
            suggested=[topic(instead).pk],
            strength=1,
        )
    [card] = ask(admin_client, "next", query).json()["cards"]
    assert "filed under Skies. A model that had not seen it chose Farms" in card["html"]
    assert sections(card)[:2] == [(["Art"], False), (["Skies"], True)]
    receipt = decide(admin_client, document, "Farms", query=query).json()["receipt"]
    assert (handed(admin_client, query), handed(admin_client, "?queue=doubtful")) == ([], [document.pk])
    ask(admin_client, "undo", query, receipt=receipt)
    assert handed(admin_client, query) == [document.pk]


def test_many_are_accepted_in_one_scheme_alone(admin_client, documents):
    document, url = documents[0], reverse("admin:review_many") + "?scheme=dewey"
    guess(document, "Art"), guess(document, "Skies"), guess(documents[1], "Farms"), guess(documents[2], "Law")
    assert len(admin_client.get(url).context["rows"]) == 2
    [row] = admin_client.get(f"{url}&topic_id={topic('Skies').pk}").context["rows"]
    assert (row["document"], row["topics"]) == (document, [topic("Skies").pk])
    reply = admin_client.post(url, {"accept": f"{document.pk},0,{topic('Skies').pk}"}, follow=True)
    assert standings(document) == [UNSURE, ("confirmed", ["Skies"]), NO_MODEL]
    assert placement(document, topic("Skies").scheme_id).label_source == "bulk"
    admin_client.post(reverse("admin:review_many_undo"), {"receipt": reply.context["receipt"]})
    assert standings(document) == [UNSURE, UNSURE, NO_MODEL]


@pytest.mark.parametrize("action", ["bin_later", "bin_earlier"])
def test_the_copy_that_stays_gets_the_confirmed_labels_that_it_lacks(admin_client, action):
    three_schemes()
    text, query = demo_records()[0]["text"], "?queue=duplicates"
    earlier, later = add(text=text), add(text=f"{text} Reprinted.")
    near_duplicates.flag_next_batch()
    binned, kept = (later, earlier) if action == "bin_later" else (earlier, later)
    confirm(kept, "Art"), confirm(binned, "Law"), confirm(binned, "Skies"), guess(binned, "Thesis", archived=True)
    before = standings(kept), standings(binned)
    assert "Skies" in ask(admin_client, "next", query).json()["cards"][0]["html"]
    receipt = decide(admin_client, later, query=query, action=action, chosen=earlier.pk).json()["receipt"]
    assert standings(kept) == [("confirmed", ["Art"]), ("confirmed", ["Skies"]), NO_MODEL]
    assert placement(kept, topic("Skies").scheme_id).label_source == "import"
    assert len(ask(admin_client, "undo", query, receipt=receipt).json()["cards"]) == 1
    assert (standings(kept), standings(binned)) == before


def test_three_cards_take_no_more_queries_than_one(admin_client, documents):
    for document in documents:
        guess(document, "Skies"), guess(document, "Thesis", drawn=True)
    at_hand = handed(admin_client, "")[:2]
    with CaptureQueriesContext(connection) as one:
        ask(admin_client, "next", at_hand=at_hand)
    with CaptureQueriesContext(connection) as three:
        assert len(handed(admin_client, "")) == 3
    assert len(three) <= len(one)


def test_a_further_schemes_card_has_the_evidence_of_its_own_model(admin_client):
    dewey, document = trained_scheme(), add(text=SKY)
    Placement.objects.filter(document=document).update(filing="review", reason="unsure", topics=[])
    [card] = ask(admin_client, "next", "?scheme=dewey").json()["cards"]
    assert sections(card) == [(["Astronomy"], False), (["520 Skies"], True)]
    why = card["html"].split(f'data-part="why" data-scheme="{dewey.pk}"')[1]
    assert ("<mark>" in why, "Skies ·" in why, "Astronomy" in why) == (True, True, False)


def test_a_library_with_one_scheme_shows_no_word_of_schemes(admin_client):
    add()
    page = admin_client.get(reverse("admin:review"))
    assert ("scheme-queues" in page.text, "cm-scheme-head" in page.text) == (False, False)
    assert ask(admin_client, "next").json()["scheme_badges"] == {}


def test_a_suggested_class_is_shown_with_its_number(admin_client, documents):
    Topic.objects.filter(name="Skies").update(notation="520")
    guess(documents[0], "Skies")
    card = ask(admin_client, "next", "?scheme=dewey").json()["cards"][0]
    assert "520 Skies" in strip_tags(card["html"])
