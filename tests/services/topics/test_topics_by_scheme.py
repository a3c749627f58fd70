import io

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from lxml import html

from library.formats.vocabularies import Concept, Vocabulary
from library.models import MAIN, Label, LabelChange, Placement, Scheme, Topic, Work
from library.services.base.errors import LibraryError
from library.services.documents import labels
from library.services.topics import topic_merging
from library.services.topics.topic_editing import save_topic
from library.services.topics.topic_tree import current_tree
from library.services.topics.vocabularies import apply_vocabulary, import_topics
from tests.samples import add, topic_names

pytestmark = pytest.mark.django_db

CLASSES = b"<urn:c:5>\tScience\t500\n<urn:c:53>\tPhysics\t530\n<urn:c:54>\tChemistry\t540\n"


def load(data=CLASSES, **options):
    return import_topics(io.BytesIO(data), "classes.tsv", **options)


@pytest.fixture
def ddc():
    load(scheme="ddc")
    return Scheme.objects.get(slug="ddc")


def classed(ddc, *names, text="Some text."):
    document = add(text=text, topics=["Physics"], language="en")
    return labels.confirm(document, [current_tree(ddc.pk).get(name) for name in names], None, scheme_id=ddc.pk)


def test_loading_makes_a_controlled_scheme_with_its_marc_field(ddc):
    assert (ddc.controlled, ddc.marc_field, len(current_tree(ddc.pk).topics)) == (True, "082", 3)
    assert (current_tree().topics, Scheme.objects.get(pk=MAIN).controlled) == ({}, False)
    assert (load(scheme="main").created, Scheme.objects.get(pk=MAIN).controlled) == (3, True)
    assert (load(scheme=" DDC").unchanged, Scheme.objects.count()) == (3, 2)


def test_loading_overrides_no_choice_and_leaves_the_field_of_a_main_scheme_in_use(ddc):
    save_topic(Topic(name="Own"))
    Scheme.objects.update(controlled=False, control_chosen=True)
    Scheme.objects.filter(slug="ddc").update(marc_field="084", marc_source="own")
    for slug in ("ddc", "main"):
        assert load(b"<http://dewey.info/class/9/>\tHistory\t900\n", scheme=slug).scheme_notes == []
    assert list(Scheme.objects.values_list("controlled", "marc_field")) == [(False, ""), (False, "084")]


def test_a_new_schemes_marc_field_is_reported_also_when_its_name_told_it():
    assert "Its MARC field is 082." in load(scheme="ddc").scheme_notes


def test_a_further_schemes_edition_does_not_go_into_the_main_one_unless_that_is_named(ddc):
    edition = CLASSES + b"<urn:c:55>\tGeology\t550\n"
    with pytest.raises(LibraryError, match="are in the scheme “ddc”"):
        load(edition)
    assert not current_tree().topics
    assert load(b"<urn:c:5>\tScience\n<urn:s:1>\tRice\n<urn:s:2>\tTea\n").created == 3
    assert load(edition, scheme="main").created == 3
    assert load(edition).unchanged == 4


def test_a_dry_run_and_a_file_without_a_good_line_make_no_scheme():
    summary = load(scheme="ddc", dry_run=True)
    assert (summary.created, summary.scheme_notes[0]) == (3, "“ddc” is a new scheme.")
    assert load(b"<urn:c:1>\t" + b"long " * 200, scheme="ddc").failed == 1
    with pytest.raises(LibraryError, match="two words"):
        load(scheme="two words")
    assert list(Scheme.objects.values_list("slug", "controlled")) == [("main", False)]
    assert not Topic.objects.exists()


def test_merging_relabels_placements_and_never_crosses_schemes(ddc):
    one, both = classed(ddc, "530"), classed(ddc, "530", "540", text="Another.")
    physics, chemistry = map(current_tree(ddc.pk).get, ("530", "540"))
    subject, revision = one.topics, one.revision
    with pytest.raises(LibraryError, match="different schemes"):
        topic_merging.merge(physics, subject[0])
    LabelChange.objects.all().delete()
    assert topic_merging.merge(physics, chemistry) == 2
    assert [document.placements.get().topics for document in (one, both)] == [[chemistry], [chemistry]]
    one.refresh_from_db()
    assert (one.topics, one.revision) == (subject, revision + 1)
    assert list(LabelChange.objects.values_list("scheme", "language")) == [(ddc.pk, "en")]


def test_retiring_sends_a_placement_to_review_and_writes_the_history_of_its_scheme(ddc):
    one, both = classed(ddc, "530"), classed(ddc, "530", "540", text="Another.")
    physics, chemistry = map(current_tree(ddc.pk).get, ("530", "540"))
    assert topic_merging.retire(physics) == 2
    assert list(Placement.objects.order_by("document").values_list("topics", "filing", "reason")) == [
        ([], "review", "retired_topic"),
        ([chemistry], "confirmed", ""),
    ]
    history = Label.objects.order_by("-id")[:2].values_list("document", "scheme", "topics")
    assert sorted(history) == [(one.pk, ddc.pk, []), (both.pk, ddc.pk, [chemistry])]
    one.refresh_from_db()
    assert (one.status, [work.document_id for work in Work.objects.filter(stage="filing")]) == ("archived", [one.pk])


def test_a_deprecated_concept_that_a_placement_has_is_kept(ddc):
    classed(ddc, "530")
    apply_vocabulary(Vocabulary([Concept(f"urn:c:{n}", deprecated=True) for n in (53, 54)]), scheme="ddc")
    assert [topic.name for topic in current_tree(ddc.pk).live_topics()] == ["Science", "Physics"]


def test_a_new_edition_files_the_records_whose_headings_it_brings(api):
    load()
    document = add(topics=["Optics"], language="en")
    assert document.topics == []
    edition = SimpleUploadedFile("classes.tsv", CLASSES + b"<urn:c:535>\tOptics\t535\n")
    reply = api.post("/api/v1/vocabulary/", {"file": edition}, format="multipart")
    assert reply.json()["scheme_notes"] == ["Unknown headings that now have a topic: 1."]
    assert topic_names(document) == ["Optics"]


def test_the_commands_take_a_scheme(tmp_path):
    (tmp_path / "classes.tsv").write_bytes(CLASSES)
    call_command("import_topics", tmp_path / "classes.tsv", scheme="ddc", scheme_name="Dewey", stdout=io.StringIO())
    assert Scheme.objects.get(slug="ddc").name == "Dewey"
    for slug, count in (("ddc", 3), (None, 0)):
        call_command("export_topics", tmp_path / "out.ttl", scheme=slug, stdout=io.StringIO())
        assert (tmp_path / "out.ttl").read_text().count("skos:prefLabel") == count
    with pytest.raises(CommandError, match="no scheme “dcc”"):
        call_command("export_topics", tmp_path / "out.ttl", scheme="dcc")


def test_the_api_lists_adds_and_keeps_topics_in_their_schemes(api, ddc):
    def names(**query):
        return [topic["name"] for topic in api.get("/api/v1/topics/", query).json()["results"]]

    science, own = current_tree(ddc.pk).get("500"), api.post("/api/v1/topics/", {"name": "Science"}).json()
    made = [
        api.post("/api/v1/topics/", {"name": "Art", "scheme": "ddc"}),
        api.post("/api/v1/topics/?scheme=ddc", {"name": "Law"}),
        api.post("/api/v1/topics/", {"name": "Optics", "parent": science}),
    ]
    assert (own["scheme"], [reply.json()["scheme"] for reply in made]) == ("main", ["ddc"] * 3)
    assert (names(), len(names(scheme="ddc")), names(parent=science)) == (["Science"], 6, ["Optics"])
    assert api.patch(f"/api/v1/topics/{science}/", {"name": "Sciences"}).json()["path"] == "Sciences"
    for change in ({"scheme": "main"}, {"parent": own["id"]}):
        refusal = api.patch(f"/api/v1/topics/{science}/", change)
        assert (refusal.status_code, "another scheme" in refusal.text) == (400, True)
    assert api.get("/api/v1/topics/?scheme=dcc").status_code == 400


def test_only_an_administrator_makes_a_scheme_by_loading(api, client):
    def send(client, address, **form):
        return client.post(address, {"file": SimpleUploadedFile("classes.tsv", CLASSES), **form}, format="multipart")

    assert send(api, "/api/v1/vocabulary/?scheme=ddc").json()["created"] == 3
    assert b"".join(api.get("/api/v1/vocabulary/?scheme=ddc").streaming_content).count(b"skos:prefLabel") == 3
    librarian = User.objects.create_user("librarian", is_staff=True)
    api.credentials()
    api.force_authenticate(librarian)
    assert send(api, "/api/v1/vocabulary/", scheme="ddc").json()["unchanged"] == 3
    assert send(api, "/api/v1/vocabulary/", scheme="udc").status_code == 403
    client.force_login(librarian)
    assert "new_scheme" not in client.get("/admin/topics/vocabulary/").text
    assert "Only an administrator" in send(client, "/admin/topics/vocabulary/", new_scheme="UDC").text
    assert Scheme.objects.count() == 2


def test_after_a_dry_run_the_form_still_names_the_new_scheme(admin_client):
    form = {"file": SimpleUploadedFile("classes.tsv", CLASSES), "new_scheme": "Dewey", "dry_run": "on"}
    page = html.fromstring(admin_client.post("/admin/topics/vocabulary/", form, follow=True).text)
    assert (page.xpath("//input[@name='new_scheme']/@value"), Scheme.objects.count()) == (["Dewey"], 1)


def test_the_pages_stay_in_the_scheme(admin_client):
    def links(address):
        return html.fromstring(admin_client.get(address).text).xpath("//main//a/@href")

    assert not [link for link in links("/admin/topics/") if "scheme=" in link]
    form = {"file": SimpleUploadedFile("classes.tsv", CLASSES), "new_scheme": "Sınıflama Düzeni"}
    assert "scheme=siniflama-duzeni" in admin_client.post("/admin/topics/vocabulary/", form).url
    scheme = Scheme.objects.get(name="Sınıflama Düzeni")
    page = f"/admin/topics/{current_tree(scheme.pk).get('530')}/"
    listing, adding = scheme.address("/admin/topics/"), scheme.address("/admin/topics/add/")
    assert {page, adding} <= set(links(listing))
    assert (page in links(f"{listing}&q=phy"), page in links("/admin/topics/")) == (True, False)
    assert listing in links(page)
    admin_client.post(adding, {"name": "Art", "typed-parent@siniflama-duzeni": "500"})
    assert current_tree(scheme.pk).path(Topic.objects.get(name="Art").pk) == "Science > Art"
    assert admin_client.post(f"{page}retire/").url == listing
