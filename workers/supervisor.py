"""Runs processes, restarts those that die, and leaves none behind however it is stopped itself.

Children are forked from a parent that has loaded the code they have in common, but no model. They share that
memory, and one is replaced in a few milliseconds.
"""

import contextlib
import gc
import logging
import multiprocessing
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from django.db import connections
from setproctitle import setproctitle

from library.machine import broker
from workers import trimming

logger = logging.getLogger(__name__)

GRACE_SECONDS = 5
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_MAX_PAUSE_SECONDS = 4.0
_REST_SECONDS = 2


@dataclass
class Child:
    name: str
    run: Callable[[], object]
    once: bool = False
    listener: socket.socket | None = None  # which its siblings must not hold open
    pid: int | None = None
    started_at: float = 0.0
    due_at: float = 0.0
    pause: float = 0.0


class Supervisor:
    def __init__(self, children: list[Child], *, private: list[Any] | None = None) -> None:
        """`private` lists files that the children must not keep open."""
        self.children = children
        self._private = private or []
        self._stop_requests = 0
        # Nothing is ever written. A read returns when the writing end closes, that is, when we are dead.
        self._lifeline, self._lifeline_end = os.pipe()
        self._signals, self._signals_end = os.pipe()
        os.set_blocking(self._signals_end, False)

    def run(self, meanwhile: Callable[[], object]) -> None:
        """Keep the children running until a signal comes.

        `meanwhile` is called whenever a child has ended, and every few seconds; more often while it returns true.
        """
        signal.set_wakeup_fd(self._signals_end, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)  # only a signal with a handler writes to that pipe
        for number in _STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, self._request_stop)
        gc.freeze()  # or the collector would write to, and so copy, every shared page in each child
        try:
            while not self._stop_requests:
                self._reap()
                for child in self.children:
                    if child.pid is None and child.due_at <= time.monotonic():
                        self._start(child)
                is_busy = meanwhile() or any(child.pid is None for child in self.children)
                if select.select([self._signals], [], [], 0.2 if is_busy else _REST_SECONDS)[0]:
                    os.read(self._signals, 1024)
        finally:
            self._stop()

    def _request_stop(self, *_: object) -> None:
        self._stop_requests += 1

    def _start(self, child: Child) -> None:
        connections.close_all()
        broker.disconnect()
        sys.stdout.flush()
        try:
            pid = os.fork()
        except OSError as error:
            logger.warning("The %s cannot be started yet: %s.", child.name, error.strerror)
            return
        if pid == 0:
            self._become(child)
        with contextlib.suppress(OSError):
            os.setpgid(pid, pid)  # on both sides of the fork, so that the group exists whichever runs first
        child.pid, child.started_at = pid, time.monotonic()

    def _become(self, child: Child) -> NoReturn:
        status = 1
        try:
            # A group of its own: Ctrl-C reaches only the supervisor, and a kill takes Tesseract along.
            os.setpgid(0, 0)
            signal.set_wakeup_fd(-1)
            for number in (*_STOP_SIGNALS, signal.SIGCHLD):
                signal.signal(number, signal.SIG_DFL)
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.close(self._lifeline_end)
            others = [other.listener for other in self.children if other.listener and other is not child]
            for file in (*self._private, *others):
                file.close()
            multiprocessing.current_process().name = child.name  # for the log
            setproctitle(f"classmark {child.name}")
            threading.Thread(target=self._die_with_parent, name="lifeline", daemon=True).start()
            trimming.start()
            child.run()
            sys.stdout.flush()
            status = 0
        except BaseException:
            logger.exception("Stopped by an error.")
        finally:
            os._exit(status)  # the parent's exit handlers are not ours to run

    def _die_with_parent(self) -> None:
        os.read(self._lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    def _reap(self) -> None:
        for child in list(self.children):
            if child.pid is None or (status := _exit_status(child.pid)) is None:
                continue
            _signal_group(child.pid, signal.SIGKILL)
            child.pid = None
            if child.once and status >= 0:
                self.children.remove(child)
            # One that fails again and again, say while the database is down, waits ever longer to restart.
            failing = status != 0 and time.monotonic() - child.started_at < 10
            child.pause = min(2 * child.pause + 0.25, _MAX_PAUSE_SECONDS) if failing else 0.0
            child.due_at = time.monotonic() + child.pause
            if status < 0 and not self._stop_requests:
                logger.warning("The %s was killed by signal %d, and is started again.", child.name, -status)

    def _stop(self) -> None:
        self._stop_requests = 1
        for child in self.children:
            if child.pid is not None:
                os.kill(child.pid, signal.SIGTERM)
        give_up = time.monotonic() + GRACE_SECONDS
        while running := [child.pid for child in self.children if child.pid is not None]:
            # Work that is cut off is not lost: its lease runs out, and it is done again.
            if time.monotonic() > give_up or self._stop_requests > 1:
                for pid in running:
                    _signal_group(pid, signal.SIGKILL)
            time.sleep(0.05)
            self._reap()


def _exit_status(pid: int) -> int | None:
    ended, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None


def _signal_group(leader: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)
