"""The commands of docker-compose.yml, as processes: the system's PostgreSQL and Redis, and S3 for the files.

No two of the services share a folder.
"""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import requests
import yaml

from tests import faults, servers
from tests.service import CHECKOUT, Service, wait_for

pytestmark = pytest.mark.slow
COMPOSE = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())["services"]


@pytest.fixture(scope="module")
def new_database():
    with servers.system_postgres() as make:
        yield make


@pytest.fixture(scope="module")
def cluster(new_database):
    with ExitStack() as stack:
        port = servers.free_port()
        redis = stack.enter_context(servers.redis(port))
        bucket = stack.enter_context(servers.s3_bucket())
        env = bucket.settings | {
            "DATABASE_URL": new_database("cluster"),
            "PGPASSWORD": servers.POSTGRES_PASSWORD,
            "CELERY_BROKER_URL": f"redis://127.0.0.1:{port}/0",
        }

        def start(name, *options):
            command, *arguments = COMPOSE[name]["command"]
            return stack.enter_context(Service(*arguments, *options, command=command, env=env))

        # All at once, on an empty database, as compose starts them.
        others = {name: start(name) for name in ("training", "schedule")}
        filers = [start("filing"), start("filing")]
        web = start("web", "--host", "127.0.0.1", "--port", "0")
        wait_for(lambda: web.is_healthy() and workers(web)["filing"] == 2, "every service")
        faults.teach(web)
        yield SimpleNamespace(
            web=web, filers=filers, redis=redis, redis_port=port, bucket=bucket, stack=stack, **others
        )


def workers(web):
    return requests.get(f"{web.url}/healthz").json()["workers"]


def upload(web, name):
    reply = web.post("documents/", files={"file": (name, f"{faults.LABELLED[0]['text']} {name}")})
    assert reply.status_code == 201, reply.text
    return reply.json()["id"]


def filed(web, document):
    """Its status, and the model that scored it."""
    query = "SELECT status, model_id FROM library_document WHERE id = %s AND status <> 'pending'"
    return wait_for(lambda: web.sql(query, [document]), "filing")[0]


@contextmanager
def stopped(service):
    service.stop()
    yield
    service.start()


@contextmanager
def paused(service):
    processes = service.processes()
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


def test_two_workers_share_an_import_and_file_no_document_twice(cluster):
    records = [{"text": f"{faults.LABELLED[number % 80]['text']} No. {number}"} for number in range(4000)]
    started = cluster.web.post("imports/", json=records).json()
    wait_for(lambda: cluster.web.get(f"imports/{started['id']}/").json()["status"] == "done", "the import", pause=0.5)

    assert cluster.web.get("documents/", params={"status": "pending"}).json()["count"] == 0
    assert cluster.web.get("documents/").json()["count"] == len(records) + len(faults.LABELLED)
    assert cluster.web.sql("SELECT count(*) FROM library_label WHERE source = 'model'")[0][0] > 2000
    assert faults.filed_twice(cluster.web) == 0
    for filer in cluster.filers:
        wait_for(lambda: "INFO filing worker" in filer.output, "each worker to report its share")  # noqa: B023


def test_each_worker_picks_up_a_new_model_and_reads_originals_from_the_bucket(cluster):
    web = cluster.web
    job = web.post("models/", json={"language": "en"}).json()["id"]
    model = wait_for(lambda: web.get(f"jobs/{job}/").json()["result"], "the training")["model"]
    for number, other in enumerate(reversed(cluster.filers)):
        with paused(other):  # not stopped: a worker that had loaded the old model must change to the new
            assert filed(web, upload(web, f"for-worker-{number}.txt")) == ("archived", model)
    assert {name.partition("/")[0] for name in cluster.bucket.names()} == {"models", "originals"}
    for service in (web, cluster.training, *cluster.filers):
        assert not any((service.home / "files").iterdir())


def test_the_health_checks_of_the_compose_file_tell_the_truth(cluster):
    def passes(service, name):
        _, program, *arguments = COMPOSE[name]["healthcheck"]["test"]
        if program == "classmark":
            return service.run(*arguments, check=False).returncode == 0
        arguments = [argument.replace("http://127.0.0.1:8000", service.url) for argument in arguments]
        return subprocess.run([sys.executable, *arguments], capture_output=True).returncode == 0

    wait_for(cluster.web.is_healthy, "health")
    assert passes(cluster.web, "web")
    assert passes(cluster.filers[0], "filing")
    assert passes(cluster.schedule, "schedule")
    assert passes(cluster.training, "training")
    with stopped(cluster.training):
        assert not passes(cluster.training, "training")
        assert not passes(cluster.web, "web")


def test_a_process_that_would_keep_files_elsewhere_is_refused(cluster):
    env = {name: value for name, value in cluster.web.env.items() if name in ("DATABASE_URL", "PGPASSWORD")}
    stranger = Service(env=env)
    assert "another place" in stranger.run("create_token", "admin", check=False).stderr
    stranger.close()


def test_without_redis_uploads_are_kept_and_healthz_fails_until_it_is_back(cluster):
    cluster.redis.kill()
    wait_for(lambda: not any(workers(cluster.web).values()), "healthz to notice")
    document = upload(cluster.web, "while-redis-is-down.txt")
    cluster.stack.enter_context(servers.redis(cluster.redis_port))
    assert filed(cluster.web, document)[0] == "archived"
    wait_for(cluster.web.is_healthy, "health")


def test_postgresql_alone_is_enough_whatever_its_password(new_database):
    url = new_database("alone").replace("@", f":{quote(servers.POSTGRES_PASSWORD, safe='')}@")
    with Service(env={"DATABASE_URL": url}) as service:
        assert filed(service, upload(service, "alone.txt")) == ("review", None)
        assert not (service.home / "postgres").exists()
        assert servers.POSTGRES_PASSWORD not in service.output


def composed(folder, dot_env):
    """What Compose makes of the file, with that `.env` beside it."""
    compose = shutil.which("docker-compose") or pytest.skip("docker-compose is not installed")
    shutil.copy(CHECKOUT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in dot_env.items()))
    return subprocess.run([compose, "config", "--format", "json"], cwd=folder, env={}, capture_output=True, text=True)


def test_the_compose_file_is_valid_and_has_no_default_password(tmp_path):
    assert "POSTGRES_PASSWORD" in composed(tmp_path, {}).stderr
    services = json.loads(composed(tmp_path, {"POSTGRES_PASSWORD": "given"}).stdout)["services"]
    assert all("healthcheck" in service for service in services.values())
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert {
        "DATABASE_URL": "postgresql://classmark@postgres:5432/classmark",
        "PGPASSWORD": "given",
        "CELERY_BROKER_URL": "redis://redis:6379/0",
        "CLASSMARK_TRUSTED_PROXY": "*",
    }.items() <= services["web"]["environment"].items()


def test_every_setting_in_dot_env_reaches_every_service_but_the_data_stays_in_the_volume(tmp_path):
    chosen = {name: f"my-{name}" for name in (*COMPOSE["web"]["environment"], "POSTGRES_PASSWORD", "CLASSMARK_URL")}
    services = json.loads(composed(tmp_path, chosen).stdout)["services"]
    for name in ("web", "filing", "training", "schedule"):
        assert services[name]["environment"] == chosen | {"CLASSMARK_HOME": "/data"}
