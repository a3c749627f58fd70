from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from library.models import AuditEntry, LoginAttempt, Token
from library.services.accounts import logins, tokens
from library.services.accounts.roles import Role, role_of

pytestmark = pytest.mark.django_db


def log_in(name="admin", password="password", address="192.0.2.1", client=None, url="/admin/login/", **headers):
    form = {"username": name, "password": password}
    return (client or Client()).post(url, form, REMOTE_ADDR=address, **headers).status_code


def api_status(token):
    return Client().get("/api/v1/documents/", HTTP_AUTHORIZATION=f"Token {token}").status_code


@pytest.mark.parametrize("role", Role)
def test_a_new_account_logs_in_with_the_password_that_was_shown(admin_client, role):
    form = {"username": "ayse", "role": role.value}
    password = admin_client.post("/admin/accounts/", form, follow=True).context["secret"]
    assert log_in("ayse", password) == 302
    assert role_of(User.objects.get(username="ayse")) == role
    assert password not in str(list(AuditEntry.objects.values()))
    assert "already an account" in admin_client.post("/admin/accounts/", {"username": "AYSE", "role": 1}).text


def test_a_librarian_cannot_raise_their_own_rights(client, admin_user):
    client.force_login(user := User.objects.create_user("ayse", is_staff=True))
    raised = {"username": "ayse", "role": 3, "active": "on", "is_superuser": "on"}
    for url in ("/admin/accounts/", f"/admin/accounts/{user.pk}/", f"/admin/accounts/{admin_user.pk}/password/"):
        assert client.post(url, raised).status_code == 403
    client.post("/admin/tokens/", {"name": "mine", "account": admin_user.pk})
    assert Token.objects.get().user == user
    assert role_of(User.objects.get(pk=user.pk)) == Role.LIBRARIAN


@pytest.mark.parametrize("change", [{"role": 2, "active": "on"}, {"role": 3}])
def test_the_last_administrator_stays(admin_client, admin_user, change):
    url, form = f"/admin/accounts/{admin_user.pk}/", {"username": "admin", **change}
    assert "last administrator" in admin_client.post(url, form).text
    User.objects.create_superuser("second")
    assert admin_client.post(url, form).status_code == 302
    assert User.objects.get(is_superuser=True, is_active=True).username == "second"


def test_a_closed_account_loses_its_sessions_and_tokens_for_good(admin_client):
    user, browser = User.objects.create_user("ayse", password="password"), Client()
    browser.force_login(user)
    token = tokens.create_token(user)
    for form in ({}, {"active": "on"}):
        admin_client.post(f"/admin/accounts/{user.pk}/", {"username": "ayse", "role": 1, **form})
        assert (browser.get("/admin/documents/").status_code, api_status(token), log_in("ayse")) == (302, 401, 200)


def test_a_token_is_not_listed_and_is_revoked_only_by_its_owner_or_an_administrator(client, admin_client, admin_user):
    client.force_login(User.objects.create_user("reader"))
    tokens.create_token(admin_user, "the administrator's")
    secret = client.post("/admin/tokens/", {"name": "script"}, follow=True).context["secret"]
    others, own = Token.objects.order_by("id")
    assert api_status(secret) == 200
    listed = client.get("/admin/tokens/")
    assert (list(listed.context["rows"]), secret in listed.text) == ([own], False)
    assert client.post(f"/admin/tokens/{others.pk}/revoke/").status_code == 404
    admin_client.post(f"/admin/tokens/{own.pk}/revoke/")
    assert api_status(secret) == 401


def test_changing_ones_password_needs_the_old_one_and_ends_other_sessions(admin_client, admin_user):
    (other := Client()).force_login(admin_user)
    form = {"new_password1": "a long new phrase", "new_password2": "a long new phrase"}
    assert admin_client.post("/admin/password_change/", {**form, "old_password": "wrong"}).status_code == 200
    assert admin_client.post("/admin/password_change/", {**form, "old_password": "password"}).status_code == 302
    assert [browser.get("/admin/documents/").status_code for browser in (admin_client, other)] == [200, 302]
    assert log_in(password="a long new phrase") == 302


@pytest.mark.parametrize("name", ["admin", "nobody"])
def test_five_failures_stop_an_address_for_a_while(admin_user, name):
    tries = [log_in(name, "wrong", HTTP_X_FORWARDED_FOR=f"198.51.100.{n}") for n in range(7)]
    assert tries == [200] * 5 + [429] * 2
    assert log_in(name) == 429
    assert log_in(address="192.0.2.2") == 302
    LoginAttempt.objects.update(created_at=timezone.now() - timedelta(minutes=16))
    assert log_in() == 302


def test_one_network_cannot_try_account_after_account():
    tries = [logins.begin(f"user{n}", f"2001:db8::{n + 1:x}") for n in range(51)]
    assert [bool(attempt) for attempt in tries] == [True] * 50 + [False]


def test_guessing_from_everywhere_does_not_lock_the_owner_out(admin_user):
    def guess():
        return sum(bool(logins.begin("admin", f"192.0.2.{n // 5}")) for n in range(40))

    own = Client()
    assert log_in(client=own) == 302
    del own.cookies["sessionid"]
    assert guess() == 25
    assert log_in(address="203.0.113.1") == 429
    assert log_in(url=f"/admin/login/?pass={logins.new_pass('somebody else')}") == 429
    assert log_in(client=own) == 302

    call_command("reset_password", "admin", stdout=(printed := StringIO()), stderr=(note := StringIO()))
    assert guess() == 25
    assert log_in(password=printed.getvalue().strip(), url=note.getvalue().split()[-1]) == 302
