import threading
import time
from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.utils import timezone
from joserfc.jwk import RSAKey

from library.machine import campus_settings
from library.models import Action, AuditEntry, CampusIdentity
from library.services.accounts import tokens
from library.services.accounts.campus import identities
from library.services.accounts.campus import provider as exchange
from library.services.accounts.campus.claims import Person
from library.services.accounts.first_account import give_first_password
from library.services.accounts.roles import Role, role_of
from library.services.backups import restoring
from library.services.backups.making import back_up
from tests.backups import empty_the_library
from tests.campus import query_of, running_provider
from tests.servers import free_port

pytestmark = pytest.mark.django_db

DISCOVERY = campus_settings.DISCOVERY


@pytest.fixture(scope="module")
def running():
    with running_provider() as provider:
        yield provider


@pytest.fixture(autouse=True)
def provider(running, settings, monkeypatch):
    running.behave()
    for name, value in running.register("http://testserver").items():
        monkeypatch.setenv(name, value)
    settings.CAMPUS = campus_settings.read()
    monkeypatch.setattr(exchange, "_silent_until", 0.0)
    running.knows("s1", preferred_username="ayse", name="Ayşe Işık", email="ayse@example.edu", groups=["library"])
    return running


@pytest.fixture
def way_back(provider):
    """Goes to the provider and logs in there."""

    def go(browser, subject="s1", **asked):
        return provider.answer(browser.get("/admin/campus/login/", asked)["Location"], sub=subject)

    return go


@pytest.fixture
def log_in(way_back):
    def whole_way(subject="s1", browser=None, **asked):
        browser = browser or Client()
        return browser.get(way_back(browser, subject, **asked))

    return whole_way


def who(browser):
    return browser.get("/admin/tokens/").wsgi_request.user.username


def account(subject="s1"):
    return User.objects.get(campus__subject=subject)


def api(token, path="jobs"):
    return Client().get(f"/api/v1/{path}/", HTTP_AUTHORIZATION=f"Token {token}")


# Logging in


def test_the_first_login_makes_an_account_and_the_trail_says_so(client, log_in):
    assert "/admin/campus/login/?next=%2Fadmin%2Ftopics%2F" in client.get("/admin/topics/", follow=True).text
    assert log_in(browser=client, next="/admin/documents/?q=ışık")["Location"] == (
        "/admin/documents/?q=%C4%B1%C5%9F%C4%B1k"
    )
    user = account()
    assert (who(client), user.first_name, role_of(user)) == ("ayse", "Ayşe Işık", Role.LIBRARIAN)
    trail = AuditEntry.objects.order_by("id").values_list("action", "subject", "user")
    assert list(trail) == [(Action.ACCOUNT, "ayse", None), (Action.LOGIN, "ayse", user.pk)]


def test_when_it_is_off_there_is_no_button_and_no_way_in(client, settings):
    settings.CAMPUS = None
    assert "campus" not in client.get("/admin/login/").text
    assert [client.get(f"/admin/campus/{step}/").status_code for step in ("login", "callback")] == [404, 404]


def test_the_role_may_come_from_userinfo_which_must_be_about_the_same_person(provider, log_in):
    provider.id_token = {"groups": None}
    assert log_in().status_code == 302
    for answer in ({"sub": "s2", "groups": ["systems"]}, ("", 500)):
        provider.instead["/userinfo"] = lambda answer=answer: answer
        assert log_in().status_code == 503
        assert role_of(account()) == Role.LIBRARIAN


def test_a_provider_that_wants_the_secret_in_the_form_gets_it_there(provider, log_in, settings):
    client = provider.register("http://testserver", auth_method="client_secret_post")
    given = {name: client[f"CLASSMARK_OIDC_{name.upper()}"] for name in ("client_id", "client_secret")}
    settings.CAMPUS = replace(settings.CAMPUS, **given)
    provider.metadata = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    assert log_in().status_code == 302


@pytest.mark.parametrize(
    "asked", ["https://example.org/", "//example.org", "/\\example.org", "javascript:1", "/a" * 2500]
)
def test_next_stays_on_this_site(log_in, asked):
    assert log_in(next=asked)["Location"] == "/admin/"


# Whose account it is


def test_only_the_issuer_and_subject_say_who_it_is(provider, log_in, settings):
    local = User.objects.create_superuser("Ayse", "ayse@example.edu", "password")
    provider.knows("s2", preferred_username="ayse", email="ayse@example.edu", groups=["students"])
    assert [who(log_in(subject).client) for subject in ("s1", "s2")] == ["ayse-2", "ayse-3"]
    provider.knows("s1", preferred_username="renamed", groups=["library"])
    assert who(log_in().client) == "ayse-2"
    with running_provider() as other:
        other.knows("s1", groups=["students"])
        given = other.register("http://testserver")
        same = {name: given[f"CLASSMARK_OIDC_{name.upper()}"] for name in ("issuer", "client_id", "client_secret")}
        settings.CAMPUS = replace(settings.CAMPUS, **same)
        assert who(log_in().client) == "s1"
    assert Client().post("/admin/login/", {"username": "Ayse", "password": "password"}).status_code == 302
    assert not CampusIdentity.objects.filter(user=local).exists()


@pytest.mark.django_db(transaction=True)
def test_first_logins_at_one_moment_make_one_account_each(admin_user):
    together = threading.Barrier(4)

    def arrive(subject):
        together.wait()
        admitted.append(identities.admit("https://example.edu", Person(subject, "ayse", "", Role.READER)).username)
        connection.close()

    admitted, threads = [], [threading.Thread(target=arrive, args=[subject]) for subject in "1122"]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert sorted(admitted) == ["ayse", "ayse", "ayse-2", "ayse-2"]


@pytest.mark.django_db(transaction=True)
def test_a_restored_library_knows_the_same_people(provider, log_in, tmp_path):
    log_in()
    before = account()
    back_up(tmp_path / "all.zip")
    empty_the_library()
    restoring.restore(tmp_path / "all.zip")
    provider.knows("s1", preferred_username="renamed", groups=["library"])
    assert who(log_in().client) == "ayse"
    assert User.objects.get() == before


# Roles, and losing them


def test_somebody_without_a_matching_value_gets_no_account(provider, log_in, caplog):
    provider.knows("s2", groups=["guests"])
    refused = log_in("s2")
    assert (refused.status_code, "has no role" in refused.text, User.objects.exists()) == (403, True, False)
    assert "no role from the claim 'groups'" in caplog.text


def test_the_role_follows_the_claim_also_in_other_sessions_and_tokens(provider, log_in):
    provider.knows("s1", groups=["systems"])
    earlier, token = log_in().client, tokens.create_token(account())
    assert (earlier.get("/admin/accounts/").status_code, api(token).status_code) == (200, 200)

    provider.knows("s1", groups=["students"])
    log_in()
    assert (earlier.get("/admin/accounts/").status_code, api(token).status_code) == (403, 403)

    provider.knows("s1", groups=[])
    assert log_in().status_code == 403
    assert api(token, "documents").status_code == 401
    assert AuditEntry.objects.latest("id").details == {"role": {"from": "reader", "to": None}}

    provider.knows("s1", groups=["library"])
    log_in()
    assert (who(earlier), api(token).status_code) == ("", 200)


def test_without_a_new_login_a_session_lasts_twelve_hours_and_a_token_a_week(log_in):
    browser, token = log_in().client, tokens.create_token(account())
    ends = Session.objects.get().expire_date
    assert timedelta(hours=11.9) < ends - timezone.now() <= timedelta(hours=12)
    browser.session.save()
    assert Session.objects.get().expire_date == ends

    for days, status in ((6.9, 200), (7.1, 401)):
        CampusIdentity.objects.update(confirmed_at=timezone.now() - timedelta(days=days))
        assert api(token).status_code == status
    assert "logged in through the campus" in api(token).text
    log_in()
    assert api(token).status_code == 200


@pytest.mark.parametrize("issuer", [None, "https://example.edu"])
def test_turning_the_provider_off_ends_its_sessions_and_tokens(log_in, settings, issuer):
    browser, token = log_in().client, tokens.create_token(account())
    settings.CAMPUS = issuer and replace(settings.CAMPUS, issuer=issuer)
    assert (who(browser), api(token).status_code) == ("", 401)


def test_an_administrator_can_rename_and_close_the_account_but_not_set_its_role(admin_client, log_in):
    browser, url = log_in().client, f"/admin/accounts/{account().pk}/"
    assert admin_client.get("/admin/accounts/").text.count(">Campus</span>") == 1
    admin_client.post(url, {"username": "isik", "role": 3})
    refused = log_in()
    assert (refused.status_code, "is closed" in refused.text, who(refused.client)) == (403, True, "")

    assert admin_client.post(url, {"username": "isik", "role": 3, "active": "on"})["Location"] == "/admin/accounts/"
    assert (role_of(account()), account().first_name, who(browser)) == (Role.LIBRARIAN, "Ayşe Işık", "")
    assert who(log_in().client) == "isik"


def test_a_campus_administrator_does_not_replace_the_last_local_one(provider, log_in, admin_user):
    provider.knows("s1", groups=["systems"])
    reply = log_in().client.post(f"/admin/accounts/{admin_user.pk}/", {"username": "admin", "role": 3})
    assert "last administrator with a password" in reply.text


def test_a_campus_account_gets_no_password_in_any_way(provider, log_in):
    provider.knows("s1", preferred_username="admin", groups=["systems"])
    browser = log_in().client
    assert "password_change" not in browser.get("/admin/tokens/").text
    assert "no password here" in browser.get("/admin/password_change/").text
    assert "no password here" in browser.post(f"/admin/accounts/{account().pk}/password/", follow=True).text
    with pytest.raises(CommandError, match="no password here"):
        call_command("reset_password", "admin")
    assert give_first_password() is None
    user = account()
    assert not user.has_usable_password()

    user.set_password("password")  # as Django's `changepassword` does
    user.save()
    assert Client().post("/admin/login/", {"username": "admin", "password": "password"}).status_code == 200


# What people do on the way


def test_two_tabs_each_arrive_at_their_page(client, way_back):
    pages = ["/admin/topics/", "/admin/documents/"]
    tabs = [way_back(client, next=page) for page in pages]
    assert [client.get(tab)["Location"] for tab in tabs] == pages


def test_going_back_or_reloading_changes_nothing(client, provider):
    form = client.get("/admin/campus/login/")["Location"]
    client.get(back := provider.answer(form, sub="s1"))
    assert client.get(back)["Location"] == "/admin/"
    assert client.get(provider.answer(form, action="deny"))["Location"] == "/admin/"
    assert (who(client), AuditEntry.objects.filter(action=Action.LOGIN).count()) == ("ayse", 1)
    client.post("/admin/logout/")
    assert (client.get(back).status_code, who(client)) == (400, "")


def test_the_way_back_works_only_in_its_browser_in_time_and_once(client, way_back, monkeypatch):
    back, other = way_back(client), Client()
    way_back(other)
    assert "another browser" in other.get(back).text
    with monkeypatch.context() as patch:
        later = time.time() + 1801
        patch.setattr(time, "time", lambda: later)
        assert client.get(back).status_code == 400
    other.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    assert [client.get(back).status_code, other.get(back).status_code, who(other)] == [302, 503, ""]


def test_a_refusal_at_the_provider_leads_to_the_login_page(client, provider):
    form = client.get("/admin/campus/login/", {"next": "/admin/topics/"})["Location"]
    back = provider.answer(form, action="deny")
    for url in (back.replace("state=", "left_out="), back):
        reply = client.get(url)
        assert (reply.status_code, "cancelled or refused" in reply.text) == (403, True)
    assert reply.context["next"] == "/admin/topics/"


def test_abandoned_attempts_do_not_pile_up(client):
    for _ in range(7):
        client.get("/admin/campus/login/", {"next": "/" + "a" * 899})
        for name in [name for name, cookie in client.cookies.items() if not cookie.value]:
            del client.cookies[name]
    assert len(client.cookies) == 4
    assert len(client.cookies.output(attrs=[], header="")) < 7000
    assert not Session.objects.exists()


def test_after_logging_out_the_provider_is_told_to_ask_again(client, log_in):
    def prompt():
        for name in [name for name, cookie in client.cookies.items() if not cookie.value]:
            del client.cookies[name]
        return query_of(client.get("/admin/campus/login/")["Location"]).get("prompt")

    log_in(browser=client)
    client.post("/admin/logout/")
    assert prompt() == "login"
    log_in(browser=client)
    assert prompt() is None


# A provider that fails


@pytest.mark.parametrize(
    "change",
    [
        *({"iss": "https://example.edu"}, {"aud": "another"}, {"exp": 1_000_000_000}, {"exp": None}),
        *({"nonce": "another"}, {"nonce": None}, {"sub": ""}, {"sub": "a\0"}),
    ],
)
def test_an_id_token_that_is_not_for_this_login_is_refused(provider, log_in, caplog, change):
    provider.id_token = {"name": "Signed again"}
    assert log_in().status_code == 302
    provider.id_token = change
    refused = log_in()
    assert (refused.status_code, who(refused.client)) == (503, "")
    assert next(iter(change)) in caplog.text.partition("cannot be used")[2].splitlines()[0]


def test_an_id_token_signed_with_another_key_is_refused(provider, log_in, caplog):
    provider.signing_key = RSAKey.generate_key(2048)
    assert (log_in().status_code, User.objects.exists()) == (503, False)
    assert "bad_signature" in caplog.text


@pytest.mark.parametrize("path", [DISCOVERY, "/token", "/jwks"])
@pytest.mark.parametrize("answer", [("", 502), ("", 404), "<html>", [1], {"access_token": "a", "token_type": "Bearer"}])
def test_a_senseless_answer_gives_a_message(client, provider, way_back, path, answer):
    back = way_back(client)
    provider.instead[path] = lambda: answer
    reply = client.get(back)
    assert (reply.status_code, User.objects.exists()) == (503, False)
    assert ("does not answer" if answer == ("", 502) else "finds the cause in the log") in reply.text


@pytest.mark.parametrize("change", [{"issuer": "https://example.edu"}, {"token_endpoint": "http://example.edu/token"}])
def test_nobody_is_sent_to_a_provider_that_names_another_issuer_or_plain_http(client, provider, caplog, change):
    provider.metadata = change
    assert client.get("/admin/campus/login/").status_code == 503
    assert next(iter(change)) in caplog.text


def test_a_wrong_secret_is_logged_without_the_secret(provider, log_in, settings, caplog, monkeypatch):
    monkeypatch.setenv("CLASSMARK_LOG_DETAILS", "1")
    settings.CAMPUS = replace(settings.CAMPUS, client_secret="hush")
    assert log_in().status_code == 503
    assert "invalid_client" in caplog.text
    provider.instead["/token"] = lambda: ({"error": "invalid_client", "error_description": "Not hush"}, 401)
    assert "hush" not in log_in().text + caplog.text


def test_a_provider_that_is_down_gives_a_message(client, settings):
    settings.CAMPUS = replace(settings.CAMPUS, issuer=f"http://127.0.0.1:{free_port()}")
    reply = client.get("/admin/campus/login/")
    assert (reply.status_code, "does not answer" in reply.text, 'name="password"' in reply.text) == (503, True, True)


def test_a_silent_provider_is_given_up_and_not_waited_for_again_at_once(client, provider, monkeypatch):
    monkeypatch.setattr(exchange, "SECONDS", 1.0)
    asked, over = [], threading.Event()
    provider.instead[DISCOVERY] = lambda: asked.append(1) or str(over.wait(30))
    try:
        replies = [client.get("/admin/campus/login/") for _ in range(2)]
    finally:
        over.set()
    assert ([reply.status_code for reply in replies], len(asked)) == ([503, 503], 1)
