"""Messages through a real Redis, plain and over TLS."""

import subprocess

import pytest
import redis
from kombu.exceptions import OperationalError

from library.machine import broker
from library.machine.broker import Queue
from library.site import environment
from tests import servers

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def use_broker(settings, monkeypatch):
    def use(url):
        monkeypatch.setenv("CELERY_BROKER_URL", url)
        settings.BROKER_URL = environment.broker_url()
        monkeypatch.setattr(broker, "_sender", broker._Sender())

    yield use
    broker.disconnect()


def waiting(port):
    with redis.Redis("127.0.0.1", port) as client:
        return client.llen("classmark:filing")


def test_messages_do_not_pile_up_in_redis(use_broker):
    with servers.redis(port := servers.free_port()):
        use_broker(f"redis://127.0.0.1:{port}/0")
        for _ in range(3 * broker.MAX_WAITING):
            broker.wake(Queue.FILING)
        assert waiting(port) == broker.MAX_WAITING


@pytest.mark.parametrize(
    ("issued_to", "trusted", "complaint"),
    [("IP:127.0.0.1", True, None), ("IP:127.0.0.1", False, "self-signed"), ("DNS:other.example", True, "mismatch")],
)
def test_rediss_speaks_only_to_a_trusted_certificate_for_that_host(
    use_broker, tmp_path, caplog, issued_to, trusted, complaint
):
    key, certificate = tmp_path / "redis.key", tmp_path / "redis.pem"
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=redis",
        "-keyout",
        key,
        "-out",
        certificate,
    ]
    names = ["-addext", f"subjectAltName={issued_to}"]
    subprocess.run([servers.installed("openssl"), *request, *names], check=True, capture_output=True)
    plain, secure = servers.free_port(), servers.free_port()
    server = [servers.installed("redis-server"), "--bind", "127.0.0.1", "--port", plain, "--save", ""]
    tls = ["--tls-port", secure, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    with servers.running([*server, *tls], secure):
        use_broker(f"rediss://127.0.0.1:{secure}/0" + (f"?ssl_ca_certs={certificate}" if trusted else ""))
        broker.wake(Queue.FILING)
        assert waiting(plain) == (0 if complaint else 1)
        if complaint:
            assert complaint in caplog.text
            as_worker = broker.celery_app(listening=False).connection_for_read()
            with as_worker, pytest.raises(OperationalError, match=complaint):
                as_worker.ensure_connection(max_retries=0)
