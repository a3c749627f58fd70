"""Slow steps of a benchmark, kept on disk so that an interrupted run goes on where it stopped."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def get(self, name: str, compute: Callable[[], Any]) -> Any:
        """The result as JSON gives it back."""
        path = self.folder / f"{name}.json"
        if not path.exists():
            unfinished = path.with_suffix(".part")
            unfinished.write_bytes(orjson.dumps(compute(), option=orjson.OPT_SERIALIZE_NUMPY))
            unfinished.replace(path)
        return orjson.loads(path.read_bytes())
