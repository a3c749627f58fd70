"""Every address and method, for every role and for no login. A new address needs a line in the table."""

from uuid import UUID

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, resolve

from library.services.accounts.tokens import create_token

# An address, then each of its methods with the least role that may use it.
TABLE = """
/healthz                                    GET anyone
/                                           GET,POST,PUT,PATCH,DELETE,OPTIONS anyone
/i18n/setlang/                              GET,POST,PUT,PATCH,DELETE,OPTIONS anyone
/robots.txt                                 GET anyone
/sitemap.xml                                GET anyone
/sitemap-0.xml                              GET anyone
/catalogue/                                 GET anyone
/catalogue/logo                             GET anyone
/catalogue/language/tr/                     GET anyone
/catalogue/topics/                          GET anyone
/catalogue/topics/0/                        GET anyone
/catalogue/records/0/                       GET anyone
/catalogue/records/0/cite.ris               GET anyone
/catalogue/records/0/text.txt               GET anyone
/catalogue/nothing/                         GET anyone
/admin/login/                               GET,POST,PUT,OPTIONS anyone
/admin/campus/login/                        GET anyone
/admin/campus/callback/                     GET anyone
/admin/logout/                              POST,OPTIONS reader
/admin/password_change/                     GET,POST reader
/admin/tokens/                              GET,POST reader
/admin/new-secret/0/                        GET,POST reader
/admin/tokens/0/revoke/                     POST reader
/admin/                                     GET reader
/admin/documents/                           GET reader
/admin/documents/0/                         GET reader
/admin/documents/0/download/                GET reader
/admin/documents/0/original/                GET reader
/admin/documents/0/files/KEY/               GET reader
/admin/documents/0/files/                   POST librarian
/admin/topics/                              GET reader
/admin/topics/0/                            GET reader
/admin/topics/vocabulary/turtle/            GET reader
/admin/documents/0/topics/                  POST librarian
/admin/documents/0/edit/                    GET,POST librarian
/admin/documents/0/correct/                 GET,POST librarian
/admin/documents/0/keywords/                GET,POST librarian
/admin/documents/barred-words/              GET,POST librarian
/admin/documents/barred-words/0/allow/      POST librarian
/admin/documents/0/act/                     POST librarian
/admin/documents/retry/                     POST librarian
/admin/documents/file-again/                POST librarian
/admin/documents/read-again/                POST librarian
/admin/documents/rereadings/                POST librarian
/admin/documents/rereadings/0/              GET librarian
/admin/documents/trash/                     POST librarian
/admin/documents/edits/                     GET librarian
/admin/documents/edits/new/                 GET,POST librarian
/admin/documents/edits/0/                   GET librarian
/admin/documents/edits/0/apply/             POST librarian
/admin/documents/edits/0/undo/              POST librarian
/admin/report/                              GET librarian
/admin/upload/                              GET,POST librarian
/admin/upload/progress/                     GET librarian
/admin/review/                              GET librarian
/admin/review/next/                         POST librarian
/admin/review/decide/                       POST librarian
/admin/review/undo/                         POST librarian
/admin/review/leave/                        POST librarian
/admin/review/many/                         GET,POST librarian
/admin/review/many/undo/                    POST librarian
/admin/topic-picker/                        GET,POST librarian
/admin/topics/proposed/                     GET,POST librarian
/admin/topics/proposed/0/                   GET librarian
/admin/topics/add/                          GET,POST librarian
/admin/topics/0/edit/                       GET,POST librarian
/admin/topics/0/merge/                      POST librarian
/admin/topics/0/bar/                        POST librarian
/admin/topics/0/retire/                     POST librarian
/admin/topics/vocabulary/                   GET,POST librarian
/admin/imports/                             GET,POST librarian
/admin/imports/0/                           GET,POST librarian
/admin/imports/0/report/                    GET librarian
/admin/imports/0/file/                      GET librarian
/admin/imports/repositories/                GET,POST administrator
/admin/imports/repositories/0/              GET,POST administrator
/admin/imports/repositories/0/harvest/      POST administrator
/admin/imports/repositories/0/remove/       POST administrator
/api/v1/repositories/                       GET,POST administrator
/api/v1/repositories/0/                     GET,PATCH,DELETE administrator
/api/v1/repositories/0/harvest/             POST administrator
/oai                                        GET,POST anyone
/oai/                                       GET,POST anyone
/oai/filing.xsd                             GET anyone
/admin/imports/headings/                    GET librarian
/admin/imports/headings/KEY/                GET,POST librarian
/admin/export/                              GET librarian
/admin/evaluation/                          GET librarian
/admin/evaluation/0/files/scores.csv        GET librarian
/admin/evaluation/0/cell/                   GET,POST librarian
/admin/evaluation/0/activate/               POST librarian
/admin/evaluation/0/release/                POST librarian
/admin/evaluation/train/                    POST librarian
/admin/evaluation/roll-back/                POST librarian
/admin/comparisons/                         GET,POST librarian
/admin/comparisons/0/                       GET librarian
/admin/comparisons/0/cancel/                POST librarian
/admin/comparisons/results/0/               GET librarian
/admin/comparisons/results/0/activate/      POST librarian
/admin/promise/en/recall/                   POST librarian
/admin/jobs/                                GET librarian
/admin/jobs/0/cancel/                       POST librarian
/admin/bin/                                 GET librarian
/admin/bin/restore/                         POST librarian
/admin/bin/purge/                           POST administrator
/admin/bin/empty/                           POST administrator
/admin/promise/en/lift/                     POST administrator
/admin/settings/                            GET,POST administrator
/admin/schemes/                             GET,POST administrator
/admin/schemes/0/                           GET,POST administrator
/admin/schemes/0/control/                   POST administrator
/admin/schemes/0/remove/                    POST administrator
/admin/accounts/                            GET,POST administrator
/admin/accounts/0/                          GET,POST administrator
/admin/accounts/0/password/                 POST administrator
/admin/audit/                               GET administrator
/admin/settings/encoder/                    GET,POST administrator
/admin/public-catalogue/                    GET,POST administrator
/admin/public-catalogue/logo/               GET administrator
/admin/backups/                             GET,POST administrator
/admin/backups/start/                       POST administrator

/api/v1/                                    GET reader
/api/v1/schema/                             GET reader
/api/v1/docs/                               GET reader
/api/v1/documents/                          GET reader  POST librarian
/api/v1/documents/0/                        GET reader  PATCH,DELETE librarian
/api/v1/documents/0/original/               GET reader
/api/v1/documents/0/files/                  GET reader  POST librarian
/api/v1/documents/0/files/KEY/              GET reader  PUT,PATCH,DELETE librarian
/api/v1/documents/0/labels/                 GET librarian
/api/v1/documents/0/keywords/               GET,PUT,DELETE librarian
/api/v1/barred_words/                       GET,POST librarian
/api/v1/barred_words/0/                     DELETE librarian
/api/v1/documents/0/retry/                  POST librarian
/api/v1/documents/0/dismiss_duplicate/      POST librarian
/api/v1/documents/0/restore/                POST librarian
/api/v1/documents/0/purge/                  POST administrator
/api/v1/documents/read_again/               POST librarian
/api/v1/documents/file_again/               POST librarian
/api/v1/bulk_edits/                         GET,POST librarian
/api/v1/bulk_edits/0/                       GET librarian
/api/v1/bulk_edits/0/documents/             GET librarian
/api/v1/bulk_edits/0/apply/                 POST librarian
/api/v1/bulk_edits/0/undo/                  POST librarian
/api/v1/report/                             GET librarian
/api/v1/schemes/                            GET reader  POST administrator
/api/v1/schemes/main/                       GET reader  PATCH,DELETE administrator
/api/v1/topics/                             GET reader  POST librarian
/api/v1/topics/0/                           GET reader  PATCH librarian
/api/v1/topics/0/merge/                     POST librarian
/api/v1/topics/0/retire/                    POST librarian
/api/v1/proposed_topics/                    GET,POST librarian
/api/v1/proposed_topics/join/               POST librarian
/api/v1/proposed_topics/0/                  GET,PATCH librarian
/api/v1/proposed_topics/0/split/            POST librarian
/api/v1/proposed_topics/0/drop/             POST librarian
/api/v1/proposed_topics/0/restore/          POST librarian
/api/v1/proposed_topics/0/accept/           POST librarian
/api/v1/vocabulary/                         GET reader  POST librarian
/api/v1/classify/                           POST librarian
/api/v1/export/                             GET librarian
/api/v1/imports/                            GET,POST librarian
/api/v1/imports/0/                          GET librarian
/api/v1/imports/0/original/                 GET librarian
/api/v1/imports/0/report/                   GET librarian
/api/v1/imports/0/resume/                   POST librarian
/api/v1/imports/0/stop/                     POST librarian
/api/v1/imports/0/undo/                     POST librarian
/api/v1/unknown_headings/                   GET librarian
/api/v1/unknown_headings/KEY/map/           POST librarian
/api/v1/unknown_headings/KEY/accept/        POST librarian
/api/v1/unknown_headings/KEY/dismiss/       POST librarian
/api/v1/unknown_headings/KEY/forget/        POST librarian
/api/v1/models/                             GET,POST librarian
/api/v1/models/rollback/                    POST librarian
/api/v1/models/0/                           GET librarian
/api/v1/models/0/activate/                  POST librarian
/api/v1/models/0/release/                   POST librarian
/api/v1/evaluations/                        GET librarian
/api/v1/evaluations/0/                      GET librarian
/api/v1/comparisons/                        GET,POST librarian
/api/v1/comparisons/0/                      GET librarian
/api/v1/comparisons/0/cancel/               POST librarian
/api/v1/comparisons/0/results/0/activate/   POST librarian
/api/v1/promises/                           GET librarian
/api/v1/promises/en/                        GET librarian
/api/v1/promises/en/recall/                 POST librarian
/api/v1/promises/en/lift/                   POST administrator
/api/v1/settings/                           GET librarian  PATCH administrator
/api/v1/spot_checks/                        GET librarian
/api/v1/spot_checks/0/                      GET librarian
/api/v1/spot_checks/0/answer/               POST librarian
/api/v1/doubtful_labels/                    GET librarian
/api/v1/doubtful_labels/0/                  GET librarian
/api/v1/doubtful_labels/0/answer/           POST librarian
/api/v1/jobs/                               GET librarian
/api/v1/jobs/0/                             GET librarian
/api/v1/jobs/0/cancel/                      POST librarian

/annif/v1/                                  GET librarian
/annif/v1/vocabs                            GET librarian
/annif/v1/projects                          GET librarian
/annif/v1/projects/en                       GET librarian
/annif/v1/projects/en/suggest               POST librarian
/annif/v1/projects/en/suggest-batch         POST librarian
/annif/v1/projects/en/learn                 POST nobody
/annif/v1/anything-else                     GET,POST librarian
"""
RANKS = ["anyone", "reader", "librarian", "administrator", "nobody"]
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
ACCOUNTS = {
    "no login": ("anyone", None),
    "closed administrator": ("anyone", {"is_staff": True, "is_superuser": True}),
    "reader": ("reader", {}),
    "librarian": ("librarian", {"is_staff": True}),
    "administrator": ("administrator", {"is_staff": True, "is_superuser": True}),
}


def table():
    for address, *cells in map(str.split, filter(None, TABLE.splitlines())):
        roles = {method: role for some, role in zip(cells[::2], cells[1::2], strict=True) for method in some.split(",")}
        yield address.replace("KEY", str(UUID(int=0))), {"HEAD": roles.get("GET"), **roles}


def views(patterns):
    for pattern in patterns:
        yield from views(pattern.url_patterns) if hasattr(pattern, "url_patterns") else [pattern.callback]


def test_every_address_is_in_the_table():
    listed = {resolve(address).func for address, _roles in table()}
    assert [
        f"{view.__module__}.{view.__name__}" for view in views(get_resolver().url_patterns) if view not in listed
    ] == []


def is_refused(reply, address):
    to_login = reply.get("Location", "").startswith("/admin/login/?next=")
    # Django sends a stranger who logs out to the first page, and from there to the login.
    return (
        reply.status_code in (401, 403, 405)
        or to_login
        or (address, reply.get("Location")) == ("/admin/logout/", "/admin/")
    )


@pytest.mark.django_db
@pytest.mark.parametrize("who", ACCOUNTS)
def test_each_role_may_do_what_the_table_says_and_no_more(who):
    rank, flags = ACCOUNTS[who]
    browser, program = Client(), Client()
    if flags is not None:
        user = User.objects.create_user("somebody", **flags)
        browser.force_login(user)
        program.defaults["HTTP_AUTHORIZATION"] = f"Token {create_token(user)}"
        User.objects.update(is_active=rank != "anyone")
    session = browser.cookies.output(attrs=[], header="", sep=";")
    wrong = []
    for address, roles in table():
        for method in METHODS:
            allowed = RANKS.index(rank) >= RANKS.index(roles.get(method) or "nobody")
            with transaction.atomic():
                by_token = address.startswith(("/api/", "/annif/"))
                reply = (
                    program.generic(method, address)
                    if by_token
                    else browser.generic(method, address, HTTP_COOKIE=session)
                )
                transaction.set_rollback(True)
            if (
                is_refused(reply, address) == allowed
                or reply.status_code == 500
                or "Content-Security-Policy" not in reply
            ):
                wrong.append(f"{method} {address}: {reply.status_code}")
    assert wrong == []


@pytest.mark.django_db
def test_a_session_has_the_same_rights_in_the_api_and_needs_a_csrf_token():
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(User.objects.create_user("reader"))
    assert [browser.get(f"/api/v1/{path}/").status_code for path in ("documents", "jobs")] == [200, 403]
    browser.force_login(User.objects.create_superuser("admin"))
    changes = [address for address, roles in table() if "POST" in roles and address not in ("/", "/oai", "/oai/")]
    assert [address for address in changes if browser.post(address).status_code not in (401, 403)] == []
