"""Suggesting subjects: how many, why, and which are left out; at the desk and on the other faces."""

import json
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command
from lxml import html

from classifier.examples import Grounds
from classifier.model.prediction import ScoringModel
from library.models import Document, Topic
from library.services.documents import bin, labels
from library.services.topics import topic_merging
from library.services.topics.topic_editing import save_topic, set_barred
from library.services.trained import corrections
from tests.samples import add, file_everything
from tests.thesaurus import BRANCHES, arrival, indexed_library, text_on, topic

pytestmark = pytest.mark.django_db
ASKED = [{"text": text_on("Wheat", "Floods"), "language": "en"}]


@pytest.fixture
def waiting():
    indexed_library()
    return arrival("Wheat", "Floods")


def card(client, query=""):
    """The rows by name, and the names that are ticked."""
    [shown] = client.post(f"/admin/review/next/{query}", headers={"Accept": "application/json"}).json()["cards"]
    [part] = html.fromstring(shown["html"]).xpath("//*[@data-part='options']")
    rows = {row.get("data-name"): row.text_content() for row in part.xpath("*[@data-name]")}
    return rows, {entry["name"] for entry in json.loads(part.get("data-chosen"))}


def ranked(api, query=""):
    return [entry["topic"] for entry in api.post(f"/api/v1/classify/{query}", ASKED).json()[0]["ranking"]]


def test_the_desk_shows_ten_or_more_with_their_places_notes_and_reasons(admin_client, waiting):
    notes = {"definition": {"en": ["A grass."]}, "scopeNote": {"de": ["Nur Weizen."], "en": ["Not for <b>flour</b>."]}}
    Topic.objects.filter(name="Wheat").update(notes=notes, notation="633.11")
    Document.objects.filter(pk=waiting.pk).update(ranking=waiting.ranking[:5])  # as an earlier release stored it
    rows, ticked = card(admin_client)
    assert (len(rows) >= 10, ticked) == (True, {"633.11 Wheat", "Floods"})
    for shown in "Crops", "Not for <b>flour</b>.", "wheatology":
        assert (shown in rows["633.11 Wheat"], shown in rows["Floods"]) == (True, False)


def test_a_barred_subject_goes_at_once_and_a_person_may_still_give_it(admin_client, api, waiting):
    assert api.patch(f"/api/v1/topics/{topic('Wheat').pk}/", {"barred": True}).json()["barred"]
    rows, ticked = card(admin_client)
    assert ("Wheat" in rows, ticked) == (False, {"Floods"})
    assert ("Wheat" in ranked(api), len(ranked(api)) >= 10) == (False, True)
    stored = api.get(f"/api/v1/documents/{waiting.pk}/").json()["suggestion"]
    assert (stored["topics"], "Wheat" in [entry["topic"] for entry in stored["ranking"]]) == (["Floods"], False)
    assert [entry["name"] for entry in api.get("/api/v1/topics/?barred=true").json()["results"]] == ["Wheat"]

    file_everything()
    set_barred(topic("Wheat"), False)
    file_everything()
    assert card(admin_client)[1] == {"Wheat", "Floods"}
    set_barred(topic("Wheat"), True)
    labels.confirm(waiting, [topic("Wheat").pk], None)
    assert Document.objects.get(pk=waiting.pk).topics == [topic("Wheat").pk]


def test_a_correction_helps_a_similar_document_that_already_waits(admin_client, waiting, monkeypatch):
    monkeypatch.setattr(corrections, "LOOK_EVERY", 0)
    similar = add(title="A new report", text=f"{text_on('Wheat', 'Floods')} today", language="en")
    labels.confirm(similar, [topic("Camels").pk], None)
    assert card(admin_client)[1] == {"Camels"}
    bin.trash(Document.objects.filter(pk=similar.pk))
    assert card(admin_client)[1] == {"Wheat", "Floods"}


def test_a_bar_and_a_branch_cover_what_was_merged_into_them(api, waiting):
    topic_merging.merge(topic("Wheat").pk, topic("Sheep").pk)
    assert ranked(api, "?branch=Animals")[0] == "Sheep"
    set_barred(topic("Sheep"), True)
    assert api.post("/api/v1/classify/", ASKED).json()[0]["topics"] == ["Floods"]


def test_a_branch_with_no_suggestion_offers_its_own_topics_and_no_others(admin_client, waiting):
    save_topic(Topic(name="Fruits"))
    save_topic(Topic(name="Figs", parent=topic("Fruits")))
    rows, ticked = card(admin_client, f"?branch={topic('Fruits').pk}")
    assert (list(rows), ticked) == (["Fruits", "Figs"], set())


def test_every_face_honours_a_branch_and_a_limit(admin_client, api, waiting, tmp_path, capsys):
    waters = set(BRANCHES["Waters"].split())
    rows, ticked = card(admin_client, f"?branch={topic('Waters').pk}")
    assert (set(rows) - {"Waters"}, ticked) == (waters, {"Floods"})
    assert set(ranked(api, "?branch=Waters")) - {"Waters"} == waters
    assert (len(ranked(api, "?limit=1")), len(ranked(api, "?limit=20"))) == (1, 20)
    for query in "?limit=0", "?limit=many", "?branch=Nothing":
        assert api.post(f"/api/v1/classify/{query}", ASKED).status_code == 400
    annif = api.post("/annif/v1/projects/en/suggest", {**ASKED[0], "branch": "Crops", "limit": 1}).json()["results"]
    assert [entry["label"] for entry in annif] == ["Wheat"]

    (tmp_path / "a.jsonl").write_text(json.dumps(ASKED[0]))
    call_command("classify", tmp_path / "a.jsonl", "--branch", "Waters", "--limit", "3")
    _record, first, *others = (line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert (first[2], "floods" in first[3], len(others)) == ("Floods", True, 2)
    with pytest.raises(CommandError, match="--limit"):
        call_command("classify", tmp_path / "a.jsonl", "--limit", "0")


def test_grounds_name_only_documents_that_are_still_confirmed_under_the_topic(admin_client, api, waiting, monkeypatch):
    wheat, floods = topic("Wheat").pk, topic("Floods").pk
    binned, relabelled, kept = Document.objects.filter(topics__contains=[wheat])[:3]
    bin.trash(Document.objects.filter(pk=binned.pk))
    labels.confirm(relabelled, [floods], None)
    grounds = {wheat: Grounds("WHEAT", ("durum",), (binned.pk, relabelled.pk, kept.pk), beside=floods)}
    plain = ScoringModel._explain
    monkeypatch.setattr(
        ScoringModel, "_explain", lambda *asked: [replace(own, grounds=grounds) for own in plain(*asked)]
    )

    expected = {
        **{"topic": "Wheat", "uri": topic("Wheat").public_uri, "name": "WHEAT", "words": ["durum"], "beside": "Floods"},
        "similar": [{"id": kept.pk, "external_id": None, "title": kept.title}],
    }
    assert api.post("/api/v1/classify/", ASKED).json()[0]["grounds"] == [expected]
    assert api.get(f"/api/v1/documents/{waiting.pk}/").json()["suggestion"]["grounds"] == [expected]
    for shown in card(admin_client)[0]["Wheat"], admin_client.get(f"/admin/documents/{waiting.pk}/").text:
        assert all(part in shown for part in ("The text has “WHEAT”", "durum", "Goes with Floods"))


def test_the_picker_walks_and_knows_class_numbers(admin_client, waiting):
    def offered(**asked):
        return admin_client.get("/admin/topic-picker/", asked).json()

    links, also_under = {"related": [topic("Prices").public_uri]}, [topic("Trade").pk]
    Topic.objects.filter(name="Wheat").update(links=links, also_under=also_under, notation="633")
    Topic.objects.filter(name="Barley").update(parent=topic("Wheat"))
    assert [(entry["heading"], entry["name"]) for entry in offered(around=topic("Wheat").pk)["topics"]] == [
        *[("", "633 Wheat"), ("Broader", "Crops"), ("Broader", "Trade"), ("Related", "Prices"), ("Narrower", "Barley")]
    ]
    assert (offered(q="633 wheat")["new"], offered(q="633 wh")["topics"][0]["id"]) == ("", topic("Wheat").pk)
    assert "633 Wheat" in admin_client.get("/admin/documents/", {"topic_id": topic("Crops").pk}).text
