import errno

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError

from library.models import Document
from library.site import durable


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
