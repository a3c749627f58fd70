"""Clients that stop in the middle of a download or an upload."""

import http.client
import io
import random
import resource
import socket
import zipfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests import servers
from tests.service import PATIENCE, Service, wait_for

pytestmark = pytest.mark.slow
MB = 2**20
ORIGINAL = random.Random(0).randbytes(40 * MB)


@pytest.fixture(scope="module", params=["folder", "bucket"])
def web(request):
    with ExitStack() as stack:
        env = stack.enter_context(servers.s3_bucket()).settings if request.param == "bucket" else {}
        service = stack.enter_context(Service(command="web", env=env))
        document = service.post("documents/", files={"file": ("large.bin", ORIGINAL)}).json()["id"]
        service.original = f"documents/{document}/original/"
        yield service


@pytest.fixture
def begin(web):
    """Sends a request's headers, and returns its connection."""
    with ExitStack() as stack:

        def send(method, path, headers):
            client = http.client.HTTPConnection(urlsplit(web.url).netloc, timeout=PATIENCE)
            stack.enter_context(closing(client)).request(method, f"/api/v1/{path}", headers=headers)
            return client

        yield send


def assert_serves(web, title):
    assert web.signed_in().get(f"{web.url}/admin/documents/").status_code == 200
    assert web.post("documents/", files={"file": (f"{title}.txt", f"{title}. " * 20_000)}).status_code == 201
    assert web.get(web.original).content == ORIGINAL


def server_of(web):
    [server] = web.processes("classmark web server")
    return server


def held_bytes(web):
    """The web server's memory, and the temporary files that it has open."""
    server, size = server_of(web), 0
    for link in server_files(server):
        with suppress(FileNotFoundError):
            size += link.stat().st_size if link.readlink().is_relative_to(web.home / "scratch") else 0
    return server.memory_info().rss + size


def server_files(server):
    return list(Path(f"/proc/{server.pid}/fd").iterdir())


def test_paused_downloads_hold_no_thread_and_little_else_and_go_on_whole(web, begin):
    token = {"Authorization": f"Token {web.token}"}
    assert_serves(web, "before")
    before = held_bytes(web)
    originals = [begin("GET", web.original, token).getresponse() for _ in range(12)]
    exports = [begin("GET", "export/?format=zip", token).getresponse() for _ in range(12)]
    assert {reply.status for reply in originals + exports} == {200}

    assert_serves(web, "meanwhile")
    assert held_bytes(web) - before < 24 * 6 * MB  # each is 40 MB
    assert originals[0].read() == ORIGINAL
    with zipfile.ZipFile(io.BytesIO(exports[0].read())) as export:
        assert [export.read(name) for name in export.namelist() if name.endswith("large.bin")] == [ORIGINAL]


@pytest.mark.parametrize("web", ["folder"], indirect=True)
def test_when_paused_exports_fill_their_room_the_one_paused_longest_makes_way(web, begin):
    token = {"Authorization": f"Token {web.token}"}
    replies = [begin("GET", "export/?format=zip", token).getresponse() for _ in range(30)]
    assert {reply.status for reply in replies} <= {200, 503}
    whole = wait_for(lambda: (reply := web.get("export/?format=zip")).ok and reply.content, "room", pause=1)
    assert zipfile.ZipFile(io.BytesIO(whole)).testzip() is None
    with pytest.raises((http.client.IncompleteRead, ConnectionError)):
        replies[0].read()


@pytest.mark.parametrize("web", ["folder"], indirect=True)
def test_a_client_that_hangs_up_leaves_no_file_open(web, begin):
    def open_files():
        paths = [file.path for file in server_of(web).open_files()]
        return [path for path in paths if path.startswith(str(web.home / "files"))]

    token = {"Authorization": f"Token {web.token}"}
    clients = [begin("GET", path, token) for path in (web.original, "export/?format=zip")]
    wait_for(lambda: len(open_files()) == 2, "both to read the original")
    for client in clients:
        client.close()
    wait_for(lambda: not open_files(), "the files to be closed")


@pytest.mark.parametrize("web", ["folder"], indirect=True)
def test_an_export_reaches_a_proxy_that_speaks_the_older_http(web):
    address = urlsplit(web.url)
    with socket.create_connection((address.hostname, address.port), PATIENCE) as proxy:
        headers = f"Connection: keep-alive\r\nAuthorization: Token {web.token}\r\n"
        proxy.sendall(f"GET /api/v1/export/ HTTP/1.0\r\n{headers}\r\n".encode())
        assert proxy.makefile("rb").read().partition(b"\r\n\r\n")[2] == web.get("export/").content


@pytest.mark.parametrize("web", ["folder"], indirect=True)
def test_paused_uploads_of_strangers_take_a_limited_room_and_none_of_a_librarians(web, begin):
    assert_serves(web, "before the uploads")
    before = held_bytes(web)
    for _ in range(80):
        begin("POST", "documents/", {"Content-Length": 8 * MB}).send(bytes(8 * MB - 1))
    assert held_bytes(web) - before < 300 * MB  # 640 MB were sent
    assert_serves(web, "during the uploads")


@pytest.mark.parametrize("web", ["folder"], indirect=True)
def test_more_silent_connections_than_are_allowed_keep_nobody_out(web):
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    address = urlsplit(web.url)
    with ExitStack() as stack:
        silent = [stack.enter_context(socket.create_connection((address.hostname, address.port))) for _ in range(1100)]
        assert_serves(web, "among the silent")
        assert silent[0].recv(1) == b""
        assert len(server_files(server_of(web))) < 1100
    assert "Traceback" not in web.output
