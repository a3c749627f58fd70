import pytest

from library.models import Document, ProposedTopic, Topic
from library.services.proposals import deciding, describing
from tests.proposing import arrive, proposed, run_jobs

PAGE = "/admin/topics/proposed/"


@pytest.fixture
def three(db):
    arrive()
    return proposed()


def send(client, shown, action, names=None, **fields):
    """As a browser sends the form, with `names` typed over those of some fields."""
    form = {"action": action, "language": "en", "shown": [own.pk for own in shown.values()], **fields}
    for field, own in shown.items():
        form |= {f"was-{own.pk}": own.name, f"name-{own.pk}": (names or {}).get(field, own.name)}
    return client.post(PAGE, form, follow=True, HTTP_REFERER=PAGE)


def test_the_first_steps_lead_to_proposals_with_a_map_keywords_sizes_and_documents(admin_client):
    assert PAGE not in admin_client.get("/admin/").text
    assert "once 10 documents" in admin_client.get(PAGE).text
    arrive()
    assert PAGE in admin_client.get("/admin/").text
    assert "Proposing topics" in admin_client.post(PAGE, {"action": "propose", "language": "en"}, follow=True).text
    run_jobs()
    page = admin_client.get(PAGE).text
    assert (page.count("<circle"), page.count("/admin/documents/") >= 15) == (3, True)
    assert all(part in page for part in (">telescope<", "16 documents", "12 documents", "8 documents"))
    farm = describing.listed()[1]
    assert [own.pk for own in admin_client.get(f"{PAGE}{farm.pk}/").context["documents"]] == farm.documents


def test_a_group_names_the_topic_that_most_of_its_documents_are_suggested_for(admin_client, three):
    topic = Topic.objects.create(name="Astronomy")
    for field, count, reason in (("sky", 14, "no_evidence"), ("farm", 6, "no_evidence"), ("ward", 8, "off_topic")):
        Document.objects.filter(pk__in=three[field].documents[:count]).update(suggested=[topic.pk], reason=reason)
    page = admin_client.get(PAGE)
    assert [name for _row, name in page.context["cards"]] == ["Astronomy", None, None]
    assert page.text.count("suggested for “Astronomy”") == 1


def test_any_button_keeps_typed_names_as_text_and_undoes_no_colleagues(admin_client, three):
    deciding.rename({three["farm"].pk: "Theirs"})
    page = send(admin_client, three, f"drop:{three['ward'].pk}", {"sky": '<b>"Sky'}).text
    assert [own.name for own in describing.listed()] == ['<b>"Sky', "Theirs"]
    assert ("<b>" not in page, f"restore:{three['ward'].pk}" in page) == (True, True)


def test_accepting_the_last_proposals_leads_to_the_desk(admin_client, three):
    assert "Tick the proposals first" in send(admin_client, three, "accept").text
    action = "accept:" + ",".join(str(own.pk) for own in three.values())
    reply = send(admin_client, three, action, {"sky": "Sky", "farm": "Life", "ward": "Life"})
    assert (reply.request["PATH_INFO"], "2 topics were made." in reply.text) == ("/admin/review/", True)
    assert "changed in the meantime" in send(admin_client, three, action).text
    assert sorted(Topic.objects.values_list("name", flat=True)) == ["Life", "Sky"]


def test_names_are_kept_when_a_colleague_has_dropped_one_of_the_proposals(admin_client, three):
    deciding.drop([three["ward"].pk])
    reply = send(
        admin_client, three, "join", {"sky": "Sky", "ward": "Ward"}, ticked=[three["sky"].pk, three["ward"].pk]
    )
    assert "changed in the meantime" in reply.text
    assert ProposedTopic.objects.get(pk=three["sky"].pk).name == "Sky"
