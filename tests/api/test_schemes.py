import pytest

from library.models import MAIN, AuditEntry, Document, Scheme, Topic, TrainedModel
from library.services.documents import labels
from library.services.topics.schemes import create_scheme
from library.services.topics.topic_editing import save_topic
from tests.samples import add, trained_library

URL = "/api/v1/schemes/"


def test_a_scheme_needs_only_a_slug(api):
    api.patch("/api/v1/settings/", {"target_precision": 0.9})
    made = api.post(URL, {"slug": "DDC"})

    assert made.status_code == 201
    assert made.json() == api.get(f"{URL}ddc/").json()
    assert made.json() == {
        **{"slug": "ddc", "name": "DDC", "kind": "classes", "kind_is_chosen": False, "target_precision": 0.9},
        **{"shallowest_level": None, "controlled": False, "marc_field": "082", "marc_source": "", "main": False},
    }
    assert [(row["slug"], row["main"]) for row in api.get(URL).json()["results"]] == [("main", True), ("ddc", False)]


def test_only_a_stated_choice_keeps_a_scheme_open(api):
    api.post(URL, {"slug": "unstated"}, format="multipart")
    api.post(URL, {"slug": "stated", "controlled": False}, format="multipart")
    assert list(Scheme.objects.filter(control_chosen=True).values_list("slug", flat=True)) == ["stated"]


def test_what_was_read_can_be_sent_back(api):
    shown = api.get(f"{URL}main/").json()
    changed = shown | {"name": "Subjects", "marc_field": "650", "marc_source": "gnd", "kind": None}
    assert api.patch(f"{URL}main/", changed).json() == changed | {"kind": "classes"}
    assert AuditEntry.objects.latest("id").details["name"] == {"from": "Topics", "to": "Subjects"}


def test_a_new_target_reaches_the_model_and_the_settings(api):
    trained_library()
    api.patch(f"{URL}main/", {"target_precision": 0.9})
    assert TrainedModel.objects.get(active=True).policy["target"] == 0.9
    assert api.get("/api/v1/settings/").json()["target_precision"] == 0.9


def test_the_kind_follows_the_labels_until_it_is_set(api):
    scheme = create_scheme("themes")
    topics = [save_topic(Topic(scheme=scheme, name=name)).pk for name in "AB"]
    documents = [add(text=f"Text {number}.", topics=["Main"]) for number in range(3)]

    def kind_after(document, chosen):
        labels.confirm(Document.objects.get(pk=document.pk), chosen, None, scheme_id=scheme.pk)
        return api.get(f"{URL}themes/").json()["kind"]

    assert [kind_after(*pair) for pair in zip(documents, (topics[:1], topics, topics), strict=True)] == [
        *("classes", "classes", "subjects")
    ]
    assert api.get(f"{URL}main/").json()["kind"] == "classes"
    assert api.patch(f"{URL}themes/", {"kind": "classes"}).json()["kind"] == "classes"
    assert api.patch(f"{URL}themes/", {"kind": None}).json()["kind"] == "subjects"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"shallowest_level": 0}, "greater than or equal to 1"),
        ({"slug": "other"}, "cannot be changed"),
        ({"target": 0.9}, "target: A scheme has no such field"),
        ({"target_precision": 98}, "less than or equal to 0.999"),
        ({"target_precision": "nan"}, "arget"),
        ({"kind": "facets"}, "not a valid choice"),
        ({"name": " topics "}, "already a scheme called “Topics”"),
        ({"marc_field": "245"}, "must be one of 650, "),
        ({"marc_field": "084"}, "give this one’s code"),
        ({"marc_source": "gnd"}, "Choose the MARC field"),
        ({"marc_field": "650", "marc_source": "local/main"}, "cannot be a vocabulary code"),
        ({"marc_field": "082", "marc_source": "23"}, "“ddc” already has this place"),
    ],
)
def test_a_wrong_change_is_refused_whole(api, values, cause):
    create_scheme("ddc"), create_scheme("shelves")
    before = list(Scheme.objects.values())
    reply = api.patch(f"{URL}shelves/", {"controlled": True, **values})
    assert (reply.status_code, list(Scheme.objects.values())) == (400, before)
    assert cause in reply.json()["detail"]


def test_a_slug_is_given_once_and_the_main_scheme_stays(api):
    assert "already has the short name “main”" in api.post(URL, {"slug": "Main", "name": "Other"}).json()["detail"]
    assert "cannot be removed" in api.delete(f"{URL}main/").json()["detail"]
    create_scheme("ddc")
    assert api.delete(f"{URL}ddc/").status_code == 204
    assert list(Scheme.objects.values_list("pk", flat=True)) == [MAIN]
