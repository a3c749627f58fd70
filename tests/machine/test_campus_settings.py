import pytest

from library.machine import campus_settings
from library.machine.home import StartError

WHOLE = {"ISSUER": "https://login.example.edu/x", "CLIENT_ID": "lib", "CLIENT_SECRET": "hush", "READERS": "a, b c,"}


@pytest.fixture
def read(monkeypatch):
    def with_values(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"CLASSMARK_OIDC_{name}", value)
        return campus_settings.read()

    return with_values


def test_without_settings_it_is_off(read):
    assert read() is None
    assert read(ISSUER="", CLIENT_ID=" ") is None


def test_the_defaults(read):
    campus = read(**WHOLE)
    assert (campus.scopes, campus.role_claim, campus.token_days) == ("openid profile email", "groups", 7)
    assert (campus.readers, campus.librarians, campus.administrators) == ({"a", "b c"}, set(), set())
    assert "hush" not in repr(campus)


@pytest.mark.parametrize("ending", ["/", "/.well-known/openid-configuration", " \n"])
def test_an_issuer_is_the_same_however_it_was_pasted(read, ending):
    assert read(**WHOLE | {"ISSUER": WHOLE["ISSUER"] + ending}).issuer == WHOLE["ISSUER"]


def test_values_with_commas_come_as_json_and_openid_is_always_asked_for(read):
    campus = read(**WHOLE, LIBRARIANS='["cn=staff,dc=edu"]', SCOPES="profile,groups")
    assert (campus.librarians, campus.scopes) == ({"cn=staff,dc=edu"}, "openid profile groups")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        *(({name: ""}, f"needs .*OIDC_{name}") for name in WHOLE),
        ({"LIBRARIAN": "staff"}, "LIBRARIAN is not a setting"),
        *(({"ISSUER": url}, "ISSUER must") for url in ("example.edu", "http://example.edu", "https://[", "/")),
        ({"ISSUER": "https://lib:hush@example.edu"}, "ISSUER must"),
        ({"ADMINISTRATORS": "*"}, "Only CLASSMARK_OIDC_READERS"),
        *(({"LIBRARIANS": given}, "JSON list") for given in ("cn=staff,dc=edu", "[staff]", "[1]")),
        *(({"TOKEN_DAYS": days}, "number of days") for days in ("0", "a week")),
    ],
)
def test_a_mistake_is_named_without_the_secret(read, change, named):
    with pytest.raises(StartError, match=named) as refusal:
        read(**WHOLE | change)
    assert "hush" not in str(refusal.value)
