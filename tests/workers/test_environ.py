import pytest
from django.core.handlers.wsgi import WSGIRequest
from tornado.httputil import HTTPHeaders, RequestStartLine

from workers.environ import environ_of


def request_of(target="/", headers="", peer="127.0.0.1"):
    return WSGIRequest(environ_of(RequestStartLine("GET", target, "HTTP/1.1"), HTTPHeaders.parse(headers), peer))


@pytest.mark.parametrize(
    "target", ["/a%C4%9F/b?q=s%C3%BCt+x", "//a%C4%9F/b?q=s%C3%BCt+x", "http://h/a%C4%9F/b?q=s%C3%BCt+x"]
)
def test_the_path_and_the_query_reach_django(target):
    request = request_of(target, "Cookie: a=1\r\nCookie: b=2\r\n")
    assert (request.path, request.GET["q"], request.COOKIES) == ("/ağ/b", "süt x", {"a": "1", "b": "2"})


@pytest.mark.parametrize(
    ("peer", "header", "caller"),
    [
        ("127.0.0.1", "X-Forwarded-For: 192.0.2.9, 192.0.2.1", "192.0.2.1"),
        ("127.0.0.1", "X-Forwarded-For: 192.0.2.1:4711", "192.0.2.1"),
        ("127.0.0.1", "X-Forwarded-For: [2001:db8::1]:4711", "2001:db8::1"),
        ("127.0.0.1", "X-Forwarded-For: 2001:db8::1", "2001:db8::1"),
        ("127.0.0.1", "X-Forwarded-For: unknown", "127.0.0.1"),
        ("127.0.0.1", "X_Forwarded_For: 192.0.2.1", "127.0.0.1"),
        ("192.0.2.7", "X-Forwarded-For: 192.0.2.1", "192.0.2.7"),
    ],
)
def test_only_the_trusted_proxy_says_who_is_calling(monkeypatch, peer, header, caller):
    monkeypatch.setenv("CLASSMARK_TRUSTED_PROXY", "127.0.0.1")
    request = request_of(headers=f"{header}\r\nX-Forwarded-Proto: https\r\n", peer=peer)
    assert (request.META["REMOTE_ADDR"], request.is_secure()) == (caller, peer == "127.0.0.1")
