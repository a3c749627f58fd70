from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from library.models import AuditEntry, Document
from library.services.documents import bin
from tests.importing import numbered, work
from tests.samples import add, demo_records, file_everything, take

pytestmark = pytest.mark.django_db


def trail(**filters):
    return list(AuditEntry.objects.filter(**filters).order_by("id").values_list("action", flat=True))


def test_the_api_leaves_a_trail_with_its_account(api):
    def send(method, path, data=None):
        reply = getattr(api, method)(f"/api/v1/{path}", data)
        assert reply.status_code < 300, reply.content
        return reply.json() if reply.content else None

    topic = send("post", "topics/", {"name": "Rivers"})["id"]
    send("patch", f"topics/{topic}/", {"name": "Streams"})
    key = send("post", "documents/", {"text": "The river floods."})["id"]
    send("patch", f"documents/{key}/", {"title": "Flood", "topics": ["Streams"]})
    send("delete", f"documents/{key}/")
    send("post", f"documents/{key}/restore/")
    send("delete", f"documents/{key}/")
    send("post", f"documents/{key}/purge/")
    send("patch", "settings/", {"target_precision": 0.9})
    assert trail(user__username="tester", channel="api", address="127.0.0.1") == [
        *("topic", "topic", "add", "edit", "label", "trash", "restore", "trash", "purge", "settings")
    ]
    assert len(trail(documents__contains=[key])) == 7
    assert AuditEntry.objects.filter(action="topic").latest("id").details == {
        "name": {"from": "Rivers", "to": "Streams"}
    }


def test_an_import_is_one_entry_and_a_job_acts_for_whoever_asked(api):
    key = api.post("/api/v1/imports/", numbered(50, topics=["Rivers"])).json()["id"]
    work()
    api.post(f"/api/v1/imports/{key}/undo/")
    work()
    assert trail(user__username="tester") == ["import", "undo_import", "trash"]
    assert len(AuditEntry.objects.get(channel="worker", action="trash").documents) == 50


def test_commands_leave_a_trail():
    take(*demo_records())
    file_everything()
    for command in (["create_token", "admin"], ["reset_password", "admin"], ["train"]):
        call_command(*command, stdout=StringIO(), stderr=StringIO())
    assert trail(channel="command") == ["token", "password", "train", "activate"]


def test_a_refused_change_leaves_no_entry(api):
    document = add(text="The river floods.")
    assert api.patch(f"/api/v1/documents/{document.pk}/", {"title": "New", "topics": ["None such"]}).status_code == 400
    assert trail(channel="api") == []


def test_the_page_filters_the_trail(admin_client, client, queries_of):
    client.force_login(User.objects.create_user("ayse", is_staff=True))
    documents = [add(text=f"Text {n}.", title=f"Title {n}") for n in range(5)]
    client.post(f"/admin/documents/{documents[0].pk}/act/", {"action": "trash"})
    few = queries_of("/admin/audit/")
    bin.trash(Document.objects.all())

    def listed(**filters):
        return admin_client.get("/admin/audit/", filters).context["rows"].paginator.count

    assert [listed(), listed(account="AYSE"), listed(action="purge"), listed(document=documents[4].pk)] == [2, 1, 0, 1]
    assert [listed(since="2000-01-01"), listed(until="2000-01-01"), listed(since="soon")] == [2, 0, 0]
    assert "and 1 more" in admin_client.get("/admin/audit/").text
    assert queries_of("/admin/audit/") == few
