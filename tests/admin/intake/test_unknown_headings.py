import pytest

from library.models import MAIN, Scheme, Topic
from library.models.imports import UnknownHeading
from library.services.topics.schemes import create_scheme
from library.services.topics.topic_editing import save_topic
from tests.importing import finish, labels_in, lines, run_import, table, upload

pytestmark = pytest.mark.django_db

LIST = "/admin/imports/headings/"


@pytest.fixture
def imported():
    scheme = create_scheme("gnd", "GND")
    save_topic(Topic(name="Physics", scheme=scheme))
    Scheme.objects.exclude(pk=MAIN).update(controlled=True)
    return run_import("a.jsonl", lines({"title": "One", "gnd": ["Fysics"]}, {"title": "Two", "gnd": ["<b>Zoo</b>"]}))


def address_of(name):
    return f"{LIST}{UnknownHeading.objects.get(name=name).key}/"


def test_an_imports_page_tells_of_its_encoding_columns_and_headings(admin_client, imported):
    shown = admin_client.get(f"/admin/imports/{imported.pk}/").text
    assert "Read as utf-8" in shown
    assert "The column “gnd” was read as topics of the scheme “GND”." in shown
    assert address_of("Fysics") in shown
    assert "Unknown headings (GND): 2" in admin_client.get("/admin/imports/").text


def test_a_heading_is_mapped_by_a_name_that_was_typed_and_a_second_click_changes_nothing(admin_client, imported):
    assert "&lt;b&gt;Zoo" in admin_client.get(f"{LIST}?scheme=gnd").text
    assert "Fysics" not in admin_client.get(LIST).text
    address, sent = f"{address_of('Fysics')}?scheme=gnd", {"action": "map", "typed-topic@gnd": "physics"}
    assert "One" in admin_client.get(address).text
    reply = admin_client.post(address, sent, follow=True)
    assert reply.redirect_chain[-1][0] == f"{LIST}?scheme=gnd"
    assert "Documents that were given the topic: 1." in reply.text
    assert "No record has this unknown heading any more" in admin_client.post(address, sent, follow=True).text
    assert labels_in("gnd") == [["Physics"], []]
    assert "Fysics" in admin_client.get(f"{LIST}?scheme=gnd&state=mapped").text


def test_another_schemes_topic_is_refused(admin_client, imported):
    reply = admin_client.post(
        address_of("Fysics"), {"action": "map", "topic": save_topic(Topic(name="Art")).pk}, follow=True
    )
    assert "does not exist" in reply.text
    assert labels_in("gnd") == [[], []]


def test_the_drop_down_maps_a_column_to_a_scheme(admin_client):
    create_scheme("type", "Document types")
    trial = upload("a.csv", table(["title", "Tür", "Biçim"], ["One", "Book", "Map"]), dry_run=True)
    type(trial).objects.update(keep_until=None)
    address = f"/admin/imports/{finish(trial).pk}/"
    assert '<option value="scheme:type">Topics: Document types</option>' in admin_client.get(address).text
    chosen = {"column_0": "title", "column_1": "scheme:type", "column_2": "scheme:type"}
    admin_client.post(address, {"action": "for_real", **chosen})
    finish(trial)
    assert labels_in("type") == [["Book", "Map"]]
