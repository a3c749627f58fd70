"""The process that parses files for `isolation`."""

import json
import os
import resource
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from library.formats.documents import registry
from library.formats.documents.reading import NeedsOcr, Reading, damaged
from library.formats.limits import MB, limits
from library.formats.record import FormatError

# Freed memory seldom goes back to the system, so a child that has grown by this much is replaced.
_MOST_GROWTH = 400 * MB


def main() -> None:
    connection = Connection(os.dup(0))
    allowed = limits()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit, and a lower one may be in force already
        resource.setrlimit(resource.RLIMIT_AS, (allowed.max_parser_memory, allowed.max_parser_memory))
    with Path(os.devnull).open("r+b") as nowhere:
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 2)  # parsers' warnings quote the document, which logs must not
    at_start = _peak_memory()
    with suppress(EOFError, ConnectionError):
        connection.send_bytes(b"")
        while True:
            reply = _answer(json.loads(connection.recv_bytes()), lambda: connection.send_bytes(b""))
            reply.setdefault("spent", _peak_memory() - at_start > _MOST_GROWTH)
            connection.send_bytes(json.dumps(reply).encode())


def _answer(request: dict[str, Any], page_done: Callable[[], None]) -> dict[str, Any]:
    reading = Reading(Path(request["path"]), limits(), request["ocr"], page_done)
    try:
        reading.path.open("rb").close()
    except OSError as error:
        return {"errno": error.errno}
    try:
        return {"extracted": asdict(registry.read(reading, request["name"]))}
    except FormatError as error:
        return _refusal(error)
    except MemoryError:
        too_much = reading.limits.exceeded("max_parser_memory", "The memory needed to read the file")
        return {**_refusal(too_much), "spent": True}
    except ImportError as error:
        return _refusal(FormatError(f"{error.name} could not be loaded. Install Classmark again and retry."))
    except Exception:  # parsers meet damage with every kind of exception
        return _refusal(damaged())


def _refusal(error: FormatError) -> dict[str, Any]:
    return {"error": str(error), "needs_ocr": isinstance(error, NeedsOcr)}


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
