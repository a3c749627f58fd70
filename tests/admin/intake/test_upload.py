import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags

from library.machine.broker import Queue
from library.models import Document, Import
from library.services.base import jobs
from tests.placing import guess, three_schemes
from tests.samples import add, demo_records, file_everything, topic_names, trained_library

pytestmark = pytest.mark.django_db


def upload(client, name, content, **fields):
    fields["file"] = SimpleUploadedFile(name, content)
    return client.post(reverse("admin:upload"), fields, headers={"Accept": "application/json"})


def state_of(client, key):
    kind, number = key.split("-")
    return client.get(reverse("admin:upload_progress"), {kind: number}).json()[key]


def test_a_file_shows_its_topic_once_it_is_filed(admin_client):
    trained_library()
    text = demo_records(labelled=False)[0]["text"].encode()
    key = upload(admin_client, "new.txt", text).json()["key"]
    assert not state_of(admin_client, key)["done"]
    file_everything()
    state = state_of(admin_client, key)
    assert state["done"]
    assert topic_names(Document.objects.get(filename="new.txt"))[0] in state["html"]
    assert upload(admin_client, "again.txt", text).json() == {
        "key": key,
        "note": "The library already holds this file.",
    }


def test_an_empty_file_is_refused_with_its_cause(admin_client):
    reply = upload(admin_client, "empty.txt", b"")
    assert reply.status_code == 400
    assert "empty.txt is empty" in reply.json()["detail"]


@pytest.mark.parametrize("in_memory", [2**20, 0])
def test_a_zip_becomes_an_import_that_lists_its_files(admin_client, settings, in_memory):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = in_memory
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("Art/one.txt", "On painting.")
        archive.writestr("Law/two.txt", "On contracts.")
        archive.writestr("Law/none.txt", "")
    key = upload(admin_client, "box.zip", packed.getvalue(), topics_from_folders="on").json()["key"]
    assert key == f"import-{Import.objects.get().pk}"
    assert not state_of(admin_client, key)["done"]
    jobs.run_next_job(Queue.JOBS)
    file_everything()
    state = state_of(admin_client, key)
    assert state["done"]
    for expected in ("one.txt", ">Art<", "two.txt", ">Law<", "is empty"):
        assert expected in state["html"]


def test_following_more_files_takes_no_more_queries(admin_client):
    ids = [add(text=f"Text {number}.", topics=[f"Topic {number}"]).pk for number in range(6)]
    counts = []
    for asked in (ids, ids[:1], ids):
        with CaptureQueriesContext(connection) as queries:
            assert len(admin_client.get(reverse("admin:upload_progress"), {"document": asked}).json()) == len(asked)
        counts.append(len(queries))
    assert counts[1] == counts[2]


@pytest.mark.parametrize(("drawn", "shown"), [(False, "Thesis"), (True, "Spot check")])
def test_a_file_shows_how_it_stands_in_each_scheme(admin_client, drawn, shown):
    three_schemes()
    document = add(text="Some text.", language="en", topics=["Art"])
    guess(document, "Thesis", archived=True, drawn=drawn)
    words = strip_tags(state_of(admin_client, f"document-{document.pk}")["html"]).split()
    assert f"Art Dewey: In review Type: {shown} Open" in " ".join(words)
