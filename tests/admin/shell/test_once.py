"""A form that is sent a second time is not carried out again."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event
from urllib.parse import urljoin, urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve
from django.utils import timezone

from library.admin.shell.pages import all_pages
from library.models import Document, Import, Submission, Token, Topic
from library.services import housekeeping
from library.services.accounts import tokens
from library.services.base import submissions
from library.services.documents import bin
from tests.admin.forms import forms_of, values_of
from tests.samples import add, demo_records, file_everything, take, train, trained_library

pytestmark = pytest.mark.django_db

WRITE = re.compile(r"\b(?:INSERT INTO|UPDATE|DELETE FROM) \"?((?:library|auth)_\w+)")


def send(client, form, button):
    """Filled in, with its boxes ticked. Returns the reply, and the tables that were written to."""
    values = values_of(form)
    for field in form.xpath(".//input[@name]"):
        if field.type == "checkbox" and field.name != "dry_run":
            values[field.name] = [*values.get(field.name, []), field.get("value", "on")]
        elif field.type == "file":
            content = b"<urn:x:1>\tOptics\n" if "vocabulary" in form.base_url else b"text\tlanguage\nA row.\ten\n"
            values[field.name] = SimpleUploadedFile("list.tsv", content)
        elif field.name.startswith("typed-"):
            values[field.name] = Topic.objects.order_by("id")[1].name
        elif "required" in field.attrib and not field.value:
            values[field.name] = "Something"
    if button.get("name"):
        values[button.get("name")] = button.get("value", "")
    address = urljoin(form.base_url, button.get("formaction") or form.get("action", ""))
    with CaptureQueriesContext(connection) as queries:
        reply = client.post(address, values)
    tables = {table for query in queries for table in WRITE.findall(query["sql"] or "")}
    return reply, tables - {"library_submission", "library_loginattempt"}


def addresses_of_pages(document):
    ids = {
        "documents": document.pk,
        "topics": Topic.objects.earliest("id").pk,
        "accounts": User.objects.create_user("colleague").pk,
        "imports": Import.objects.get().pk,
    }
    for page in all_pages().values():
        route = page.route.replace("<int:pk>", str(ids.get(page.route.split("/")[0], "<>")))
        if "GET" in page.methods and "<" not in route and not route.endswith(("download/", "original/", "file/")):
            yield from [] if page.name in ("import_report", "topic_picker") else [f"/admin/{route}"]
    yield "/admin/documents/?language=en"


def test_no_form_of_any_page_is_carried_out_twice(admin_client, admin_user):
    trained_library(target=0.999)
    train()
    take(*demo_records(labelled=False))
    file_everything()
    bin.trash(Document.objects.filter(pk=add(text="In the bin.").pk))
    tokens.create_token(admin_user)
    admin_client.post("/admin/imports/", {"file": SimpleUploadedFile("a.csv", b"title\nA book\n")})
    carried_out, twice = set(), []
    for address in addresses_of_pages(Document.objects.filter(status="archived").earliest("id")):
        for form in forms_of(admin_client, address):
            for button in form.xpath(".//button[not(@type='button')] | //button[@form=$id]", id=form.get("id", "")):
                with transaction.atomic():
                    (first, written), (second, again) = (send(admin_client, form, button) for _ in range(2))
                    transaction.set_rollback(True)
                name = resolve(urlsplit(first.request["PATH_INFO"]).path).url_name
                carried_out |= {name} if written else set()
                if again or (first.status_code, first.get("Location")) != (second.status_code, second.get("Location")):
                    twice.append(name)
    assert twice == []
    assert carried_out >= {
        *("backups", "backups_start", "bin_empty", "bin_purge", "bin_restore", "comparisons", "document_act"),
        *("document_topics", "documents_file_again", "documents_trash", "evaluation_activate", "evaluation_train"),
        *("imports", "job_cancel", "review_many", "settings", "token_revoke", "tokens", "topic_add", "topic_edit"),
        *("topic_merge", "topic_retire", "user", "user_password", "users", "vocabulary"),
    }


def test_other_values_or_another_file_are_another_request(admin_client):
    for name, rows in (("one", b"A"), ("two", b"A"), ("two", b"A"), ("two", b"B")):
        file = SimpleUploadedFile("a.csv", b"title\n" + rows)
        admin_client.post("/admin/imports/", {"visit": "same", "source": name, "file": file})
    assert Import.objects.count() == 3


def test_a_form_that_was_refused_can_be_sent_again(admin_client):
    admin_client.post("/admin/topics/add/", {"name": "Physics"})
    admin_client.post("/admin/topics/add/", {"name": "Optics", "typed-parent": "Physics"})
    blocked = {"visit": "one", "into": Topic.objects.get(name="Optics").pk}
    address = f"/admin/topics/{Topic.objects.get(name='Physics').pk}/merge/"
    assert "cannot be merged" in admin_client.post(address, blocked, follow=True).text
    admin_client.post(f"/admin/topics/{blocked['into']}/edit/", {"name": "Optics"})
    assert "were merged" in admin_client.post(address, blocked, follow=True).text


@pytest.mark.django_db(transaction=True)
def test_a_second_sending_waits_for_the_first_and_gets_its_outcome(monkeypatch):
    has_begun, is_awaited = Event(), Event()
    monkeypatch.setattr(submissions.time, "sleep", lambda _seconds: is_awaited.set())

    def first():
        try:
            return submissions.once("key", lambda: has_begun.set() or (is_awaited.wait(30) and "first"))
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        running = pool.submit(first)
        has_begun.wait(30)
        assert submissions.once("key", lambda: "second") == running.result() == "first"


def test_a_new_secret_is_kept_masked_for_one_browser_and_not_for_long(admin_client, admin_user):
    address = admin_client.post("/admin/tokens/", {"name": "script", "account": admin_user.pk}).url
    secret = admin_client.get(address).context["secret"]
    assert tokens.owner_of(secret) == Token.objects.get().user
    kept = Submission.objects.get()
    assert not any(form in str(kept.outcome) for form in (secret, secret.encode().hex()))
    assert kept.until < timezone.now() + timedelta(minutes=11)
    (other := Client()).force_login(admin_user)
    assert "no longer shown" in other.get(address).text

    Submission.objects.update(until=timezone.now() - timedelta(minutes=1))
    assert "no longer shown" in admin_client.get(address).text
    housekeeping.tick()
    assert not Submission.objects.exists()


def test_a_form_sent_after_the_session_ended_leads_to_a_page_that_can_be_shown(client, admin_user):
    login = client.post("/admin/bin/restore/").url
    reply = client.post(login, {"username": "admin", "password": "password"}, follow=True)
    assert (reply.status_code, "your last step was not saved" in reply.text) == (200, True)
