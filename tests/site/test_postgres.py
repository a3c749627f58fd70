"""The embedded server's life. One cluster serves the module, because making one takes seconds."""

import os
import shutil
import signal
import subprocess
import sys

import psutil
import psycopg
import pytest

from library.machine import file_locks
from library.machine.home import StartError
from library.site import binaries, keeper
from library.site.postgres import EmbeddedPostgres
from tests.service import CHECKOUT, reachable_folder, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def home():
    """A path too long for a socket, with a space, a comma and Turkish letters."""
    parent = reachable_folder()
    folder = parent / ("kütüphane, İzmir " + "x" * 100)
    folder.mkdir()
    folder.chmod(0o711)
    yield folder
    shutil.rmtree(parent)


@pytest.fixture
def server(home):
    server = EmbeddedPostgres(home)
    server.open()
    yield server
    server.close()
    assert not is_running(server)


def ask(server, statement):
    with psycopg.connect(server.address) as database:
        return database.execute(statement).fetchone()[0]


def answers(server):
    try:
        return ask(server, "SELECT true")
    except psycopg.OperationalError:
        return False


def is_running(server):
    return file_locks.is_held(server.folder / keeper.SERVER_LOCK)


def postmaster(server):
    return psutil.Process(int((server.cluster / "postmaster.pid").read_text().split()[0]))


def test_it_is_private_unprivileged_and_keeps_data_through_power_cuts(server):
    assert ask(server, "SHOW listen_addresses") == ""
    assert ask(server, "SHOW fsync") == ask(server, "SHOW synchronous_commit") == "on"
    assert server.sockets.stat().st_mode & 0o077 == server.cluster.stat().st_mode & 0o077 == 0
    assert postmaster(server).uids().effective != 0


def test_it_stops_after_its_last_user_and_not_before(server, home):
    other = EmbeddedPostgres(home)
    other.open()
    server.close()
    assert answers(other)
    other.close()
    assert not is_running(other)


def test_it_stops_when_its_last_user_is_killed(home):
    script = (
        "import sys, pathlib; from library.site.postgres import EmbeddedPostgres as E;"
        "server = E(pathlib.Path(sys.argv[1])); server.open(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, home], cwd=CHECKOUT, **pipes) as user:
        user.stdout.readline()
        assert answers(EmbeddedPostgres(home))
        user.kill()
    wait_for(lambda: not is_running(EmbeddedPostgres(home)), "the server to stop")


def test_a_killed_server_is_started_again(server):
    killed = postmaster(server)
    killed.kill()
    wait_for(lambda: not killed.is_running() and answers(server), "a new server")


def test_the_server_of_a_killed_keeper_is_replaced(server):
    abandoned = postmaster(server)
    os.kill(abandoned.ppid(), signal.SIGKILL)
    wait_for(lambda: server.revive() or (not abandoned.is_running() and answers(server)), "a new server")


def test_a_stale_pid_file_that_names_a_living_process_stops_neither(server):
    stale = (server.cluster / "postmaster.pid").read_text().partition("\n")[2]
    server.close()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, **keeper.as_user(server.cluster.stat().st_uid)) as other:
        (server.cluster / "postmaster.pid").write_text(f"{other.pid}\n{stale}")
        server.open()
        assert answers(server)
        assert other.poll() is None


def test_a_database_of_another_major_version_is_refused(folder):
    (folder / "postgres/data").mkdir(parents=True)
    (folder / "postgres/data/PG_VERSION").write_text("19\n")
    with pytest.raises(StartError, match="is PostgreSQL 19"):
        EmbeddedPostgres(folder).open()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root's server runs as another user")
def test_a_folder_that_the_server_cannot_reach_is_refused_and_not_loosened(folder):
    folder.chmod(0o700)
    with pytest.raises(StartError, match=f"chmod o\\+x {folder}"):
        EmbeddedPostgres(folder).open()
    assert folder.stat().st_mode & 0o777 == 0o700


@pytest.mark.skipif(os.geteuid() != 0, reason="only root's server runs as another user")
def test_programs_that_the_server_cannot_reach_are_copied(folder, tmp_path, monkeypatch):
    tmp_path.chmod(0o700)
    (tmp_path / "packages").symlink_to(binaries.program("postgres").parents[3])
    monkeypatch.setattr(binaries, "_site_packages", lambda: tmp_path / "packages")
    programs = binaries.server_programs(folder, 65534)
    assert programs.is_relative_to(folder)
    assert b"18." in subprocess.check_output([programs / "initdb", "-V"], cwd="/", **keeper.as_user(65534))
