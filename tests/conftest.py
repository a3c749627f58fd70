"""Every test run has a data folder and a PostgreSQL database of its own, made only if a test needs them.

The database is the embedded one, or a new one on the server that DATABASE_URL names.
"""

import os
import secrets
import shutil
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import hypothesis
import psycopg
import pytest

from tests.service import Service, reachable_folder

hypothesis.settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("repeatable")

SLOWEST = ("tests/system/", "tests/classifier/methods/", "tests/browser/")
EXTERNAL_SERVER = os.environ.get("DATABASE_URL")
DATABASE_NAME = f"classmark_test_{secrets.token_hex(6)}"


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        os.nice(19)  # the library's workers give way to others, and would starve beside the other tests
    elif config.option.numprocesses:
        return  # this process only hands out tests, and those that run them would inherit its library
    folder = reachable_folder()
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))

    # Nothing in the developer's environment may point a test at a real library.
    for name in [name for name in os.environ if name.startswith(("CLASSMARK_", "CELERY_", "AWS_"))]:
        del os.environ[name]
    os.environ["CLASSMARK_HOME"] = str(folder / "home")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that a test starts would compile all again
    os.environ["CLASSMARK_TIME_ZONE"] = "UTC"
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    if EXTERNAL_SERVER:
        server = urlsplit(EXTERNAL_SERVER)
        os.environ["DATABASE_URL"] = f"{server.scheme}://{server.netloc}/{DATABASE_NAME}?{server.query}"

    from django.conf import settings
    from django.db.models.signals import post_migrate

    from library.machine import home
    from library.site import startup

    startup.set_up_django()
    home.prepare(settings.DATA_DIR)
    post_migrate.connect(_keep_the_main_scheme)
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher", *settings.PASSWORD_HASHERS]


def pytest_xdist_auto_num_workers(config):
    """One more than the cores, since many tests wait for other processes. A run of chosen files needs none."""
    return 0 if any(".py" in argument for argument in config.args) else min(len(os.sched_getaffinity(0)) + 1, 8)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share their servers, so they run in one process. So do all browser tests, which share one.

    Those that take longest go first, or one of them would be left running alone at the end.
    """
    for item in items:
        item.add_marker(pytest.mark.xdist_group("browser" if item.path.parent.name == "browser" else item.location[0]))
    items.sort(key=lambda item: not item.nodeid.startswith(SLOWEST))


def _keep_the_main_scheme(app_config, **_signal):
    """A test with real transactions ends by emptying every table, and a library always has this row."""
    from library.models import MAIN, Scheme

    if app_config.label == "library":
        Scheme.objects.get_or_create(pk=MAIN, defaults={"slug": "main", "name": "Topics"})


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    """Open the library as a command does, so that commands run by a test see the same database."""
    from library.site import postgres, startup

    if EXTERNAL_SERVER:
        _on_external_server(f"CREATE DATABASE {DATABASE_NAME} ENCODING 'UTF8' TEMPLATE template0")
    with django_db_blocker.unblock(), pytest.MonkeyPatch.context() as patch:
        # This database need not survive a power cut, and waiting for the disk would double the time.
        patch.setattr(postgres, "CLUSTER_OPTIONS", [*postgres.CLUSTER_OPTIONS, "--no-sync"])
        patch.setitem(postgres.SERVER_SETTINGS, "fsync", "off")
        startup.open_library()
    tempfile.tempdir = None
    yield
    with django_db_blocker.unblock():
        startup.close_library()
    if EXTERNAL_SERVER:
        _on_external_server(f"DROP DATABASE {DATABASE_NAME} WITH (FORCE)")


def _on_external_server(statement):
    with psycopg.connect(EXTERNAL_SERVER, autocommit=True) as server:
        server.execute(statement)


@pytest.fixture(autouse=True)
def _empty_storage_afterwards():
    """The rows of a test are rolled back, so its stored files must go too."""
    from django.conf import settings

    files = Path(settings.MEDIA_ROOT)
    before = set(files.rglob("*"))
    yield
    for entry in set(files.rglob("*")) - before:
        if entry.is_file():
            entry.unlink()


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "corpora").is_dir():
        pytest.skip("the public corpora are not in ../shared")
    return folder


@pytest.fixture
def api(db):
    """A client with an administrator's token. It sends JSON unless told otherwise."""
    from django.contrib.auth.models import User
    from rest_framework.test import APIClient

    from library.services.accounts.tokens import create_token

    client = APIClient()
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Token {create_token(User.objects.create_superuser('tester'))}")
    return client


@pytest.fixture(scope="module")
def service():
    """The real `serve` on a new, empty library, shared by the tests of one module."""
    with Service() as running:
        yield running


@pytest.fixture
def folder():
    """Like `tmp_path`, but fit to hold a data folder."""
    made = reachable_folder()
    yield made
    shutil.rmtree(made, ignore_errors=True)
