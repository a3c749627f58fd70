"""The real commands: from a library in use to Debian's PostgreSQL with S3, and back to an embedded one."""

import json
import zipfile

import pytest

from tests.importing import numbered
from tests.servers import POSTGRES_PASSWORD, s3_bucket, system_postgres
from tests.service import Service, wait_for

pytestmark = pytest.mark.slow


def contents(path):
    """Each member's lines, but for the tables that these commands themselves change."""
    changed = ("auditentry", "backup", "verification", "work", "job")
    with zipfile.ZipFile(path) as archive:
        names = set(archive.namelist()) - {"manifest.json", *(f"tables/library_{name}" for name in changed)}
        return {name: sorted(archive.read(name).splitlines()) for name in names}


def test_a_library_moves_between_servers_and_stores(tmp_path):
    first, second = tmp_path / "first.zip", tmp_path / "second.zip"
    with Service() as source:
        key = source.post("documents/", files={"file": ("a.txt", b"The river floods.")}).json()["id"]
        assert source.post("imports/", json=numbered(1500, topics=["Numbers"], language="en")).status_code == 202
        source.run("backup", first)
        assert json.loads(source.run("verify", "--json").stdout)["stray"] == []
        assert "in use" in source.run("restore", first, check=False).stderr
        token = source.token

    with system_postgres() as new_database, s3_bucket() as bucket:
        settings = {"DATABASE_URL": new_database("library"), "PGPASSWORD": POSTGRES_PASSWORD, **bucket.settings}
        external = Service(env=settings)
        try:
            external.run("restore", first)
            assert json.loads(external.run("verify", "--json").stdout)["files"] == len(bucket.names()) > 0
            external.run("backup", second)
        finally:
            external.close()
    assert contents(second) == contents(first)

    with Service() as target:  # restored while it is served, and what was under way goes on
        target.run("restore", second)
        target.token = token
        assert target.get(f"documents/{key}/original/").content == b"The river floods."
        wait_for(lambda: target.get("imports/").json()["results"][0]["status"] == "done", "the import", pause=1)
        assert target.get("documents/").json()["count"] == 1501
