"""Parsers run in a child process, so that a file that hangs or crashes one costs only itself.

A child is a fresh interpreter, never a fork, and serves file after file. It gets none of the
library's secrets, and answers in JSON.
"""

import atexit
import json
import logging
import math
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from library.formats.documents.reading import Extracted, NeedsOcr, TakesLong
from library.formats.limits import Limits, limits
from library.formats.record import FormatError

logger = logging.getLogger(__name__)

_PACKAGES = str(Path(__file__).resolve().parents[3])
_CHILD = "library.formats.documents.child"
_PASSED_ON = (
    *("PATH", "HOME", "TMPDIR", "LANG", "LC_", "PYTHON", "LD_LIBRARY_PATH"),
    *("TESSDATA_PREFIX", "ANTIWORDHOME", "CLASSMARK_MAX_", "CLASSMARK_OCR_"),
)
_MOST_IDLE = 2


def extract(path: Path, name: str, *, ocr: bool = True, patience: float = math.inf) -> Extracted:
    """What a document's file says, or a `FormatError` with the cause and the remedy. Safe in threads.

    With `ocr=False` a file with scanned pages raises `NeedsOcr` instead of taking seconds a page.
    After `patience` seconds any file raises `TakesLong`.
    """
    try:
        return _extract_once(path, name, ocr, patience)
    except _Crashed:
        # The child may have been killed from outside. Only a second crash shows that the file is the cause.
        return _extract_once(path, name, ocr, patience)


def _extract_once(path: Path, name: str, ocr: bool, patience: float) -> Extracted:
    allowed = limits()
    request = {"path": str(path.absolute()), "name": name, "ocr": ocr}
    parser = _take()
    try:
        reply = parser.ask(request, allowed, patience)
    except BaseException:
        parser.stop()
        raise
    if reply["spent"] or len(_idle) >= _MOST_IDLE:
        parser.stop()
    else:
        _idle.append(parser)
    if "errno" in reply:  # an error of the disk or the store, not of the file's content
        raise OSError(reply["errno"], os.strerror(reply["errno"]), str(path))
    if "error" in reply:
        raise (NeedsOcr if reply["needs_ocr"] else FormatError)(reply["error"])
    extracted = Extracted(**reply["extracted"])
    if extracted.fault:
        logger.warning("A file was read, but a fault in Classmark kept it from being described: %s", extracted.fault)
    return extracted


class _Parser:
    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment
        # However this process ends, the guard's input closes, and it kills its process group: the
        # child and the child's Tesseract. A thread in the child could not, while a parser hangs in C.
        self.guard = subprocess.Popen(
            ["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0, env={}
        )
        self.connection, far_end = Pipe()
        # -P and the explicit path keep a `library` folder in the working directory from being imported.
        start = f"import sys; sys.path.insert(0, {_PACKAGES!r}); from {_CHILD} import main; main()"
        with far_end:
            self.child = subprocess.Popen(
                [sys.executable, "-P", "-c", start],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env={**environment, "OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"},
                process_group=self.guard.pid,
            )
        _started.add(self)
        try:
            self.connection.recv_bytes()
        except EOFError:
            self.stop()
            raise RuntimeError("The process that reads files did not start; the log says why.") from None

    def ask(self, request: dict[str, Any], allowed: Limits, patience: float) -> dict[str, Any]:
        progressed = time.monotonic()
        given_up = progressed + patience
        try:
            self.connection.send_bytes(json.dumps(request).encode())
        except OSError:
            raise _crashed() from None
        while (left := min(progressed + allowed.max_parser_seconds, given_up) - time.monotonic()) > 0:
            if self.connection.poll(left):
                if message := self._receive():
                    return json.loads(message)
                progressed = time.monotonic()  # an empty message says that a page is done
        if given_up < progressed + allowed.max_parser_seconds:
            raise TakesLong("The file takes long to read. Upload or import it to have it read.")
        raise allowed.exceeded("max_parser_seconds", "The time needed to read the file")

    def _receive(self) -> bytes:
        try:
            return self.connection.recv_bytes()
        except (EOFError, OSError):
            raise _crashed() from None

    def stop(self) -> None:
        # The guard has not been waited for, so its id cannot have passed to another process.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.guard.pid, signal.SIGKILL)
        self.child.wait()
        self.guard.wait()
        self.let_go()

    def let_go(self) -> None:
        _started.discard(self)
        self.connection.close()
        if self.guard.stdin:
            self.guard.stdin.close()


_idle: list[_Parser] = []  # append and pop are atomic, so threads need no lock
_started: set[_Parser] = set()


def _take() -> _Parser:
    environment = {name: os.environ[name] for name in os.environ if name.startswith(_PASSED_ON)}
    while True:
        try:
            parser = _idle.pop()
        except IndexError:
            return _Parser(environment)
        if parser.environment == environment and parser.child.poll() is None:
            return parser
        parser.stop()


class _Crashed(FormatError):
    """The child ended without an answer."""


def _crashed() -> FormatError:
    return _Crashed(
        "The file crashed the program that reads it: it is damaged, or needs too much memory. "
        "Retry, or open it, save it again and upload that."
    )


@atexit.register
def stop_idle_parsers() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


def _disown() -> None:
    """A forked worker must neither talk to its parent's children nor keep them alive."""
    _idle.clear()
    for parser in list(_started):
        parser.let_go()
        parser.child.returncode = parser.guard.returncode = 0  # not this process's to wait for


os.register_at_fork(after_in_child=_disown)
