"""Runs the real `classmark` processes for tests and benchmarks, as a user would from a shell."""

import contextlib
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path

import psutil
import psycopg
import requests

from library.machine.waits import FACTOR_VARIABLE
from library.site.postgres import EmbeddedPostgres

CHECKOUT = Path(__file__).parents[1]
PATIENCE = 180  # only a failing test waits this long
SHORT_WAITS = {FACTOR_VARIABLE: "0.25"}  # for `env`, where a test outlasts a lease or a wait for a lock
# A test run that is killed must not leave its library running.
_STOP_WITH_US = ["setpriv", "--pdeathsig", "TERM"] if shutil.which("setpriv") else []


def reachable_folder():
    """A temporary folder that root's PostgreSQL, which runs as another user, can pass through."""
    folder = Path(tempfile.mkdtemp(prefix="classmark-test-")).resolve()
    folder.chmod(0o711)
    return folder


def wait_for(condition, what="the condition", seconds=PATIENCE, pause=0.1):
    """Return the first true value of `condition()`."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > give_up:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(pause)
    return value


class Service:
    """`with Service("--demo") as service:` runs `serve` on a free port, in a data folder of its own.

    `url`, `password` and `token` let a test in; `get`, `post` and `patch` call the API as `admin`.
    """

    def __init__(self, *options, home=None, env=None, program=None, command="serve", **popen):
        self._folder = reachable_folder()
        self.home = home or self._folder / "home"
        self.data_folder = self.home / "demo" if "--demo" in options else self.home
        self.program = program or [sys.executable, CHECKOUT / "manage.py"]
        listens = command in ("serve", "web")
        self.arguments = [command, *(["--port", "0"] if listens else []), *options]
        if command in ("serve", "worker") and "--workers" not in options:
            self.arguments += ["--workers", "1"]
        ours = ("CLASSMARK_", "DATABASE_URL", "CELERY_", "DJANGO_", "AWS_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"CLASSMARK_HOME": str(self.home), "AWS_EC2_METADATA_DISABLED": "true", **(env or {})}
        # Every process that descends from ours carries this, also after its parent has died. Without
        # SPT_NOENV, a process that sets its title overwrites the environment that others can see.
        self.env |= {"STARTED_BY_TEST": secrets.token_hex(8), "SPT_NOENV": "1"}
        self._popen, self._listens, self._seen = popen, listens, set()
        self.process = self.url = self.password = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, failure, *_):
        if failure:
            print(self.output[-5000:], file=sys.stderr)
        self.close()

    def start(self, wait=True):
        earlier = len(self.output)
        with (self._folder / "output").open("ab") as output:
            self.process = subprocess.Popen(
                [*_STOP_WITH_US, *self.program, *self.arguments],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,
                **self._popen,
            )
        if wait and self._listens:
            self.url = wait_for(lambda: self._announced(earlier), "the address to be printed")
            if found := re.search(r"Password: (\S+)", self.output):
                self.password = found[1]
        return self

    def _announced(self, earlier):
        assert self.process.poll() is None, f"It stopped:\n{self.output}"
        found = re.search(r"running at (\S+)/\n.*Ctrl-C", self.output[earlier:], re.DOTALL)
        return found and found[1]

    def stop(self):
        """Press Ctrl-C, and return the exit status."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(PATIENCE)

    def close(self):
        try:
            if self.process:
                self.stop()
        finally:
            for process in self.processes():
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def output(self):
        log = self._folder / "output"
        return log.read_text(errors="replace") if log.exists() else ""

    def processes(self, title=""):
        """The living processes that this service or its commands started, with `title` in their command line."""
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("STARTED_BY_TEST") == self.env["STARTED_BY_TEST"]:
                    self._seen |= {process, *process.children(recursive=True)}
        living = []
        for process in self._seen:
            with contextlib.suppress(psutil.Error):
                alive = process.is_running() and process.status() != psutil.STATUS_ZOMBIE
                if alive and title in " ".join(process.cmdline()):
                    living.append(process)
        return living

    def run(self, *arguments, check=True):
        """Run another command on the same library."""
        done = subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.env | {"CLASSMARK_HOME": str(self.data_folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            **self._popen,
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    @contextlib.contextmanager
    def running(self, *arguments):
        """Another command on the same library, which the test may pause."""
        command = [*self.program, *map(str, arguments)]
        env = self.env | {"CLASSMARK_HOME": str(self.data_folder)}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            try:
                yield process
            finally:
                process.kill()

    @property
    def database_address(self):
        return self.env.get("DATABASE_URL") or EmbeddedPostgres(self.data_folder).address

    def connect(self, **options):
        return psycopg.connect(self.database_address, password=self.env.get("PGPASSWORD"), **options)

    def sql(self, statement, parameters=None):
        """The rows that a statement returns, on the library's own database."""
        with self.connect(autocommit=True) as database:
            cursor = database.execute(statement, parameters)
            return cursor.fetchall() if cursor.description is not None else []

    def is_healthy(self):
        with contextlib.suppress(requests.RequestException):
            return requests.get(f"{self.url}/healthz", timeout=30).status_code == 200
        return False

    def signed_in(self):
        """A session of `admin`, as a browser has one."""
        browser = requests.Session()
        login = f"{self.url}/admin/login/?next=/admin/"
        form = {"username": "admin", "password": self.password}
        token = browser.get(login, timeout=PATIENCE).cookies["csrftoken"]
        reply = browser.post(login, {**form, "csrfmiddlewaretoken": token}, timeout=PATIENCE)
        assert reply.url == f"{self.url}/admin/"
        return browser

    @cached_property
    def token(self):
        return self.run("create_token", "admin").stdout.strip()

    def request(self, method, path, **options):
        headers = {"Authorization": f"Token {self.token}", **options.pop("headers", {})}
        return requests.request(method, f"{self.url}/api/v1/{path}", headers=headers, timeout=PATIENCE, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def patch(self, path, **options):
        return self.request("PATCH", path, **options)
