from dataclasses import replace

import pytest
from django.contrib.auth.validators import UnicodeUsernameValidator
from hypothesis import given
from hypothesis import strategies as st

from library.machine.campus_settings import CampusSettings
from library.services.accounts.campus.claims import person_of
from library.services.accounts.roles import Role

GROUPS = map(frozenset, (["students"], ["library staff", "ayse@example.edu", "500"], ["systems"]))
CAMPUS = CampusSettings("https://example.edu", "lib", "hush", "openid", "", "groups", *GROUPS, 7)


@pytest.mark.parametrize(
    ("claim", "claims", "role"),
    [
        ("groups", {"groups": ["students", "systems", "library staff"]}, Role.ADMINISTRATOR),
        ("groups", {"groups": "library staff"}, Role.LIBRARIAN),
        ("groups", {"groups": [500]}, Role.LIBRARIAN),
        ("groups", {"groups": {"students": {"1": "campus"}}}, Role.READER),
        ("groups", {"groups": "former systems"}, None),
        ("groups", {"groups": [["systems"], None, "Systems"]}, None),
        ("groups", {"roles": ["systems"]}, None),
        ("realm_access.roles", {"realm_access": {"roles": ["systems"]}}, Role.ADMINISTRATOR),
        ("realm_access.roles", {"realm_access": ["systems"]}, None),
        ("access.lib.edu.roles", {"access": {"lib": {}, "lib.edu": {"roles": ["students"]}}}, Role.READER),
        ("https://example.edu/roles", {"https://example.edu/roles": ["students"]}, Role.READER),
        ("email", {"email": "ayse@example.edu", "email_verified": True}, Role.LIBRARIAN),
        ("email", {"email": "ayse@example.edu", "email_verified": "false"}, None),
    ],
)
def test_the_role_is_the_highest_that_the_claim_gives(claim, claims, role):
    campus = replace(CAMPUS, role_claim=claim)
    assert person_of(campus, {"sub": "1", **claims}, {}).role == role
    assert person_of(campus, {"sub": "1"}, claims).role == role


def test_the_id_token_outranks_userinfo():
    assert person_of(CAMPUS, {"sub": "1", "groups": []}, {"groups": ["systems"]}).role is None


def test_everybody_can_be_made_a_reader():
    assert person_of(replace(CAMPUS, readers=frozenset("*")), {"sub": "1"}, {}).role == Role.READER


@given(st.text(st.characters(), max_size=200) | st.none() | st.lists(st.integers()))
def test_any_name_gives_an_account_that_can_be_stored_and_edited(name):
    person = person_of(CAMPUS, {"sub": "|", "preferred_username": name, "name": name}, {})
    UnicodeUsernameValidator()(person.username)
    assert len(person.username) <= 140
    assert len(person.full_name) <= 150
    assert b"\0" not in person.full_name.encode()
