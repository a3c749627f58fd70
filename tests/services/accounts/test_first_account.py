import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import User

from library.services.accounts.first_account import ensure_account, give_first_password

pytestmark = pytest.mark.django_db


def test_the_password_is_given_once_also_if_a_command_made_the_account():
    ensure_account()
    assert not User.objects.get().has_usable_password()
    password = give_first_password()
    assert give_first_password() is None
    assert authenticate(username="admin", password=password).is_superuser


def test_a_library_whose_admin_was_removed_does_not_get_a_new_one():
    User.objects.create_superuser("ayse", password="her own")
    assert give_first_password() is None
    assert [user.username for user in User.objects.all()] == ["ayse"]
