import gzip
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from library.api import imports
from library.models import Document, Import
from tests.importing import lines, numbered, work, zipped
from tests.samples import topic_names

URL = "/api/v1/imports/"


def finished(api, reply):
    assert reply.status_code == 202, reply.content
    work()
    return api.get(f"{URL}{reply.json()['id']}/").json()


def post_json(api, body, query=""):
    return api.post(URL + query, body, content_type="application/json")


def post_file(api, name, content, **fields):
    return api.post(URL, {"file": SimpleUploadedFile(name, content), **fields}, format="multipart")


@pytest.mark.parametrize("checked", [1_000_000, 0], ids=["held", "streamed"])
def test_a_json_list_is_imported_and_its_bad_rows_are_named(api, monkeypatch, checked):
    monkeypatch.setattr(imports, "CHECKED_BYTES", checked)
    reply = post_json(api, json.dumps([*numbered(2), {"id": "empty"}, 7]))
    assert reply.json()["status"] == "pending"
    done = finished(api, reply)
    assert [done[key] for key in ("status", "progress", "created", "failed")] == ["done", 1, 2, 2]
    assert [error["row"] for error in done["errors"]] == [3, 4]
    report = api.get(f"{URL}{done['id']}/report/", HTTP_ACCEPT="text/csv").getvalue().decode()
    assert len(report.splitlines()) == 5


def test_options_come_in_the_form_or_the_address(api):
    table = zipped({"Art/a.csv": "Eser;Not\nA title;x\n"})
    finished(api, post_file(api, "c.zip", table, topics_from_folders="true", column=["Eser=title", "Not=abstract"]))
    document = Document.objects.get()
    assert (document.title, document.abstract, topic_names(document)) == ("A title", "x", ["Art"])
    assert finished(api, post_json(api, json.dumps(numbered(2)), "?dry_run=true"))["created"] == 2
    assert Document.objects.count() == 1


def test_an_uploaded_list_reaches_no_file_of_the_server(api):
    held = finished(api, post_file(api, "a.jsonl", b"{kept because it fails"))
    sha256 = Import.objects.get(pk=held["id"]).original_id
    table = f"title,file\na,{sha256}\nb,../{sha256[:2]}/{sha256}\n".encode()
    assert finished(api, post_file(api, "a.csv", table))["failed"] == 2
    assert api.get(f"{URL}{held['id']}/original/").getvalue() == b"{kept because it fails"


@pytest.mark.parametrize(
    ("body", "query"),
    [
        ("", ""),
        ("[]", ""),
        ("{}", ""),
        ("[{", ""),
        ("[1]", "?column=x"),
        ("[1]", "?column=x=y"),
        ("[1]", "?update=maybe"),
    ],
)
def test_a_bad_request_is_refused_and_stores_nothing(api, body, query):
    assert post_json(api, body, query).status_code in (400, 415)
    assert not Import.objects.exists()


def test_an_upload_past_the_limit_is_refused(api, monkeypatch):
    monkeypatch.setenv("CLASSMARK_MAX_UNPACKED_SIZE", "1KB")
    assert post_file(api, "a.jsonl", lines(*numbered(99))).status_code == 413


def test_an_import_is_stopped_resumed_and_undone(api):
    url = f"{URL}{post_file(api, 'a.jsonl.gz', gzip.compress(lines(*numbered(2)))).json()['id']}/"
    assert api.post(url + "stop/").json()["status"] == "failed"
    assert finished(api, api.post(url + "resume/"))["created"] == 2
    assert finished(api, api.post(url + "undo/"))["undone_at"]
    assert (api.post(url + "undo/").status_code, Document.objects.live().count()) == (400, 0)


def test_an_export_takes_the_filters_of_the_list(api):
    finished(api, post_json(api, json.dumps([{"title": "a", "topics": ["Art"]}, {"title": "b"}])))
    reply = api.get("/api/v1/export/?topic=Art")
    assert [json.loads(line)["title"] for line in reply.getvalue().splitlines()] == ["a"]
    assert api.get("/api/v1/export/?format=csv")["Content-Disposition"].endswith('.csv"')
    assert [api.get(f"/api/v1/export/?{query}").status_code for query in ("format=pdf", "status=x")] == [400, 400]


@pytest.mark.parametrize("path", ["imports/", "imports/1/", "imports/1/report/", "imports/1/original/", "export/"])
def test_every_address_needs_an_account(client, db, path):
    assert client.get(f"/api/v1/{path}").status_code == 401
