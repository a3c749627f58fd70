"""The real service, on a bucket that fails in the ways that real ones do."""

import json
import zipfile
from hashlib import sha256

import pytest
import requests

from library.models import Original
from tests.s3 import unreliable_bucket
from tests.service import Service, wait_for

pytestmark = pytest.mark.slow


def test_a_library_outlasts_its_buckets_troubles_and_names_them(tmp_path):
    texts = [b"The river floods the plain in spring.", b"The comet passed the sun in winter."]
    archived, other = (Original(sha256(text).hexdigest()).path for text in texts)
    with unreliable_bucket() as bucket, Service(env=bucket.settings) as service:

        def upload(text):
            return service.post("documents/", files={"file": ("a.txt", text)})

        bucket.troubles.denied = {"ListBucket"}
        refused = upload(texts[0])
        assert (refused.status_code, "s3:ListBucket" in refused.json()["detail"]) == (503, True)
        wait_for(lambda: not service.is_healthy(), "/healthz to fail")
        assert requests.get(f"{service.url}/healthz").json()["problems"] == [refused.json()["detail"]]
        assert "s3:ListBucket" in service.run("health", check=False).stderr

        bucket.mend()
        bucket.troubles.cut_after = 0
        keys = [upload(text).json()["id"] for text in texts]
        wait_for(lambda: "keep breaking off" in service.output, "a worker to give up on a download")
        bucket.troubles.cut_after = 10
        wait_for(lambda: service.get("documents/?status=review").json()["count"] == 2, "both to be filed", pause=0.5)
        assert service.get(f"documents/{keys[0]}/original/").content == texts[0]
        wait_for(service.is_healthy, "/healthz to recover")

        bucket.mend()
        bucket.archive(archived)
        found = json.loads(service.run("verify", "--json", check=False).stdout)
        assert found == {"files": 2, "missing": [], "damaged": [], "archived": [archived], "stray": []}
        assert f"archived: {archived}" in service.run("backup", tmp_path / "b.zip", check=False).stderr
    with zipfile.ZipFile(tmp_path / "b.zip") as backup:
        assert (backup.read(other), archived in backup.namelist()) == (texts[1], False)
