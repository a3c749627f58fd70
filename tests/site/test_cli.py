import json
import os
import subprocess
import sys

import pytest
from django.db.migrations.recorder import MigrationRecorder

from tests.service import CHECKOUT


def classmark(*arguments, python=(), **env):
    command = [sys.executable, *python, CHECKOUT / "manage.py", *arguments]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)


def test_help_describes_every_command_without_loading_django_or_making_a_folder(tmp_path):
    done = classmark("--help", python=["-X", "importtime"], CLASSMARK_HOME=str(tmp_path / "home"))
    listed = dict(line.split(maxsplit=1) for line in done.stdout.splitlines() if line.startswith("  "))
    assert listed.keys() == {file.stem for file in CHECKOUT.glob("[lw]*/management/commands/[!_]*.py")}
    assert "django" not in done.stderr
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["serve", "--help"], "--demo"), (["serve", "--prot", "1"], "unrecognized"), (["sevre"], "Unknown command")],
)
def test_help_and_mistakes_make_no_folder(tmp_path, arguments, said):
    done = classmark(*arguments, CLASSMARK_HOME=str(tmp_path / "home"))
    assert said in done.stdout + done.stderr
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "sqlite:///hunter2"),
        ("DATABASE_URL", "postgresql://me:hunter2@127.0.0.1:port/name"),
        ("DATABASE_URL", "postgresql://me:hunter2@/name?host=/nonexistent"),
        ("CELERY_BROKER_URL", "memory://hunter2"),
        ("CLASSMARK_URL", "library.example.org"),
        ("CLASSMARK_TIME_ZONE", "Istanbul"),
        ("CLASSMARK_WATCH_SECONDS", "5s"),
        ("CLASSMARK_MAX_FILE_SIZE", "big"),
    ],
)
def test_a_wrong_setting_is_named_plainly_without_its_password(name, value):
    done = classmark("create_token", "admin", **{name: value})
    assert done.returncode == 1
    assert name in done.stderr
    assert "Traceback" not in done.stderr
    assert "hunter2" not in done.stderr


def test_behind_tls_the_deployment_checks_are_clean():
    done = classmark("check", "--deploy", "--fail-level", "WARNING", CLASSMARK_URL="https://library.example.org")
    assert done.returncode == 0, done.stderr


def test_the_migration_matches_the_models():
    done = classmark("makemigrations", "--check", "--dry-run")
    assert done.returncode == 0, done.stdout + done.stderr


def test_loading_django_loads_no_scientific_library():
    script = "from library.site import startup; startup.set_up_django(); import workers.processes, sys, json"
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{script}; print(json.dumps([*sys.modules]))"], cwd=CHECKOUT
    )
    assert not {"numpy", "scipy", "sklearn", "pypdfium2"} & set(json.loads(loaded))


def test_a_database_from_a_newer_version_is_refused(transactional_db):
    newer = MigrationRecorder.Migration.objects.create(app="library", name="9999_from_the_future")
    try:
        done = classmark("create_token", "admin")
    finally:
        newer.delete()
    assert (done.returncode, done.stdout) == (1, "")
    assert "newer Classmark" in done.stderr
