import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from library.models import Document, Import
from tests.importing import lines, numbered, run_import, work
from tests.samples import add

pytestmark = pytest.mark.django_db


def send(client, content, **fields):
    return client.post(reverse("admin:imports"), {"file": SimpleUploadedFile("<b>a.csv", content), **fields})


def test_a_collection_is_tried_then_imported_then_undone(admin_client):
    trial = send(admin_client, b"Eser\nA title\n", columns="Eser=title", dry_run="").url
    work()
    assert "Import it now" in admin_client.get(trial).text
    assert not Document.objects.exists()
    real = admin_client.post(trial, {"action": "for_real"}).url
    work()
    page = admin_client.get(real).text
    assert ("A title" in page, "<b>a.csv" in page) == (True, False)
    admin_client.post(real, {"action": "undo"})
    work()
    assert "Moved to the bin: 1." in admin_client.get(real).text


@pytest.mark.parametrize(("fields", "cause"), [({"columns": "Eser"}, "COLUMN=FIELD"), ({"encoding": "x"}, "no known")])
def test_a_bad_option_is_explained_on_the_form(admin_client, fields, cause):
    assert cause in send(admin_client, b"title\na", **fields).text
    assert not Import.objects.exists()


def test_rows_that_need_a_look_come_first_and_the_rest_are_paged(admin_client, queries_of):
    small = reverse("admin:import", args=[run_import("a.jsonl", lines(*numbered(2))).pk])
    large = reverse("admin:import", args=[run_import("a.jsonl", lines(*numbered(60), {})).pk])
    assert [row.number for row, _ in admin_client.get(large).context["rows"]] == [61]
    assert [row.number for row, _ in admin_client.get(large + "?rows=all&page=2").context["rows"]] == [*range(51, 62)]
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
