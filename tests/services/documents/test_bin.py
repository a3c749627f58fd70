import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from library.models import Document, Job, Topic
from library.services.base import jobs
from library.services.documents import bin, editing, keyword_profiles, keywords, labels, near_duplicates
from library.services.files import originals, stored_files
from library.services.review.review_queue import all_queues
from library.services.search import search_segments
from library.services.topics.topic_merging import merge
from library.services.training import training_jobs
from tests.importing import run_import, work, zipped
from tests.samples import add, demo_records, file_everything, trained_library

pytestmark = pytest.mark.django_db


def settle():
    file_everything()
    while near_duplicates.flag_next_batch() or keywords.find_pending_keywords():
        pass


def only(document):
    return Document.objects.filter(pk=document.pk)


def test_a_document_in_the_bin_takes_part_in_nothing_until_it_is_restored(api):
    trained_library()
    first = demo_records()[0]
    document = Document.objects.get(title=first["title"])
    twin, topics = add(text=first["text"], id="twin"), list(Topic.objects.all())

    def places():
        settle()
        similar = api.get(f"/api/v1/documents/{twin.pk}/").json()["suggestion"]["similar"]
        found = api.get("/api/v1/documents/", {"q": first["title"]}).json()["results"]
        return {
            "search": document.pk in [item["id"] for item in found],
            "training": document.pk in [example.key for example in training_jobs.confirmed_examples("en")],
            "profiles": sum(keyword_profiles.profile_of(topic, "en").documents for topic in topics) == 80,
            "export": first["title"].encode() in api.get("/api/v1/export/").getvalue(),
            "similar": document.pk in [item["id"] for item in similar],
            "near-duplicates": near_duplicates.flagged(only(twin)).exists(),
        }

    assert all(places().values())
    assert api.delete(f"/api/v1/documents/{document.pk}/").status_code == 204
    assert not any(places().values())
    assert api.get("/api/v1/documents/?status=trashed").json()["count"] == 1
    assert api.post(f"/api/v1/documents/{document.pk}/restore/").json()["status"] == "archived"
    assert all(places().values())


def test_a_document_in_the_bin_leaves_the_review_queues():
    def waiting():
        return sum(queue.count() + queue.documents().count() for queue in all_queues().values())

    document = add(text="A text that waits for review.")
    assert waiting() == 2
    bin.trash(only(document))
    assert waiting() == 0


def tables_with(word):
    while search_segments.merge_next():  # as a worker does within seconds
        pass
    with connection.cursor() as cursor:
        for model in apps.get_app_config("library").get_models():
            cursor.execute(f"SELECT FROM {model._meta.db_table} t WHERE t::text ILIKE %s", [f"%{word}%"])
            if cursor.rowcount:
                yield model.__name__


def test_purging_leaves_no_word_of_a_document_and_no_file(api, django_capture_on_commit_callbacks):
    run_import("box.zip", zipped({"zebra.txt": "The zebra grazes on the plain with the other zebras."}))
    document = editing.edit(Document.objects.get(), {"title": "Zebra crossing"}, None)
    editing.edit(document, {"title": "Stripes"}, None)
    settle()
    assert {"Document", "Content", "Version", "ImportRow", "Keywords"} <= set(tables_with("zebra"))
    assert api.post(f"/api/v1/documents/{document.pk}/purge/").status_code == 409

    bin.trash(only(document))
    originals.discard_unused()  # the imported ZIP file
    with django_capture_on_commit_callbacks(execute=True):
        assert api.post(f"/api/v1/documents/{document.pk}/purge/").status_code == 204
    connection.check_constraints()
    assert list(tables_with("zebra")) == []
    assert list(stored_files.present()) == []


def test_purging_keeps_a_file_that_another_document_has():
    first, second = (
        add(id=key, file=("a.txt", b"One file with two ids, and enough words to compare.")) for key in "12"
    )
    settle()
    bin.trash(only(first))
    assert bin.purge(Document.objects.all()) == 1
    originals.discard_unused()
    second.refresh_from_db()
    assert (second.similar_to, second.similarity) == (None, None)
    assert list(stored_files.present()) == [second.original.path]


def test_emptying_the_bin_spares_what_came_after_the_page_was_shown(admin_client):
    seen, later = add(text="Seen."), add(text="Later.")
    bin.trash(only(seen))
    shown = timezone.now()
    bin.trash(only(later))
    admin_client.post("/admin/bin/empty/", {"until": shown.isoformat()})
    work()
    assert list(Document.objects.all()) == [later]


def test_a_list_goes_to_the_bin_and_comes_back_through_the_pages(admin_client):
    river, _hill = add(text="The river floods."), add(text="The hill stands.")
    admin_client.post("/admin/documents/trash/")
    assert not bin.contents().exists()
    admin_client.post("/admin/documents/trash/?q=river")
    assert list(admin_client.get("/admin/bin/").context["rows"]) == [river]
    admin_client.post("/admin/bin/restore/", {"documents": [river.pk]})
    assert Document.objects.live().count() == 2


def test_many_documents_go_to_the_bin_and_come_back_as_jobs_that_spare_later_ones(admin_client, monkeypatch):
    monkeypatch.setattr(bin, "AT_ONCE", 2)
    monkeypatch.setattr(bin, "BATCH", 2)
    rivers, hill = [add(text=f"The river floods {number}.") for number in range(5)], add(text="The hill stands.")
    page = admin_client.post("/admin/documents/trash/?q=river", follow=True)
    assert "Moving documents to the bin" in page.text
    assert "The bin is empty" not in page.text
    later = add(text="The river dries.")
    work()
    assert list(bin.contents().order_by("id")) == rivers

    page = admin_client.post("/admin/bin/restore/", {"all": ""}, follow=True)
    assert "Restoring from the bin" in page.text
    bin.trash(only(hill))
    work()
    assert list(Document.objects.live().order_by("id")) == [*rivers, later]


def test_a_job_bins_what_was_listed_even_if_the_filter_means_more_by_then(admin_client, monkeypatch):
    monkeypatch.setattr(bin, "AT_ONCE", 2)
    hill = add(text="The hill stands.", topics=["Land"])
    rivers = [add(text=f"The river floods {number}.", topics=["Water"]) for number in range(9)]
    admin_client.post(f"/admin/documents/trash/?topic_id={rivers[0].topics[0]}")
    merge(rivers[0].topics[0], hill.topics[0])
    work()
    assert list(bin.contents().order_by("id")) == rivers


def test_a_job_that_lost_its_worker_counts_what_that_worker_did_too(monkeypatch):
    monkeypatch.setattr(bin, "BATCH", 2)
    for number in range(5):
        add(text=f"The river floods {number}.")

    def die(share, step):
        if share:
            raise SystemExit

    for request, result in (
        (lambda: bin.request_trashing(None, Document.objects.all()), {"trashed": 5}),
        (lambda: bin.request_restoring(None), {"restored": 5}),
    ):
        job = request()
        with pytest.raises(SystemExit):
            jobs.run(job, die)
        assert jobs.run(Job.objects.get(pk=job.pk)).result == result


@pytest.mark.parametrize("meanwhile", ["nothing", "another topic", "another title"])
def test_a_reader_sees_no_keyword_of_a_binned_document_though_profiles_are_remembered(
    client, django_user_model, meanwhile, monkeypatch
):
    add(title="Comets and planets", text="A comet passes the planet.", topics=["Sky"], language="en")
    law = add(title="Courts", text="The court hears a case.", topics=["Law"], language="en")
    secrets = [add(title="Zebra comet", text=f"A comet, {n} times.", topics=["Sky"], language="en") for n in range(2)]
    settle()
    sky = secrets[0].topics[0]
    client.force_login(django_user_model.objects.create_user("reader"))

    monkeypatch.setattr(keyword_profiles, "DOCUMENTS_A_SECOND", 0.001)  # as long as a large library remembers them

    def seen():
        pages = ["/api/v1/topics/", f"/admin/topics/{sky}/", "/admin/", "/admin/documents/", "/api/v1/documents/"]
        return {page for page in pages if "zebra" in client.get(page, follow=True).text.lower()}

    assert {"/api/v1/topics/", f"/admin/topics/{sky}/"} <= seen()
    for document in secrets:
        if meanwhile == "another topic":
            labels.confirm(document, law.topics, None)
        elif meanwhile == "another title":
            editing.edit(document, {"title": "Stripes"}, None)
            file_everything()
            keywords.find_pending_keywords()
        bin.trash(only(document))
    assert seen() == set()


def test_purging_takes_its_name_from_its_import_and_lets_go_of_a_collection_that_holds_it():
    run_import("zebra.txt", b"The zebra grazes on the plain with the other zebras.")
    run_import("list.jsonl", b'{"text": "Zebra stripes."}\n{"text": "A lion."}\n{broken\n')
    assert {"Import", "AuditEntry"} <= set(tables_with("zebra"))
    documents = Document.objects.filter(content__text__icontains="zebra")
    bin.trash(documents)
    assert bin.purge(documents) == 2
    originals.discard_unused()
    assert (list(tables_with("zebra")), list(stored_files.present())) == ([], [])
    assert list(tables_with("list.jsonl"))
