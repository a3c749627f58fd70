"""The server's side of a name that was typed into a picker."""

import pytest

from library.models import Topic
from library.services.topics.schemes import create_scheme
from library.services.topics.topic_tree import current_tree
from tests.samples import add, topic_names


@pytest.fixture
def document(db):
    add(text="Other topics.", topics=["Earth", "Physics > Theory", "Music > Theory"], language="en")
    return add(text="A poem.", topics=["Şiir"], language="tr")


@pytest.mark.parametrize(
    ("typed", "ticked", "message", "topics"),
    [
        (" EARTH ", ["Şiir"], "were saved", ["Earth"]),
        ("Ear", ["Şiir"], "There is no topic “Ear”", ["Şiir"]),
        ("Theory", ["Şiir"], "can mean several topics", ["Şiir"]),
        ("Earth", ["Şiir", "Music"], "typed but not picked", ["Şiir"]),
        ("", ["Music"], "were saved", ["Music"]),
    ],
)
def test_a_typed_name_is_used_or_refused_without_any_script(admin_client, document, typed, ticked, message, topics):
    form = {"revision": document.revision, "topics": list(map(current_tree().get, ticked)), "typed-topics": typed}
    assert message in admin_client.post(f"/admin/documents/{document.pk}/topics/", form, follow=True).text
    assert topic_names(document) == topics


@pytest.mark.parametrize(
    ("typed", "first", "is_new", "unsure"),
    [
        ("earth", "Earth", False, False),
        ("ear", "Earth", True, False),
        ("art", "Earth", True, True),
        ("siir", "Şiir", True, False),
        ("theory", "Theory", False, True),
        ("Music > Theory", "Theory", False, False),
    ],
)
def test_the_picker_is_told_how_surely_a_text_means_its_first_offer(
    admin_client, document, typed, first, is_new, unsure
):
    found = admin_client.get("/admin/topic-picker/", {"q": typed}).json()
    assert (found["topics"][0]["name"], bool(found["new"]), "unsure" in found) == (first, is_new, unsure)


def test_a_picker_offers_and_adds_only_the_topics_of_its_scheme(admin_client, document):
    kinds = create_scheme("type")
    made = admin_client.post("/admin/topic-picker/?scheme=type", {"name": "Early print"}).json()
    assert Topic.objects.get(pk=made["id"]).scheme == kinds

    def offered(**scheme):
        found = admin_client.get("/admin/topic-picker/", {"q": "ear", **scheme}).json()
        return [topic["name"] for topic in found["topics"]]

    assert (offered(), offered(scheme="type")) == (["Earth"], ["Early print"])
