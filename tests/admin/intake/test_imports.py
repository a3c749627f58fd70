import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from library.models import Document, Import, Job
from tests.importing import lines, numbered, run_import, work
from tests.samples import add, topic_names

pytestmark = pytest.mark.django_db


def send(client, content, **fields):
    return client.post(reverse("admin:imports"), {"file": SimpleUploadedFile("<b>a.csv", content), **fields})


def test_a_collection_is_tried_then_imported_then_undone(admin_client):
    trial = send(admin_client, b"Eser\nA title\n", dry_run="").url
    work()
    assert "Import it now" in admin_client.get(trial).text
    assert not Document.objects.exists()
    real = admin_client.post(trial, {"action": "for_real", "column_0": "title"}).url
    work()
    page = admin_client.get(real).text
    assert ("A title" in page, "<b>a.csv" in page) == (True, False)
    admin_client.post(real, {"action": "undo"})
    work()
    assert "Moved to the bin: 1." in admin_client.get(real).text


def test_a_button_that_was_already_pressed_in_another_tab_does_nothing_more(admin_client):
    trial = send(admin_client, b"title\nA title\n", dry_run="").url
    work()
    real = [admin_client.post(trial, {"action": "for_real", "column_0": "title"}).url for _tab in range(2)]
    assert real == [reverse("admin:import", args=[Import.objects.get(dry_run=False).pk])] * 2
    assert "Nothing in the library was changed" not in admin_client.get(trial).text
    work()
    for action in ("resume", "stop", "undo", "undo"):
        assert list(admin_client.post(real[0], {"action": action}, follow=True).context["messages"]) == []
    assert Job.objects.filter(kind="undo_import").count() == 1


def test_a_real_import_that_knew_no_heading_is_read_again_without_sending_the_file(admin_client):
    page = send(admin_client, "Kitap;Alan\nSu, toprak, hava;Tarım\nAy;Gök\n".encode()).url
    work()
    assert "(found: “Kitap”, “Alan”)" in admin_client.get(page).text
    refused = admin_client.post(page, {"action": "for_real", "column_0": "id", "column_1": "id"})
    assert ("only one can be" in refused.text, Import.objects.count()) == (True, 1)
    admin_client.post(page, {"action": "for_real", "column_0": "title", "column_1": "topics"})
    work()
    assert {document.title: topic_names(document) for document in Document.objects.all()} == {
        "Su, toprak, hava": ["Tarım"],
        "Ay": ["Gök"],
    }


def test_rows_that_need_a_look_come_first_and_the_rest_are_paged(admin_client, queries_of):
    small = reverse("admin:import", args=[run_import("a.jsonl", lines(*numbered(2))).pk])
    large = reverse("admin:import", args=[run_import("a.jsonl", lines(*numbered(60), {})).pk])
    assert [row.number for row, *_ in admin_client.get(large).context["rows"]] == [61]
    assert [row.number for row, *_ in admin_client.get(large + "?rows=all&page=2").context["rows"]] == [*range(51, 62)]
    assert queries_of(large + "?rows=all") == queries_of(small)
    assert len(admin_client.get(large + "report/").getvalue().splitlines()) == 62


def test_the_export_page_counts_and_downloads_what_its_filters_choose(admin_client):
    run_import("a.jsonl", lines(*numbered(2), {"title": "Filed", "topics": ["Art"]}))
    url = reverse("admin:export") + "?filing=confirmed&format=csv"
    assert "Download 1 document" in admin_client.get(url).text
    assert len(admin_client.get(url + "&download=1").getvalue().splitlines()) == 2


def test_a_marc_download_is_whole_or_is_refused_naming_the_record_that_does_not_fit(admin_client, api):
    add(id="small", title="Fits")
    url = reverse("admin:export") + "?format=marc21&download=1"
    reply = admin_client.get(url)
    assert reply.getvalue().count(b"\x1d") == 1
    assert reply["Content-Disposition"].endswith('.mrc"')

    add(id="big", title="Too long", abstract="word " * 30_000)
    for reply in (admin_client.get(url), api.get("/api/v1/export/?format=marc21")):
        assert reply.status_code == 400
        assert "Left out (1): “big”" in reply.content.decode()
