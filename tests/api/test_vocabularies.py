import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from rest_framework.test import APIClient

from library.models import Topic

URL = "/api/v1/vocabulary/"
LIST = "<urn:x:1>\tIşık\t535\nnot a URI\tSes\n"


def upload(api, name, text, **fields):
    return api.post(URL, {"file": SimpleUploadedFile(name, text.encode()), **fields}, format="multipart")


def test_a_vocabulary_goes_in_and_comes_out_as_skos(api):
    assert upload(api, "v.tsv", LIST, dry_run=True).json()["created"] == 1
    assert not Topic.objects.exists()
    summary = upload(api, "v.tsv", LIST, language="tr").json()
    assert (summary["created"], summary["failed"], summary["errors"][0]["row"]) == (1, 1, 2)
    assert '"Işık"@tr' in api.get(URL, HTTP_ACCEPT="text/turtle").getvalue().decode()
    assert api.get(URL, {"syntax": "rdfxml"})["Content-Type"] == "application/rdf+xml"


def test_a_bad_request_is_refused_with_its_cause(api):
    assert "Turtle" in upload(api, "v.ttl", "no good").json()["detail"]
    assert "not a known language" in upload(api, "v.tsv", LIST, language="Klingonese").json()["detail"]
    assert api.get(URL, {"syntax": "pdf"}).status_code == api.post(URL, {}, format="multipart").status_code == 400


def test_it_needs_an_account(db):
    assert APIClient().get(URL).status_code == upload(APIClient(), "v.tsv", LIST).status_code == 401


def test_the_commands_do_the_same_and_fail_if_a_row_did(db, tmp_path, capsys):
    (tmp_path / "v.tsv").write_text(LIST)
    with pytest.raises(CommandError, match="1 of the concepts"):
        call_command("import_topics", tmp_path / "v.tsv", "--language", "tr", "--json")
    assert json.loads(capsys.readouterr().out)["created"] == 1
    call_command("export_topics", tmp_path / "v.rdf")
    call_command("import_topics", tmp_path / "v.rdf")
    assert "0 created, 0 updated, 1 unchanged" in capsys.readouterr().out
    with pytest.raises(CommandError, match="No such file"):
        call_command("import_topics", tmp_path / "absent.ttl")
