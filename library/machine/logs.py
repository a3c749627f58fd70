"""Log lines that say what failed and where, and never quote a document or a secret."""

import logging
import os
import traceback
from typing import Any

import django.db
import psycopg
from botocore.exceptions import BotoCoreError, ClientError

# These exceptions' messages are safe to log. Any other's may quote the data that caused it.
_SAFE_MESSAGES = (
    AttributeError,
    BotoCoreError,
    ClientError,
    ImportError,
    NameError,
    OSError,
    TypeError,
    django.db.InterfaceError,
    django.db.OperationalError,
    psycopg.InterfaceError,
    psycopg.OperationalError,
)


def describe(error: BaseException) -> str:
    name = type(error).__qualname__
    if os.environ.get("CLASSMARK_LOG_DETAILS") == "1":
        return f"{name}: {error}"
    if isinstance(error, _SAFE_MESSAGES):
        first_line = str(error).partition("\n")[0]  # PostgreSQL quotes the row in the lines that follow
        return f"{name}: {first_line}"
    return f"{name} (set CLASSMARK_LOG_DETAILS=1 to log its message, which may quote a document)"


def explain_refused_host(record: logging.LogRecord) -> bool:
    """Django's own message is a traceback, and names a setting that Classmark's users do not have."""
    record.msg = "A request for an unknown host name was refused. If that is the library's name, set CLASSMARK_URL."
    record.args = record.exc_info = None
    return True


class NoRepeats(logging.Filter):
    """During an outage every attempt fails alike. The same warning or error is logged once in a while."""

    SECONDS = 30

    def __init__(self) -> None:
        super().__init__()
        self._period = 0
        self._seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        if (period := int(record.created // self.SECONDS)) != self._period:
            self._period, self._seen = period, set()
        line = f"{record.getMessage()} {record.exc_info and record.exc_info[0]}"
        is_new = line not in self._seen
        self._seen.add(line)
        return is_new


class DiscreetFormatter(logging.Formatter):
    def formatException(self, exc_info: Any) -> str:
        chain: list[BaseException] = []
        error = exc_info[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        return "\n".join(
            f"Traceback (most recent call last):\n{''.join(traceback.format_tb(link.__traceback__))}{describe(link)}"
            for link in reversed(chain)
        )

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another handler may have left its own rendering here
        return super().format(record)
