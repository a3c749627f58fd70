"""Harvesting a repository that a test plays itself, on loopback."""

import gzip
from datetime import timedelta

import pytest
from django.utils import timezone

from library.machine.broker import Queue
from library.models import Document, Import, Publication, Repository
from library.services import pruning
from library.services.base import jobs, retention
from library.services.base.errors import LibraryError
from library.services.documents import bin
from library.services.harvesting import client, offering, portions, repositories
from library.services.intake import imports
from tests.importing import catalogue, run_import, work
from tests.publishing import publish, turn_catalogue
from tests.remote_repository import entry, page, response, serving

pytestmark = pytest.mark.django_db


@pytest.fixture
def remote():
    with serving() as server:
        yield server


def turn(*, due=False):
    """One round of the schedule and the workers."""
    if due:
        Repository.objects.update(due_at=timezone.now(), not_before=None)
    repositories.request_what_is_due()
    work()
    return Repository.objects.order_by("id").last()


def tokens(remote):
    return [asked.get("resumptionToken", "") for asked in remote.asked[1:]]  # the first is that of adding it


def test_a_harvest_leaves_in_the_bin_what_a_librarian_put_there(remote, api):
    def harvested(*records):
        remote.pages[""] = page(*records)
        turn(due=True)
        return catalogue("title")

    api.post("/api/v1/repositories/", {"url": remote.url})
    assert harvested(entry(1, "Rain"), entry(2, "Snow")) == ["Rain", "Snow"]
    assert (harvested(entry(2)), harvested(entry(2, "Snow"))) == (["Rain"], ["Rain", "Snow"])
    bin.trash(Document.objects.all())
    assert harvested(entry(1, "Heavy rain"), entry(2, "Snow")) == []
    assert Import.objects.latest("id").rows.first().message == "A librarian put it in the bin, where it stays."


def test_a_record_that_returns_after_its_deletion_was_pruned_leaves_the_bin(remote, api, monkeypatch):
    api.post("/api/v1/repositories/", {"url": remote.url})
    for records in ([entry(1, "Rain"), entry(2, "Snow")], [entry(1, "Rain"), entry(2)]):
        remote.pages[""] = page(*records)
        turn(due=True)
    imports.finish_imports()
    with monkeypatch.context() as later:
        later.setattr(retention, "DAYS", -1)
        while pruning.prune_next():
            pass
    assert (catalogue("title"), Import.objects.filter(pruned=True).count()) == (["Rain"], 2)
    remote.pages[""] = page(entry(2, "Snow"))
    turn(due=True)
    assert catalogue("title") == ["Rain", "Snow"]


def test_later_harvests_take_changes_deletions_and_returns(remote, api):
    remote.pages["a&b +"] = page(entry(2, "Snow"), entry(1, "Heavy rain"), at="2026-05-04T11:00:00Z")
    added = api.post("/api/v1/repositories/", {"url": f" {remote.url}?verb=Identify", "set": "col_1"})
    assert (added.status_code, added.data["url"], added.data["name"]) == (201, remote.url, "A/B")
    repository = turn()
    assert catalogue("title") == ["Heavy rain", "Snow"]
    assert repository.due_at == repository.harvested_at + timedelta(days=1)
    assert turn().job == repository.job

    remote.pages[""] = page(entry(1, "Something else"), entry(2), at="2026-05-06T10:00:00Z")
    turn(due=True)
    assert remote.asked[-1] == {"verb": "ListRecords", "metadataPrefix": "oai_dc", "set": "col_1", "from": "2026-05-03"}
    assert catalogue("title") == ["Something else"]

    remote.pages[""], remote.granularity = page(entry(2, "Snow")), "<granularity>YYYY-MM-DDThh:mm:ssZ</granularity>"
    path = f"/api/v1/repositories/{repository.pk}/"
    assert api.post(f"{path}harvest/").data["job"] == api.post(f"{path}harvest/").data["job"]
    turn()
    assert remote.asked[-1]["from"] == "2026-05-06T09:59:59Z"
    assert (catalogue("title"), Document.objects.count()) == (["Something else", "Snow"], 2)

    remote.pages[""] = response('<error code="noRecordsMatch"/>')
    api.post(f"{path}harvest/", {"everything": True})
    assert (turn().failure, "from" in remote.asked[-1], Import.objects.count()) == ("", False, 3)
    assert api.patch(path, {"every_days": 0}).data["due_at"] is None
    assert (api.delete(path).status_code, Document.objects.live().count()) == (204, 2)


def test_it_waits_as_long_as_it_is_asked_to_and_goes_on_where_it_was(remote):
    later = (timezone.now() + timedelta(hours=2)).strftime("%a, %d %b %Y %H:%M:%S GMT")
    remote.pages["a&b +"] = [(503, {"Retry-After": "1"}), (429, {"Retry-After": later}), page(entry(2, "Snow"))]
    repositories.add(remote.url, None)
    repository = turn()
    assert (catalogue("title"), repository.failure, repository.harvested_at) == (["Rain"], "", None)
    assert repository.job.finished_at is not None
    assert timedelta(minutes=119) < repository.due_at - timezone.now() < timedelta(minutes=121)
    repositories.request(repository)
    turn()
    assert tokens(remote) == ["", "a&b +", "a&b +"]
    assert turn(due=True).harvested_at
    assert (catalogue("title"), tokens(remote)[3:]) == (["Rain", "Snow"], ["a&b +"])


def test_a_failure_keeps_what_came_and_an_expired_token_begins_the_list_again(remote):
    remote.pages["a&b +"] = [(500, {}), response('<error code="badResumptionToken"/>'), page(entry(2, "Snow"))]
    repositories.add(remote.url, None)
    repository = turn()
    assert (catalogue("title"), repository.job.status, repository.complete_until) == (["Rain"], "failed", None)
    assert "HTTP status 500" in repository.failure
    assert repository.due_at < timezone.now() + timedelta(minutes=2)
    assert (turn(due=True).failure, catalogue("title")) == ("", ["Rain", "Snow"])


def test_a_portion_waits_until_the_one_before_is_read(remote, monkeypatch):
    monkeypatch.setattr(portions, "PORTION_BYTES", 1)
    remote.pages["a&b +"] = page(entry(1), entry(2, "Snow"))
    first = repositories.add(remote.url, None).job
    jobs.run_next_job(Queue.JOBS)
    assert turn().job == first
    assert (turn().records, catalogue("title"), tokens(remote)) == (3, ["Snow"], ["", "a&b +"])


def test_a_copy_of_the_librarys_own_record_is_not_taken_back(remote):
    turn_catalogue(on=True)
    key = offering.key_of(Publication.objects.get(pk=publish("Rain")[0].pk))
    ours, namesake = (f"<dc:identifier>oai:classmark:{one}</dc:identifier>" for one in (key, f"{key[:-12]}{'0' * 12}"))
    remote.pages[""] = page(entry(1, "Rain", ours), entry(2, "Snow", namesake))
    repositories.add(remote.url, None)
    turn()
    assert catalogue("title") == ["Rain", "Snow"]


def test_a_list_that_goes_in_a_circle_ends(remote):
    remote.pages["a&b +"] = remote.pages[""]
    repositories.add(remote.url, None)
    assert "again and again" in turn().failure


def test_rights_are_honoured_and_a_bad_record_fails_alone(remote):
    closed = entry(1, "Rain\x0c &#11;fell", "<dc:rights>info:eu-repo/semantics/closedAccess</dc:rights>")
    remote.pages[""] = gzip.compress(page(closed, "<record><header/></record>", entry(2, "Snow")))
    repositories.add(remote.url, None)
    assert repositories.totals(turn())["failed"] == 1
    assert catalogue("title", "access") == [("Rain fell", "staff"), ("Snow", "readers")]


@pytest.mark.parametrize(("title", "expected"), [("Rain", ["Rain", "Snow"]), ("Torts", ["Torts", "Rain", "Snow"])])
def test_saved_pages_are_recognised_but_another_repositorys_ids_are_not(remote, title, expected):
    run_import("saved.xml", page(entry(1, title)))
    repositories.add(remote.url, None)
    turn()
    assert catalogue("title") == expected


def test_what_cannot_be_harvested_is_refused_at_once_with_its_cause(remote, monkeypatch):
    monkeypatch.setattr(client, "LARGEST_PAGE", 5000)
    elsewhere = remote.url.replace("127.0.0.1", "localhost")
    for reply, cause in [
        (b"<html>Welcome</html>", "does not answer in OAI-PMH"),
        (page(entry(1, "Rain"))[:-20], "damaged XML"),
        (gzip.compress(page(entry(1, "x" * 9000))), "smaller pages"),
        (response('<error code="noRecordsMatch"/>'), "no records in the set"),
        (response('<error code="noSetHierarchy">None here</error>'), "None here"),
        ((302, {"Location": f"{elsewhere}?verb=Identify"}), f"sends us on to {elsewhere}"),
    ]:
        remote.pages[""] = reply
        with pytest.raises(LibraryError, match=cause):
            repositories.add(remote.url, None, "col_1")
    for address in (remote.url.replace("http", "ftp"), remote.url.replace("//", "//me:secret@"), "http://"):
        with pytest.raises(LibraryError, match="Give an address"):
            repositories.add(address, None)
    assert not Repository.objects.exists()


def test_an_administrator_adds_a_repository_once_and_follows_it(remote, admin_client):
    form = {"url": remote.url, "format": "oai_dc", "every_days": 7}
    address = admin_client.post("/admin/imports/repositories/", form).url
    again = admin_client.post("/admin/imports/repositories/", form)
    assert "harvested already" in again.content.decode()
    turn()
    assert f"/admin/imports/{Import.objects.get().pk}/" in admin_client.get(address).content.decode()
    admin_client.post(address, {"url": remote.url, "every_days": 2})
    assert Repository.objects.get().every_days == 2
