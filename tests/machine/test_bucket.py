import random
from io import StringIO

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from library.machine import bucket as backend
from library.machine.storage import FileUnavailable, StoreError, store
from library.models import Document, FaultyFile, Original, Work
from library.services.base import jobs
from library.services.files import originals, verification
from library.services.filing import filing_batches
from library.site import environment
from tests.s3 import unreliable_bucket
from tests.samples import add, file_everything, record, take
from tests.servers import free_port

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module")
def server():
    with unreliable_bucket() as running:
        yield running


@pytest.fixture
def use(server, settings, monkeypatch):
    def configure(**changes):
        for name, value in (server.settings | changes).items():
            monkeypatch.setenv(name, value)
        settings.STORAGES = settings.STORAGES | {"default": environment.storage()}

    monkeypatch.setattr(backend, "SECONDS_BETWEEN_PROBES", 0)
    monkeypatch.setattr(backend, "PAUSES_AFTER_A_BREAK", (0, 0, 0))
    return configure


@pytest.fixture(params=["", "a/prefix"])
def prefixed(request, use, bucket):
    use(CLASSMARK_S3_PREFIX=request.param)


@pytest.fixture
def bucket(server, use):
    use()
    yield server
    server.mend()
    for name in server.names():
        server.client.delete_object(Bucket="library", Key=name)


def upload(api, content=b"New words."):
    return api.post("/api/v1/documents/", {"file": SimpleUploadedFile("a.txt", content)}, format="multipart")


def test_files_are_saved_found_and_deleted(prefixed):
    store.save("originals/ab/abc", ContentFile(b"Whole."))
    assert [store.exists(name) for name in ("originals/ab/abc", "originals/ab/ab")] == [True, False]
    assert (store.open("originals/ab/abc").read(), store.trouble()) == (b"Whole.", None)
    store.delete("originals/ab/abc")
    with pytest.raises(FileNotFoundError):
        store.stream("originals/ab/abc")


def test_a_download_that_keeps_breaking_is_resumed_wherever_it_is_read(bucket):
    chance = random.Random(0)
    content = chance.randbytes(300_000)
    store.save("originals/ab/abc", ContentFile(content))
    bucket.troubles.cut_after = 70_000
    with store.stream("originals/ab/abc") as stream:
        assert (stream.read(), bucket.troubles.cuts) == (content, 4)
        for start, count in [(chance.randrange(310_000), chance.randrange(150_000)) for _ in range(5)]:
            stream.seek(start)
            assert stream.read(count) == content[start : start + count]


def test_downloads_that_bring_nothing_fail_no_document(bucket):
    take(record(file=("a.txt", b"Words about rivers.")))
    bucket.troubles.cut_after = 0
    with pytest.raises(StoreError, match="keep breaking off"):
        filing_batches.file_next_batch()
    assert (Document.objects.get().status, Work.objects.get().attempts) == ("pending", 0)
    bucket.mend()
    Work.objects.update(lease_until=None)
    file_everything()
    assert Document.objects.get().content.text == "Words about rivers."


@pytest.mark.parametrize(
    ("troubles", "changes", "cause"),
    [
        ({"denied": {"ListBucket"}}, {}, "lack the right s3:ListBucket"),
        ({"denied": {"GetObject"}}, {}, "lack the right s3:GetObject"),
        ({"denied": {"PutObject"}}, {}, "lack the right s3:PutObject"),
        ({"error": (403, "InvalidAccessKeyId")}, {}, "does not accept the library's keys"),
        ({"error": (403, "SignatureDoesNotMatch")}, {}, "does not accept the library's keys"),
        ({"error": (403, "AccountProblem")}, {}, "the error AccountProblem"),
        ({}, {"CLASSMARK_S3_BUCKET": "mistyped"}, "bucket does not exist"),
        ({}, {"CLASSMARK_S3_ENDPOINT": f"http://127.0.0.1:{free_port()}"}, "cannot reach its S3 server"),
    ],
)
def test_a_bucket_that_cannot_be_used_gives_its_cause_to_the_user_and_in_health(
    bucket, use, api, troubles, changes, cause
):
    add(file=("a.txt", b"Stored earlier."))
    vars(bucket.troubles).update(troubles)
    use(**changes)
    reply = upload(api)
    assert (reply.status_code, cause in reply.json()["detail"], Document.objects.count()) == (503, True, 1)
    report = api.get("/healthz").json()
    assert (report["storage"], cause in report["problems"][0]) == (False, True)
    if not changes:
        bucket.mend()
        assert (store.trouble(), len(bucket.names())) == (None, 1)


def test_a_missing_bucket_is_not_taken_for_missing_files(bucket, use):
    take(record(file=("a.txt", b"Words.")))
    use(CLASSMARK_S3_BUCKET="mistyped")
    with pytest.raises(StoreError, match="bucket does not exist"):
        filing_batches.file_next_batch()
    job = jobs.run(jobs.create_here("verify", {}))
    assert (job.status, "bucket does not exist" in job.error) == ("failed", True)
    assert (Document.objects.get().status, FaultyFile.objects.count()) == ("pending", 0)


def test_one_forbidden_or_archived_file_fails_only_its_document(bucket, api):
    take(*[record(file=(f"{name}.txt", f"Words about {name}.".encode())) for name in ("forbidden", "archived", "fine")])
    forbidden, archived, _fine = (Original(document.original_id).path for document in Document.objects.order_by("id"))
    bucket.troubles.denied = {forbidden}
    bucket.archive(archived)
    file_everything()
    first, second, third = Document.objects.order_by("id")
    assert ("forbids" in first.failure, "Glacier" in second.failure, third.status) == (True, True, "review")
    assert "Glacier" in api.get(f"/api/v1/documents/{second.pk}/original/").json()["detail"]
    assert store.trouble() is None
    verification.verify()
    assert dict(FaultyFile.objects.values_list("name", "fault")) == {forbidden: "damaged", archived: "archived"}


@pytest.mark.django_db(transaction=True)
def test_an_archived_file_is_passed_over_by_backups_until_it_is_sent_again(bucket, settings, tmp_path, admin_client):
    settings.BACKUP_DIR = tmp_path
    archived, _fine = (add(file=("a.txt", text)).original for text in (b"Old words.", b"Other words."))
    bucket.archive(archived.path)
    with pytest.raises(FileUnavailable):
        originals.open_original(archived.sha256)
    assert jobs.run(jobs.create_here("backup", {})).result["faulty"] == 1
    assert archived.path in admin_client.get("/admin/backups/").text
    with pytest.raises(CommandError, match="can be restored, but 1 "):
        call_command("backup", tmp_path / "b.zip", stdout=StringIO(), stderr=(named := StringIO()))
    assert named.getvalue() == f"archived: {archived.path}\n"
    add(file=("a.txt", b"Old words."))
    assert (jobs.run(jobs.create_here("backup", {})).result["faulty"], FaultyFile.objects.count()) == (0, 0)
