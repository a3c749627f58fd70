"""Slow steps of a benchmark, kept on disk so that an interrupted run goes on where it stopped."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def timed(self, name: str, compute: Callable[[], Any]) -> tuple[Any, float]:
        """The result as JSON gives it back, and the CPU seconds that it took when it was computed."""
        path = self.folder / f"{name}.json"
        if not path.exists():
            start = time.process_time()
            result = compute()
            unfinished = path.with_suffix(".part")
            seconds = time.process_time() - start
            unfinished.write_bytes(orjson.dumps([result, seconds], option=orjson.OPT_SERIALIZE_NUMPY))
            unfinished.replace(path)
        result, seconds = orjson.loads(path.read_bytes())
        return result, seconds

    def get(self, name: str, compute: Callable[[], Any]) -> Any:
        return self.timed(name, compute)[0]
