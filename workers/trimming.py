"""Handing freed memory back to the system.

glibc keeps what a replaced model or a large request freed, separately for each thread, unless it is asked.
"""

import ctypes
import threading
import time

EVERY_SECONDS = 20


def start() -> None:
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):

        def keep_trimming() -> None:
            while True:
                time.sleep(EVERY_SECONDS)
                trim(ctypes.c_size_t(0))

        threading.Thread(target=keep_trimming, name="trimming", daemon=True).start()
