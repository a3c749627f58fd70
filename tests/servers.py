"""The system's own PostgreSQL and Redis, and an S3 server, each started for a test on a free loopback port."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import boto3
import psycopg
import pytest

from tests.service import reachable_folder, wait_for

# With everything that a URL or a connection string must quote.
POSTGRES_PASSWORD = "p@ss word/'#1"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def installed(name, *other_folders):
    """A program's path. A test that lacks it is skipped, except in CI, which installs them all."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, other_folders), os.environ["PATH"]]))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return Path(found)


@contextmanager
def running(command, port, stop=signal.SIGTERM, **options):
    def is_listening():
        assert process.poll() is None, f"{command[0]} stopped"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([str(part) for part in command], cwd="/", **quiet, **options) as process:
        try:
            wait_for(is_listening, f"{command[0]} to listen")
            yield process
        finally:
            process.send_signal(stop)


@contextmanager
def system_postgres():
    """Yields `new_database(name)`, which returns the URL, without the password, of an empty database.

    Its owner is no superuser, and signs in with POSTGRES_PASSWORD.
    """
    programs = installed("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"))).parent
    folder, port, user = reachable_folder(), free_port(), {}
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    options = ["-U", "boss", "--auth-local=trust", "--auth-host=scram-sha-256", "-E", "UTF8", "--locale=C.UTF-8", "-N"]
    server = [programs / "postgres", "-D", folder / "data", "-k", folder, "-h", "127.0.0.1", "-p", port, "-F"]
    boss = psycopg.conninfo.make_conninfo(host=str(folder), port=port, user="boss", dbname="postgres")

    def as_boss(statement):
        with psycopg.connect(boss, autocommit=True) as database:
            database.execute(statement)

    def new_database(name):
        as_boss(f"CREATE DATABASE {name} OWNER classmark")
        return f"postgresql://classmark@127.0.0.1:{port}/{name}"

    try:
        subprocess.run(
            [programs / "initdb", folder / "data", *options], check=True, capture_output=True, cwd="/", **user
        )
        with running([*server, "--max_connections=300"], port, signal.SIGINT, **user):
            wait_for(lambda: psycopg.pq.PGconn.ping(boss.encode()) == psycopg.pq.Ping.OK, "PostgreSQL")
            as_boss(f"CREATE ROLE classmark LOGIN PASSWORD $${POSTGRES_PASSWORD}$$")
            yield new_database
    finally:
        shutil.rmtree(folder)


@contextmanager
def redis(port):
    with running([installed("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""], port) as process:
        yield process


@contextmanager
def s3_bucket():
    """Yields an empty bucket: its `settings`, a `client`, and `names()` of what it holds."""
    port = free_port()
    endpoint, region, key = f"http://127.0.0.1:{port}", "us-east-1", "for-tests-only"
    with running([sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", port], port):
        client = boto3.client("s3", region, endpoint_url=endpoint, aws_access_key_id=key, aws_secret_access_key=key)
        client.create_bucket(Bucket="library")
        values = {"BUCKET": "library", "ENDPOINT": endpoint, "REGION": region, "ACCESS_KEY": key, "SECRET_KEY": key}
        yield SimpleNamespace(
            settings={f"CLASSMARK_S3_{name}": value for name, value in values.items()},
            client=client,
            names=lambda: [entry["Key"] for entry in client.list_objects_v2(Bucket="library").get("Contents", [])],
        )
