"""The real commands: from a library in use to Debian's PostgreSQL with S3, and back to an embedded one."""

import json
import random
import zipfile
from pathlib import Path
from signal import SIGKILL

import pytest
import requests

from library.services.backups import archive, restoring
from tests.faults import small_disk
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
            external.run("shell", "-c", KILLED_BACKUP.format(when=False))  # a snapshot needs no superuser
        finally:
            external.close()
    assert contents(second) == contents(first)

    with Service() as target:  # restored while it is served, and what was under way goes on
        target.run("restore", second)
        target.token = token
        assert target.get(f"documents/{key}/original/").content == b"The river floods."
        wait_for(lambda: target.get("imports/").json()["results"][0]["status"] == "done", "the import", pause=1)
        assert target.get("documents/").json()["count"] == 1501


# Makes a scheduled backup, and is killed just before the given one of its changes to the folder.
KILLED_BACKUP = """
import os, signal, sys
from library.services.base import jobs
changes = []
def before(event, arguments):
    if event in ("os.rename", "os.remove") and "backups" in str(arguments[0]) and os.path.exists(arguments[0]):
        changes.append((event, str(arguments[event == "os.rename"])))
        if {when}:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(before)
job = jobs.run(jobs.create_here("backup", dict()))
assert job.status == "done", job.error
"""


def test_a_new_library_backs_itself_up_and_no_kill_costs_a_kept_backup(tmp_path):
    folder = tmp_path / "backups"
    with Service(env={"CLASSMARK_BACKUP_FOLDER": str(folder)}) as service:
        key = service.post("documents/", files={"file": ("a.txt", b"The river floods.")}).json()["id"]
        service.sql("UPDATE library_document SET created_at = now() - interval '2 hours'")
        [(first,)] = wait_for(lambda: service.sql("SELECT path FROM library_backup"), "the first backup")
        Path(first).unlink()
        wait_for(
            lambda: len(service.sql("SELECT id FROM library_backup WHERE gone OR id > 1")) == 2, "another in its place"
        )
        token = service.token
        service.stop()

        service.run(
            "shell", "-c", "from library.services.promise import preferences; preferences.change(backups_kept=1)"
        )
        for when in (
            "len(changes) == 2",  # while it copies
            "changes[-1][1].endswith('.snapshot')",  # before the snapshot appears
            "event == 'os.remove' and changes[-1][1].endswith('.snapshot')",  # before the old one goes
            "event == 'os.remove' and len(os.path.basename(changes[-1][1])) == 64",  # before the copies are freed
        ):
            assert service.run("shell", "-c", KILLED_BACKUP.format(when=when), check=False).returncode == -SIGKILL
            for snapshot in [*folder.glob("*.snapshot")] or pytest.fail(f"No backup is left: {when}"):
                with archive.reading(snapshot) as backup:
                    restoring.check(backup, lambda share, step: None)
        service.run("shell", "-c", KILLED_BACKUP.format(when=False))

    [snapshot] = folder.glob("*.snapshot")
    left = {path.name for path in (folder / "shared").rglob("*") if path.is_file()}
    manifest = archive.manifest_of(snapshot)
    assert left == {"lock", *manifest.copies, *manifest.lists_of_contents}
    with Service() as target:
        target.run("restore", folder.rename(tmp_path / "carried off") / snapshot.name)
        target.token = token
        assert target.get(f"documents/{key}/original/").content == b"The river floods."


def test_a_backup_never_fills_a_real_disk(folder):
    with small_disk(folder, megabytes=70) as mounted:
        if not mounted:
            pytest.skip("only root can mount a small disk")
        with Service(env={"CLASSMARK_BACKUP_FOLDER": str(folder)}) as service:
            service.post("documents/", files={"file": ("a.bin", random.Random(0).randbytes(8_000_000))})
            service.sql("UPDATE library_document SET created_at = now() - interval '2 hours'")
            wait_for(lambda: not requests.get(f"{service.url}/healthz").json()["backups"], "the backup to be refused")
            assert service.is_healthy()
            assert "too little room" in service.run("health", check=False).stderr
            assert [path.name for path in folder.rglob("*") if path.is_file()] == ["lock"]
