"""The real `serve`, from the first password to Ctrl-C."""

import http.client
import re
import socket
from urllib.parse import urlsplit

import pytest
import requests

from tests.samples import demo_records
from tests.service import Service, wait_for

pytestmark = pytest.mark.slow
MB = 2**20


@pytest.fixture(scope="module")
def service():
    with Service(env={"CLASSMARK_MAX_FILE_SIZE": "20MB", "CLASSMARK_MAX_UNPACKED_SIZE": "30MB"}) as running:
        yield running


def filed(service, reply):
    assert reply.status_code == 201, reply.text
    path = f"documents/{reply.json()['id']}/"
    return wait_for(lambda: (found := service.get(path).json())["status"] != "pending" and found, "filing")


def test_the_printed_password_opens_the_admin_and_its_static_files_are_served(service):
    page = service.signed_in().get(f"{service.url}/admin/").text
    files = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
    assert {requests.get(service.url + file).status_code for file in files} == {200}


def test_a_stranger_gets_only_the_login_and_healthz(service):
    assert urlsplit(requests.get(service.url).url).path == "/admin/login/"
    assert requests.get(f"{service.url}/api/v1/documents/").status_code == 401
    assert requests.get(f"{service.url}/api/v1/docs/").status_code == 401
    assert "DEBUG" not in requests.get(f"{service.url}/nowhere").text
    assert requests.get(service.url, headers={"Host": "elsewhere.example"}).status_code == 400
    assert service.is_healthy()
    assert service.run("health").stdout == "All is in order.\n"


def test_an_import_is_learned_and_an_upload_is_then_archived(service):
    service.run("shell", "-c", "from library.services.promise.model_versions import set_target; set_target(0.8)")
    assert service.post("imports/", json=demo_records()).status_code == 202
    wait_for(lambda: service.sql("SELECT 1 FROM library_trainedmodel WHERE active"), "automatic training")

    known = demo_records()[0]
    document = filed(service, service.post("documents/", files={"file": ("new.txt", known["text"] + " Again.")}))
    assert (document["status"], document["topics"]) == ("archived", known["topics"])
    wait_for(lambda: service.get(f"documents/{document['id']}/").json()["keywords"], "keywords")
    for private in (known["text"][:30], service.token):
        assert private not in service.output + (service.home / "postgres/server.log").read_text()


def test_a_large_upload_is_taken_with_a_token_or_a_session_and_also_in_chunks(service):
    assert service.post("documents/", files={"file": ("a.bin", b"\1" * 9 * MB)}).status_code == 201
    browser = service.signed_in()
    reply = browser.post(
        f"{service.url}/api/v1/documents/",
        files={"file": ("b.bin", b"\2" * 9 * MB)},
        headers={"X-CSRFToken": browser.cookies["csrftoken"]},
    )
    assert reply.status_code == 201
    chunks = iter([b'{"text": "Sent ', b'in chunks."}'])
    assert service.post("documents/", data=chunks, headers={"Content-Type": "application/json"}).status_code == 201


@pytest.mark.parametrize(
    ("known", "size", "status", "said"), [(False, 9, 401, b"Sign in"), (True, 32, 413, b"MAX_UNPACKED_SIZE")]
)
def test_too_large_an_upload_is_refused_before_it_is_sent(service, known, size, status, said):
    client = http.client.HTTPConnection(urlsplit(service.url).netloc, timeout=60)
    headers = {"Content-Length": size * MB, "Authorization": f"Token {service.token if known else 'wrong'}"}
    client.request("POST", "/api/v1/imports/", headers=headers)
    reply = client.getresponse()
    assert reply.status == status
    assert said in reply.read()


def test_a_client_that_sends_it_all_the_same_still_reads_the_refusal(service):
    reply = service.post("documents/", files={"file": ("c.bin", b"\3" * 32 * MB)})
    assert (reply.status_code, "MAX_UNPACKED_SIZE" in reply.json()["detail"]) == (413, True)
    endless = (b"\4" * MB for _ in range(12))
    assert requests.post(f"{service.url}/api/v1/documents/", data=endless).status_code == 401


def test_one_connection_serves_replies_with_and_without_a_body(service):
    document = service.post("documents/", files={"file": ("d.bin", b"\5" * MB)}).json()["id"]
    client = http.client.HTTPConnection(urlsplit(service.url).netloc, timeout=60)

    def ask(method, path):
        client.request(method, f"/api/v1/{path}", headers={"Authorization": f"Token {service.token}"})
        reply = client.getresponse()
        return reply.status, reply.getheader("Content-Length"), len(reply.read()), reply.will_close

    assert ask("HEAD", f"documents/{document}/original/") == (200, str(MB), 0, False)
    assert ask("GET", f"documents/{document}/original/") == (200, str(MB), MB, False)
    assert ask("HEAD", "export/") == (200, None, 0, False)
    assert ask("DELETE", f"documents/{document}/") == (204, None, 0, False)
    assert ask("GET", "topics/")[0] == 200


@pytest.mark.parametrize("title", ["web server", "uploads worker", "schedule"])
def test_a_child_that_dies_is_replaced(service, title):
    [child] = service.processes(f"classmark {title}")
    child.kill()
    wait_for(lambda: set(service.processes(f"classmark {title}")) - {child}, "a new process")
    wait_for(service.is_healthy, "health")
    assert filed(service, service.post("documents/", json={"text": f"After the {title} was killed."}))


def test_a_port_in_use_gets_a_plain_message(service):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = service.run("serve", "--port", port, check=False)
    assert done.returncode == 1
    assert f"Port {port} is already in use" in done.stderr
    assert "Traceback" not in done.stderr


def test_one_library_is_served_once(service):
    assert "already serving" in service.run("serve", "--port", 0, check=False).stderr


def test_a_killed_serve_leaves_no_process_and_ctrl_c_none_either(service):
    assert service.processes("postgres")
    service.process.kill()
    wait_for(lambda: not service.processes(), "every process to end")

    service.start()
    assert service.output.count("Password:") == 1
    assert service.signed_in()
    assert service.processes("postgres")
    assert service.stop() == 0
    assert service.processes() == []
    assert "Traceback" not in service.output
    service.start()
