import errno

import psycopg
import pytest
from botocore.exceptions import ClientError, EndpointConnectionError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.test import override_settings

from library.machine import durable
from library.models import Document, Work
from library.services.files import originals
from library.services.filing import filing_batches
from tests.samples import record, take


@pytest.mark.parametrize(
    ("outage", "said"),
    [(OSError(errno.ENOSPC, "No space left on device"), "disk is full"), (OperationalError("gone"), "in a minute")],
)
def test_an_upload_during_an_outage_is_answered_with_the_cause_and_not_acknowledged(api, monkeypatch, outage, said):
    def fail(*_):
        raise outage

    monkeypatch.setattr(durable, "write_file", fail)
    reply = api.post("/api/v1/documents/", {"file": SimpleUploadedFile("a.txt", b"Words.")}, format="multipart")
    assert reply.status_code == 503
    assert said in reply.json()["detail"]
    assert not Document.objects.exists()


def test_a_session_that_cannot_be_saved_is_an_outage_and_not_a_bad_request(admin_client):
    def fail_to_save(execute, sql, *others):
        if sql.startswith('UPDATE "django_session"'):
            raise OperationalError("gone")
        return execute(sql, *others)

    with connection.execute_wrapper(fail_to_save), override_settings(SESSION_SAVE_EVERY_REQUEST=True):
        reply = admin_client.get("/admin/", headers={"Accept": "text/html"})
    assert (reply.status_code, "Try again in a minute" in reply.text) == (503, True)


@pytest.mark.django_db
@pytest.mark.parametrize(
    "outage",
    [
        EndpointConnectionError(endpoint_url="the store"),
        ClientError({"Error": {"Code": "SlowDown"}}, "GetObject"),
        psycopg.OperationalError("the connection was lost during COPY"),
    ],
)
def test_an_outage_of_the_store_or_the_database_fails_no_document(monkeypatch, outage):
    def fail(*_):
        raise outage

    take(record(file=("a.txt", b"Words.")))
    monkeypatch.setattr(originals, "local_path", fail)
    with pytest.raises(type(outage)):
        filing_batches.file_next_batch()
    assert (Document.objects.get().status, Work.objects.get().attempts) == ("pending", 0)
