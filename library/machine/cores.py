"""Work on several of the machine's cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

from django.db import connections

Part = TypeVar("Part")
Result = TypeVar("Result")


def usual_processes() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 4)


def side_by_side(work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """Like `map`, in several processes, and with few parts in memory at once.

    The first part is done here: a short job then starts no process, and a long one's share what that part loaded.
    """
    parts, processes = iter(parts), usual_processes()
    yield from map(work, islice(parts, 1 if processes > 1 else None))
    if not (second := list(islice(parts, 1))):
        return
    connections.close_all()
    gc.freeze()  # or the collector would write to, and so copy, every shared page
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _follow_parent)
    try:
        sent = deque([pool.submit(work, second.pop())])
        for part in parts:
            sent.append(pool.submit(work, part))
            if len(sent) > processes:
                yield sent.popleft().result()
        while sent:
            yield sent.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Ctrl-C is for the parent to handle. If that is killed, this process must not keep the database running."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if parent := multiprocessing.parent_process():

        def end_with_it() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=end_with_it, daemon=True).start()
