import pytest
from django.core.files.storage import default_storage

from library.machine.broker import Queue
from library.models import MAIN, Document, Job, Placement, Scheme, Topic, TrainedModel
from library.services.base import jobs
from library.services.documents import bin, document_counts, labels
from library.services.promise import scheme_editing
from library.services.topics.schemes import create_scheme, main_scheme
from library.services.topics.topic_editing import save_topic
from tests.admin.forms import opened
from tests.samples import add, demo_records, file_everything, take, train

pytestmark = pytest.mark.django_db
URL = "/admin/schemes/"


def place_documents():
    while jobs.run_next_job(Queue.JOBS):
        pass
    file_everything()


def test_adding_a_scheme_puts_the_page_in_the_sidebar_and_places_the_documents(admin_client):
    document = add()
    assert f'href="{URL}"' not in admin_client.get("/admin/").text
    form = opened(admin_client, URL, "slug") | {"name": "Document types", "slug": "Types", "target_precision": 90}

    assert admin_client.post(URL, form).url == "/admin/topics/?scheme=types"
    scheme = Scheme.objects.get(slug="types")
    assert (scheme.name, scheme.target_precision, scheme.marc_field) == ("Document types", 0.9, "655")
    assert (scheme.controlled, scheme.control_chosen) == (False, False)
    assert f'href="{URL}"' in admin_client.get("/admin/").text
    assert "Added a scheme" in admin_client.get("/admin/audit/", {"action": "add_scheme"}).text
    place_documents()
    assert Placement.objects.values_list("document", "filing").get() == (document.pk, "review")


def test_a_refused_scheme_keeps_what_was_typed(admin_client):
    form = opened(admin_client, URL, "slug") | {"name": "Regensburg", "slug": "main"}
    page = admin_client.post(URL, form).text
    assert ("already has the short name" in page, 'value="Regensburg"' in page) == (True, True)


def test_two_peoples_changes_of_a_scheme_are_both_kept(admin_client):
    address = f"{URL}{create_scheme('shelves').pk}/"
    form = opened(admin_client, address, "shown")
    admin_client.post(address, form | {"controlled": "on"})
    reply = admin_client.post(address, form | {"marc_field": "084", "marc_source": "$2 RVK"})
    assert "Somebody else changed this" in reply.text

    admin_client.post(address, reply.context["form"].data)
    stored = Scheme.objects.values_list("controlled", "control_chosen", "marc_field", "marc_source").get(slug="shelves")
    assert stored == (True, True, "084", "rvk")


def test_saving_in_another_language_does_not_rename_the_main_scheme(admin_client):
    admin_client.cookies["django_language"] = "tr"
    form = opened(admin_client, address := f"{URL}{MAIN}/", "shown")
    assert form["name"] == ["Konular"]
    admin_client.post(address, form | {"chosen_kind": "subjects"})
    assert Scheme.objects.values_list("name", "chosen_kind", "control_chosen").get() == ("Topics", "subjects", False)


def test_the_settings_close_and_open_a_librarys_only_list_of_topics(admin_client):
    for controlled in (True, False):
        admin_client.post(f"{URL}{MAIN}/control/", opened(admin_client, "/admin/settings/", "controlled"))
        assert (main_scheme().controlled, main_scheme().control_chosen) == (controlled, True)


def test_a_scheme_without_labels_goes_with_all_that_is_its_own(
    admin_client, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(scheme_editing, "BATCH", 30)
    take(*demo_records())
    scheme, other = create_scheme("mistake"), create_scheme("other")
    broader = save_topic(Topic(scheme=scheme, name="Space", seed_words={"en": ["planet", "star", "orbit"]}))
    save_topic(Topic(scheme=scheme, parent=broader, name="Farming", seed_words={"en": ["soil", "crop", "wheat"]}))
    place_documents()
    file = train(scheme_id=scheme.pk).file
    file_everything()
    assert Placement.objects.filter(scheme=scheme).exclude(model=None).exists()
    waiting, before = jobs.submit("train", {"scheme_id": scheme.pk}), list(Document.objects.order_by("id").values())

    with django_capture_on_commit_callbacks(execute=True):
        assert "was removed" in admin_client.post(f"{URL}{scheme.pk}/remove/", follow=True).text

    assert [model.objects.filter(scheme=scheme).count() for model in (Placement, Topic, TrainedModel)] == [0, 0, 0]
    assert (document_counts.count(scheme.pk, filing="review"), document_counts.count()) == (0, 80)
    assert not default_storage.exists(file)
    assert Job.objects.get(pk=waiting.pk).status == "cancelled"
    assert document_counts.count(other.pk, filing="review") == 80
    assert list(Document.objects.order_by("id").values()) == before


def test_a_scheme_stays_if_even_a_document_in_the_bin_has_a_label_in_it(admin_client):
    scheme, document = create_scheme("shelves"), add()
    topic = save_topic(Topic(scheme=scheme, name="A"))
    labels.confirm(document, [topic.pk], None, scheme_id=scheme.pk)
    bin.trash(Document.objects.all())

    assert "cannot be removed" in admin_client.post(f"{URL}{scheme.pk}/remove/", follow=True).text
    assert Placement.objects.get().topics == [topic.pk]


def test_unknown_headings_are_shown_on_the_dashboard_and_keep_their_scheme(admin_client):
    scheme = create_scheme("shelves", controlled=True)
    take({"text": "A text.", "schemes": {"shelves": ["Top shlef"]}})

    assert "Unknown headings" not in admin_client.get("/admin/").text
    assert "/admin/imports/headings/?scheme=shelves" in admin_client.get("/admin/?scheme=shelves").text
    assert "cannot be removed" in admin_client.post(f"{URL}{scheme.pk}/remove/", follow=True).text


def test_a_label_that_comes_during_the_removal_saves_the_scheme(admin_client, monkeypatch):
    scheme = create_scheme("shelves")
    first, _second = add(text="One."), add(text="Two.")
    topic, remove_the_rest = save_topic(Topic(scheme=scheme, name="A")), scheme_editing._remove_the_rest

    def after_a_label(scheme):
        labels.confirm(first, [topic.pk], None, scheme_id=scheme.pk)
        remove_the_rest(scheme)

    monkeypatch.setattr(scheme_editing, "_remove_the_rest", after_a_label)
    assert "cannot be removed" in admin_client.post(f"{URL}{scheme.pk}/remove/", follow=True).text
    place_documents()
    assert list(Placement.objects.order_by("document").values_list("filing", flat=True)) == ["confirmed", "review"]
